/* Brings interfaces to the state that the settings and the saved rules call for. */
#include "base/clocks.h"
#include "base/error.h"
#include "daemon/config_rules.h"
#include "daemon/steward.h"
#include "dataplane/dataplane.h"
#include "dataplane/netdev.h"
#include "fleet/enact.h"
#include "policy/amend.h"
#include "policy/guards.h"
#include "policy/warden.h"

#define FIRST_RETRY (100 * WEIR_MILLISECOND)
#define LONGEST_RETRY (5 * WEIR_SECOND)

struct arrival {
	bool configures;	 /* The plane gets the configured rules. */
	struct weir_saved saved; /* The rules to restore. */
	size_t restored;
	bool leaves_fleet; /* Nothing would renew or lift what a fleet has left on the plane. */
	size_t repealed;
};

struct round {
	struct weir_steward *steward;
	const struct weir_run_settings *settings;
	enum weir_occasion occasion;
	struct weir_planes planes;
	WEIR_VECTOR(struct arrival) arrivals; /* One a plane. */
	bool amends;
};

void weir_steward_retry_later(struct weir_steward *steward)
{
	if (steward->retry_at != WEIR_NEVER)
		return;
	steward->retry_delay = weir_min(weir_max(2 * steward->retry_delay, FIRST_RETRY), LONGEST_RETRY);
	steward->retry_at = weir_monotonic_time() + steward->retry_delay;
}

static void round_free(struct round *round)
{
	weir_planes_close(&round->planes);
	WEIR_EACH(arrival, &round->arrivals)
		weir_saved_free(&arrival->saved);
	free(round->arrivals.items);
}

/*
 * A program of the file's lineage has carried those rules all along, so its own are the newer truth. Any
 * other gets them, and takes the lineage in the same commit: they are restored once, whenever run dies.
 */
static int recall(struct round *round, struct weir_plane *plane, struct arrival *arrival)
{
	WEIR_TRY(weir_state_recall(round->steward->state, plane, &arrival->saved));
	if (!arrival->saved.lineage || arrival->saved.lineage == plane->settings.lineage)
		weir_saved_free(&arrival->saved);
	else
		plane->settings.lineage = arrival->saved.lineage;
	arrival->restored = arrival->saved.book.count;
	return 0;
}

/* While following, the wishes apply only where weir is not attached: another's `attach` stands. */
static int prepare(struct round *round, struct weir_plane *plane, struct arrival *arrival)
{
	struct weir_wishes wishes = round->settings->wishes;

	wishes.more_views = weir_policy_views(&round->settings->policy);
	WEIR_TRY(weir_steward_claim(round->steward, plane));
	if (round->occasion != WEIR_FOLLOWING || plane->program_fd < 0)
		WEIR_TRY(weir_plane_configure(plane, &wishes));

	bool is_new =
		weir_steward_claim_of(round->steward, plane->ifindex)->lineage != plane->settings.lineage;
	int changed = weir_policy_equip(&round->settings->policy, plane);

	WEIR_TRY(changed);
	WEIR_TRY(is_new ? recall(round, plane, arrival) : 0);
	/* A newcomer that clashes with the others is left out alone. */
	if (is_new && round->occasion == WEIR_FOLLOWING)
		WEIR_TRY(weir_planes_check_summable(&round->planes));
	arrival->configures = round->settings->files.count && (is_new || round->occasion != WEIR_FOLLOWING);
	plane->settings.chosen_by = round->settings->chooser;
	arrival->leaves_fleet = is_new && !round->steward->in_fleet;
	round->amends |= changed || is_new;
	return 0;
}

/* An interface that returns gets the program again. A detached one does not: that is the kill switch. */
static int admit(struct round *round, const char *name, bool *may_wait)
{
	struct weir_netdev netdev = {0};
	struct arrival arrival = {0};
	size_t before = round->planes.count;

	*may_wait = round->settings->patient || round->occasion != WEIR_STARTING;
	WEIR_TRY(weir_netdev_find(name, &netdev));

	const struct weir_claim *held = weir_steward_claim_of(round->steward, netdev.index);
	bool known = held && held->lineage;

	*may_wait = known;
	WEIR_TRY(weir_planes_open_one(&round->planes, name, known ? WEIR_OPEN_ATTACHED : WEIR_OPEN_OR_NEW));
	*may_wait = false;
	if (round->planes.count == before)
		return 0;

	int error = prepare(round, &round->planes.items[before], &arrival);

	if (error) {
		weir_plane_close(&round->planes.items[--round->planes.count]);
		weir_saved_free(&arrival.saved);
	} else {
		*WEIR_PUSH(&round->arrivals) = arrival;
	}
	return error;
}

