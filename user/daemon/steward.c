/* Notices when the interfaces need setting up again, and hands the result over. */
#include "daemon/steward.h"

#include <malloc.h>
#include <string.h>

#include "base/clocks.h"
#include "base/error.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"
#include "dataplane/netdev.h"

/* A swap by another command keeps the counts and the convictions, so only a reset waits for this. */
#define FOLLOW_PERIOD (100 * WEIR_MILLISECOND)

/* Notes the current error on stderr, after this context, unless that repeats `last`. */
static void complain(char **last, const char *context)
{
	weir_error_context("%s", context);
	if (*last && strcmp(*last, weir_error_message()) == 0)
		return;
	free(*last);
	*last = weir_strdup(weir_error_message());
	weir_note("%s", *last);
}

void weir_handover_free(struct weir_handover *handover)
{
	weir_planes_close(&handover->planes);
	weir_names_free(&handover->watched);
	weir_names_free(&handover->hook.command);
	weir_policy_free(&handover->policy);
	json_decref(handover->events);
	free(handover->refusal);
	*handover = (struct weir_handover){0};
}

/* The receiver must not wait for a mapping, and has no use for the matrices or the compiled rules. */
static void open_for_receiver(struct weir_steward *steward, const struct weir_names *held,
			      struct weir_planes *planes)
{
	WEIR_EACH(name, held)
		if (weir_planes_open_one(planes, *name, WEIR_OPEN_ATTACHED))
			weir_steward_retry_later(steward);
	WEIR_EACH(plane, planes)
		for (enum weir_array array = WEIR_ARRAY_top_src; array <= WEIR_ARRAY_regulars; array++)
			if (array < WEIR_ARRAY_big_src || array >= WEIR_ARRAY_totals)
				weir_plane_array(plane, array);
}

static int do_round(struct weir_steward *steward, const struct weir_run_settings *settings,
		    const struct weir_names *names, enum weir_occasion occasion,
		    struct weir_handover *handover)
{
	WEIR_CLEANUP(weir_names_free) struct weir_names held = {0};

	/* Taken first, so that no change slips by. One of this round's own costs a round without work. */
	steward->fingerprint = weir_steward_fingerprint(names);
	handover->events = json_array();

	int error = weir_steward_set_up(steward, settings, names, occasion, &held, handover->events);

	/* Compiling a large list leaves much behind. */
	malloc_trim(0);
	WEIR_TRY(error);
	/* Or else a detach right after this round's attach would look like no change at all. */
	if (steward->fingerprint != weir_steward_fingerprint(names))
		steward->fingerprint = 0;
	open_for_receiver(steward, &held, &handover->planes);
	handover->watched = weir_names_copy(names);
	return 0;
}

static int reload(struct weir_steward *steward, struct weir_run_settings *settings,
		  struct weir_handover *handover)
{
	WEIR_CLEANUP(weir_names_free)
	struct weir_names names =
		weir_names_copy(settings->interfaces.count ? &settings->interfaces : &steward->watched);

	WEIR_TRY(do_round(steward, settings, &names, WEIR_RELOADING, handover));
	WEIR_EACH(name, &steward->watched) {
		struct weir_netdev netdev;
		bool stays = weir_netdev_find(*name, &netdev) || weir_names_contain(&names, *name);

		/* It may be there under another of its names. */
		WEIR_EACH(plane, &handover->planes)
			stays = stays || plane->ifindex == netdev.index;
		if (!stays && weir_steward_give_up(steward, *name))
			complain(&steward->complaint,
				 "cannot take its rules off an interface that has left the file");
	}
	weir_names_free(&steward->watched);
	steward->watched = weir_names_copy(&names);
	weir_run_settings_free(&steward->settings);
	steward->settings = *settings;
	*settings = (struct weir_run_settings){0};
	handover->reloaded = true;
	handover->policy = weir_policy_copy(&steward->settings.policy);
	handover->hook = steward->settings.hook;
	steward->settings.hook.command = (struct weir_names){0};
	return 0;
}

static void drop_proposal(struct weir_steward *steward)
{
	if (steward->proposed)
		weir_run_settings_free(steward->proposed);
	free(steward->proposed);
	steward->proposed = NULL;
}

static void catch_up(struct weir_steward *steward)
{
	WEIR_AUTO_CLOSE int lock = weir_steward_lock(steward, FOLLOW_PERIOD);

	if (lock == -EAGAIN)
		return;

	struct weir_handover *handover = weir_calloc(1, sizeof(*handover));
	int error = lock < 0		? lock
		    : steward->proposed ? reload(steward, steward->proposed, handover)
					: do_round(steward, &steward->settings, &steward->watched,
						   WEIR_FOLLOWING, handover);

	handover->receiver = steward->receiver;
	if (error && steward->proposed)
		handover->refusal = weir_strdup(weir_error_message());
	drop_proposal(steward);
	if (!error || handover->refusal) {
		steward->deliver(handover);
		return;
	}
	complain(&steward->complaint, "cannot follow a change, and will try again");
	weir_handover_free(handover);
	free(handover);
}

