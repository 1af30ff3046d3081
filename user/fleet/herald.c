/* The thread that publishes the summary and follows the fleet's rules. It opens planes as a command does. */
#include "base/clocks.h"
#include "base/keymap.h"
#include "dataplane/dataplane.h"
#include "engine/reading.h"
#include "fleet/mailbox.h"

/* Before rules that could not be fetched or installed are tried again, unless they change. */
#define RETRY (10 * WEIR_SECOND)

struct herald {
	struct weir_mailbox *mailbox;
	struct weir_redis redis;
	struct weir_orders orders;
	char *attached[WEIR_DIGEST_PARTS]; /* Those of the orders' interfaces that could be read. */
	size_t attached_count;
	uint64_t planes; /* Changes when a plane comes or goes. */

	struct weir_snapshot earlier;
	struct weir_summary summary;
	uint64_t instance, second;
	uint32_t published, overwritten;

	struct weir_charter charter;
	uint64_t refused, refused_until; /* A revision. */
	uint64_t enacted, enact_again;
	uint64_t last_complaint;
};

static void complain(struct herald *herald, const char *context)
{
	uint64_t hash = 0;

	weir_error_context("%s", context);
	for (const char *letter = weir_error_message(); *letter; letter++)
		hash = weir_mix(hash + *letter);
	if (hash != herald->last_complaint)
		weir_note("%s", weir_error_message());
	herald->last_complaint = hash;
}

/* An interface that has just gone is left out. `run` reports that itself. */
static int read_planes(struct herald *herald, struct weir_snapshot *reading)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};

	herald->attached_count = herald->planes = 0;
	for (size_t i = 0; i < herald->orders.count; i++)
		if (!weir_planes_open_one(&planes, herald->orders.interfaces[i], WEIR_OPEN_ATTACHED))
			herald->attached[herald->attached_count++] = herald->orders.interfaces[i];
	WEIR_EACH(plane, &planes)
		herald->planes = weir_mix(herald->planes + plane->settings.lineage);
	return weir_planes_read(&planes, WEIR_ALL_VIEWS, reading);
}

static int summarise(struct herald *herald)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot earlier = herald->earlier;
	const struct weir_clock *clock = &herald->redis.clock;

	herald->earlier = (struct weir_snapshot){0};
	herald->second = clock->taken ? weir_clock_earliest(clock, weir_monotonic_time()) / WEIR_SECOND : 0;
	WEIR_TRY(read_planes(herald, &herald->earlier));
	return weir_summary_make(&herald->summary, &herald->earlier, &earlier,
				 weir_summary_budget(&herald->mailbox->url));
}

static int follow_rules(struct herald *herald, const struct weir_receipt *receipt)
{
	if (receipt->rules_revision == herald->refused && weir_monotonic_time() < herald->refused_until)
		return 0;
	int error = weir_charter_reconcile(&herald->redis, receipt->rules_born, receipt->rules_revision,
					   &herald->charter);

	/* Any fault of the link has closed it. */
	if (!error || !herald->redis.context)
		return error;
	complain(herald, "keeping the fleet's rules as they were");
	herald->refused = receipt->rules_revision;
	herald->refused_until = weir_monotonic_time() + RETRY;
	return 0;
}

static int publish(struct herald *herald, bool with_summary)
{
	static const struct weir_summary nothing;
	struct weir_receipt receipt;

	WEIR_TRY(weir_summary_publish(&herald->redis, herald->mailbox->name, herald->instance, herald->second,
				      with_summary ? &herald->summary : &nothing, &receipt));
	/* The first time, the other may be this node before a restart. */
	if (herald->published++ && receipt.previous_instance &&
	    receipt.previous_instance != herald->instance && !herald->overwritten++)
		weir_note(
			"another node is named %s too, and only one of them counts; give each its own --node",
			herald->mailbox->name);
	return follow_rules(herald, &receipt);
}

static void enact(struct herald *herald)
{
	struct weir_terms terms = herald->orders.terms;
	uint64_t wanted = weir_mix(weir_mix(herald->planes + terms.enforce) + terms.max_rules) +
			  herald->charter.revision;
	size_t left_out = 0;

	if (!herald->attached_count ||
	    (wanted == herald->enacted && weir_monotonic_time() < herald->enact_again))
		return;
	herald->enacted = wanted;
	herald->enact_again = WEIR_NEVER;
	if (weir_charter_enact(&herald->charter, terms, &herald->redis, herald->attached,
			       herald->attached_count, &left_out)) {
		complain(herald, "cannot install the fleet's rules, and will try again");
		herald->enact_again = weir_monotonic_time() + RETRY;
	} else if (left_out) {
		weir_note("%zu of the fleet's rules %s left out here; %s", left_out,
			  left_out == 1 ? "is" : "are",
			  terms.enforce ? "raise --max-rules, or make them a list"
					: "blocks and limits need --enforce");
	}
}

/* The start of Redis's next second, so that all the nodes' seconds are the same. */
static uint64_t next_turn(const struct weir_clock *clock)
{
	uint64_t now = weir_monotonic_time();

	if (!clock->taken)
		return now + WEIR_SECOND;
	return weir_clock_local(clock, (weir_clock_earliest(clock, now) / WEIR_SECOND + 1) * WEIR_SECOND);
}

void *weir_herald_run(void *state)
{
	struct weir_mailbox *mailbox = state;
	struct herald herald = {mailbox, {&mailbox->url}, .instance = weir_random_seed() | 1};

	for (uint64_t due = 0;; due = next_turn(&herald.redis.clock)) {
		weir_mailbox_await(mailbox, due, false);

		bool closing = mailbox->closing;

		herald.orders = mailbox->orders;
		pthread_mutex_unlock(&mailbox->mutex);
		if (closing)
			break;
		int error = summarise(&herald);

		if (error)
			complain(&herald, "cannot make a summary for the fleet");
		weir_mailbox_report(mailbox, WEIR_ERRAND_SUMMARY, publish(&herald, !error));
		enact(&herald);
	}
	weir_redis_close(&herald.redis);
	weir_snapshot_free(&herald.earlier);
	weir_summary_free(&herald.summary);
	weir_charter_free(&herald.charter);
	return NULL;
}
