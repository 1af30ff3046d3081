#include "fleet/node.h"

#include <limits.h>
#include <signal.h>
#include <string.h>

#include "base/clocks.h"
#include "fleet/mailbox.h"
#include "fleet/witness.h"

#define LAST_WAIT (300 * WEIR_MILLISECOND)

struct weir_node {
	struct weir_mailbox mailbox;
	pthread_t threads[WEIR_ERRANDS];
	size_t started;
	struct weir_witness witness;
	bool lost;
};

int weir_node_choose_name(char *name, const char *given)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host));
	WEIR_TRY(weir_node_name_check(given ? given : host));
	snprintf(name, WEIR_LONGEST_NODE_NAME + 1, "%s", given ? given : host);
	return 0;
}

int weir_node_open(struct weir_node **node, const char *url, const char *password_file, const char *name)
{
	struct weir_mailbox mailbox = {.mutex = PTHREAD_MUTEX_INITIALIZER,
				       .changed = PTHREAD_COND_INITIALIZER};

	WEIR_TRY(weir_url_parse(&mailbox.url, url, password_file));
	WEIR_TRY(weir_node_choose_name(mailbox.name, name));
	*node = weir_calloc(1, sizeof(**node));
	(*node)->mailbox = mailbox;
	return 0;
}

static void give_orders(struct weir_orders *orders, const struct weir_warden *warden)
{
	orders->terms = (struct weir_terms){warden->policy.enforce, warden->policy.max_rules};
	orders->count = weir_min(warden->court.planes->count, WEIR_DIGEST_PARTS);
	for (size_t i = 0; i < orders->count; i++)
		memcpy(orders->interfaces[i], warden->court.planes->items[i].name, WEIR_NAME_SIZE);
}

int weir_node_start(struct weir_node *node, struct weir_warden *warden)
{
	static void *(*const errands[])(void *) = {weir_courier_run, weir_herald_run};
	pthread_attr_t attributes;
	sigset_t all;

	if (warden->court.planes->count > WEIR_DIGEST_PARTS)
		return weir_bad_input("a node of a fleet may watch %d interfaces; name fewer",
				      WEIR_DIGEST_PARTS);
	node->witness = (struct weir_witness){warden, weir_evidence_budget(&node->mailbox.url) /
							      (WEIR_ROUNDS_A_SECOND + 1) / WEIR_CLAIM_SIZE};
	give_orders(&node->mailbox.orders, warden);
	/* hiredis takes an interrupted connect() for a failure. */
	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	while (node->started < WEIR_ERRANDS &&
	       !(errno = pthread_create(&node->threads[node->started], &attributes, errands[node->started],
					&node->mailbox)))
		pthread_setname_np(node->threads[node->started++], "weir-fleet");
	pthread_attr_destroy(&attributes);
	return node->started < WEIR_ERRANDS ? weir_fail_errno("cannot start a thread") : 0;
}

static void hand_over(struct weir_mailbox *mailbox, const struct weir_testimony *testimony)
{
	pthread_mutex_lock(&mailbox->mutex);
	mailbox->testimony.round = testimony->round;
	mailbox->testimony.duration = testimony->duration;
	mailbox->testimony.claims.count = 0;
	WEIR_EACH(claim, &testimony->claims)
		*WEIR_PUSH(&mailbox->testimony.claims) = *claim;
	pthread_cond_broadcast(&mailbox->changed);
	pthread_mutex_unlock(&mailbox->mutex);
}

/* The planes' clock is a constant ahead of the monotonic one. The time between the readings is doubt. */
static struct weir_clock against_planes(struct weir_clock clock, const struct weir_plane *plane)
{
	uint64_t before = weir_monotonic_time(), now = weir_plane_now(plane), after = weir_monotonic_time();

	clock.taken += now - before;
	clock.latest += after - before;
	clock.stepped += clock.stepped ? now - before : 0;
	return clock;
}

static json_t *announce(const struct weir_node *node, const char *failure)
{
	if (failure)
		weir_note("%s; going on alone, and trying to rejoin", failure);
	else
		weir_note("rejoined the fleet at %s", node->mailbox.url.shown);
	return json_pack("{ss ss so*}", "event", failure ? "fleet_lost" : "fleet_rejoined", "time",
			 weir_format_time(weir_wall_time()).text, "reason",
			 failure ? weir_json_text(failure) : NULL);
}

json_t *weir_node_tick(struct weir_node *node)
{
	struct weir_mailbox *mailbox = &node->mailbox;
	const struct weir_planes *planes = node->witness.warden->court.planes;
	bool was_lost = node->lost;

	pthread_mutex_lock(&mailbox->mutex);
	give_orders(&mailbox->orders, node->witness.warden);

	struct weir_sums sums = mailbox->sums;
	struct weir_clock clock = mailbox->clock;
	WEIR_AUTO_FREE char *failure = mailbox->failing && !was_lost ? weir_strdup(mailbox->failure) : NULL;

	node->lost = mailbox->failing;
	mailbox->sums.told = (struct weir_dossier){0};
	pthread_mutex_unlock(&mailbox->mutex);
	if (clock.taken && planes->count) {
		clock = against_planes(clock, planes->items);
		weir_witness_hear(&node->witness, &clock, &sums);

		const struct weir_testimony *testimony = weir_witness_testify(&node->witness, &clock);

		if (testimony)
			hand_over(mailbox, testimony);
	}
	weir_dossier_free(&sums.told);
	return node->lost == was_lost ? NULL : announce(node, failure);
}

void weir_node_close(struct weir_node *node)
{
	uint64_t time = weir_monotonic_time() + LAST_WAIT;
	struct timespec until = {(time_t)(time / WEIR_SECOND), (long)(time % WEIR_SECOND)};

	if (!node)
		return;
	weir_witness_free(&node->witness);
	pthread_mutex_lock(&node->mailbox.mutex);
	node->mailbox.closing = true;
	pthread_cond_broadcast(&node->mailbox.changed);
	pthread_mutex_unlock(&node->mailbox.mutex);
	for (size_t i = 0; i < node->started; i++)
		if (pthread_clockjoin_np(node->threads[i], NULL, CLOCK_MONOTONIC, &until))
			return;
	weir_dossier_free(&node->mailbox.testimony.claims);
	weir_dossier_free(&node->mailbox.sums.told);
	free(node);
}