static void follow(evutil_socket_t unused, short what, void *state)
{
	struct weir_steward *steward = state;

	if (!steward->settings.interfaces.count && steward->next_search <= weir_monotonic_time() &&
	    weir_steward_search(steward, &steward->watched, false))
		complain(&steward->complaint, "cannot look for interfaces");
	steward->guards_pending |= weir_steward_guards_changed(steward);
	if (weir_steward_clock_stepped(steward))
		steward->retry_at = 0;
	if (steward->proposed || steward->queued || steward->guards_pending ||
	    steward->retry_at <= weir_monotonic_time() ||
	    steward->fingerprint != weir_steward_fingerprint(&steward->watched))
		catch_up(steward);
}

int weir_steward_begin(struct weir_steward *steward, struct weir_run_settings *settings,
		       struct weir_handover *handover)
{
	struct weir_netdev netdev;

	weir_worker_init(&steward->worker);
	weir_worker_every(&steward->worker, FOLLOW_PERIOD, follow, steward);
	steward->settings = (struct weir_run_settings){weir_names_copy(&settings->interfaces),
						       settings->patient,
						       settings->wishes,
						       weir_policy_copy(&settings->policy),
						       .rules = settings->rules,
						       weir_names_copy(&settings->files),
						       settings->chooser};
	settings->rules = (struct weir_book){0};
	steward->in_fleet = settings->fleet;
	steward->watched = weir_names_copy(&settings->interfaces);
	weir_steward_clock_stepped(steward);
	/* A misspelt name is reported as such, also to a user who may not take the lock. */
	WEIR_EACH(name, &steward->watched)
		WEIR_TRY(settings->patient ? 0 : weir_netdev_find(*name, &netdev));

	WEIR_AUTO_CLOSE int lock = weir_lock_changes();

	WEIR_TRY(lock);
	if (!settings->interfaces.count)
		WEIR_TRY(weir_steward_search(steward, &steward->watched, true));
	if (!steward->watched.count && !settings->patient)
		return weir_fail(ENOENT, "weir is not attached to any interface; name one: `weir run IFACE`");
	if (!steward->watched.count)
		weir_note("no interface is configured or attached; waiting for `weir attach` or a reload");
	WEIR_TRY(do_round(steward, &steward->settings, &steward->watched, WEIR_STARTING, handover));
	weir_steward_sweep(steward);
	return 0;
}

struct proposal {
	struct weir_steward *steward;
	struct weir_run_settings *settings;
};

static void on_proposal(evutil_socket_t unused, short what, void *state)
{
	WEIR_AUTO_FREE struct proposal *proposal = state;

	drop_proposal(proposal->steward);
	proposal->steward->proposed = proposal->settings;
	if (proposal->steward->worker.running)
		catch_up(proposal->steward);
}

void weir_steward_propose(struct weir_steward *steward, struct weir_run_settings *settings)
{
	struct proposal *proposal = weir_calloc(1, sizeof(*proposal));

	*proposal = (struct proposal){steward, settings};
	weir_worker_post(&steward->worker, on_proposal, proposal);
}

void weir_steward_stop(struct weir_steward *steward)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};

	weir_worker_stop(&steward->worker);
	if (steward->queued)
		pthread_detach(steward->waiter);
	weir_steward_clock_stepped(steward);
	for (size_t i = 0; steward->claims.count && i < steward->watched.count; i++)
		if (weir_is_shortage(
			    weir_planes_open_one(&planes, steward->watched.items[i], WEIR_OPEN_ATTACHED)))
			complain(&steward->complaint, "cannot save the rules");
	WEIR_EACH(plane, &planes) {
		const struct weir_claim *held = weir_steward_claim_of(steward, plane->ifindex);

		if (held && held->lineage == plane->settings.lineage &&
		    held->book != plane->stores[WEIR_ARRAY_book].identity &&
		    weir_state_note(steward->state, plane))
			complain(&steward->complaint, "cannot save the rules");
	}
}

void weir_steward_free(struct weir_steward *steward)
{
	weir_worker_free(&steward->worker);
	drop_proposal(steward);
	WEIR_EACH(held, &steward->claims)
		weir_close(&held->lock);
	free(steward->claims.items);
	weir_run_settings_free(&steward->settings);
	weir_names_free(&steward->watched);
	weir_names_free(&steward->absent);
	weir_book_free(&steward->guards);
	free(steward->complaint);
}