static int admit_all(struct round *round, const struct weir_names *names)
{
	WEIR_CLEANUP(weir_names_free) struct weir_names reported = round->steward->absent;

	round->steward->absent = (struct weir_names){0};
	WEIR_EACH(name, names) {
		bool may_wait;
		int error = admit(round, *name, &may_wait);

		if (!error)
			continue;
		/* A round that fails leaves the limits with the planes that they have. */
		if (weir_is_shortage(error) || (!may_wait && round->occasion != WEIR_FOLLOWING))
			return error;
		if (!may_wait)
			weir_steward_retry_later(round->steward);
		if (!weir_names_contain(&reported, *name))
			weir_note("not watching %s for now: %s", *name, weir_error_message());
		*WEIR_PUSH(&round->steward->absent) = weir_strdup(*name);
	}
	return weir_planes_check_summable(&round->planes);
}

/* Of two rules that are alike the later one stays, so the saved ones go first. */
static int edit(struct weir_book *book, struct weir_plane *plane, void *state)
{
	struct round *round = state;
	struct arrival *arrival = &round->arrivals.items[plane - round->planes.items];

	WEIR_EACH(decree, book)
		*WEIR_PUSH(&arrival->saved.book) = *decree;
	free(book->items);
	*book = arrival->saved.book;
	arrival->saved.book = (struct weir_book){0};
	if (arrival->leaves_fleet)
		arrival->repealed = weir_charter_repeal(book);
	return arrival->configures ? weir_edit_configured(book, plane, (void *)&round->settings->rules) : 0;
}

static int commit(struct round *round)
{
	struct weir_steward *steward = round->steward;

	steward->clock = weir_plane_like(round->planes.items);
	weir_book_free(&steward->guards);
	WEIR_TRY(weir_guards_find(&steward->guards, weir_plane_now(&steward->clock)));
	return weir_amend(&round->planes, &(struct weir_amendment){edit, round, &steward->guards});
}

/* The fleet's convictions are not in the book. They go before the warden can adopt them. */
static void finish_leaving(struct weir_plane *plane, size_t repealed)
{
	for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));) {
		if (live->origin == WEIR_ORIGIN_FLEET) {
			weir_conviction_withdraw(live);
			repealed++;
		}
	}
	if (repealed)
		weir_note("removed %zu of a fleet's rules from %s, since this run is in no fleet", repealed,
			  plane->name);
}

static int conclude(struct round *round, struct weir_plane *plane, json_t *events)
{
	struct weir_claim *held = weir_steward_claim_of(round->steward, plane->ifindex);
	const struct arrival *arrival = &round->arrivals.items[plane - round->planes.items];
	uint32_t book = plane->stores[WEIR_ARRAY_book].identity;

	if (arrival->leaves_fleet)
		finish_leaving(plane, arrival->repealed);
	if (arrival->restored)
		json_array_append_new(events, json_pack("{ss ss so sI}", "event", "restore", "time",
							weir_format_time(weir_wall_time()).text, "interface",
							weir_json_text(plane->name), "rules",
							weir_json_count(arrival->restored)));
	if (round->amends || held->book != book)
		WEIR_TRY(weir_state_note(round->steward->state, plane));
	WEIR_WRITE(WEIR_PLANE_ARRAY(plane, totals)->followed, plane->program_id);
	held->lineage = plane->settings.lineage;
	held->book = book;
	return 0;
}

int weir_steward_set_up(struct weir_steward *steward, const struct weir_run_settings *settings,
			const struct weir_names *names, enum weir_occasion occasion, struct weir_names *held,
			json_t *events)
{
	WEIR_CLEANUP(round_free)
	struct round round = {steward, settings, occasion,
			      .amends = occasion != WEIR_FOLLOWING || steward->guards_pending};

	steward->guards_pending = false;
	if (steward->retry_at == WEIR_NEVER)
		steward->retry_delay = 0;
	steward->retry_at = WEIR_NEVER;
	weir_steward_release_claims(steward);

	int error = admit_all(&round, names);

	if (!error && round.amends && round.planes.count)
		error = commit(&round);
	for (size_t i = 0; !error && i < round.planes.count; i++) {
		error = conclude(&round, &round.planes.items[i], events);
		*WEIR_PUSH(held) = weir_strdup(round.planes.items[i].name);
	}
	weir_steward_release_claims(steward);
	if (error) {
		weir_steward_retry_later(steward);
		/* What this round has found was not installed. */
		weir_book_free(&steward->guards);
	}
	return error;
}
