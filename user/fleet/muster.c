#include "fleet/muster.h"

#include <string.h>

#include "base/clocks.h"
#include "base/view.h"
#include "fleet/evidence.h"
#include "sketch/merge.h"

/* The nodes have this long to publish a second that has ended. */
#define GRACE (500 * WEIR_MILLISECOND)
/* Of all the nodes together: 128 MB. Matrices that would take more are folded. */
#define MOST_CELLS (1U << 23)
/* A fleet that has just started has no whole second yet. */
#define TRIES 4

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool is_among(const char *name, char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(name, names[i]) == 0)
			return true;
	return false;
}

int weir_roster_read(struct weir_redis *redis, char *const *names, size_t count, struct weir_roster *roster)
{
	static const char script[] =
		WEIR_SCRIPT("local all = call('ZRANGEBYSCORE', P .. 'nodes', now - ARGV[2], '+inf', "
			    "'WITHSCORES', 'LIMIT', 0, ARGV[3]) "
			    "for i = 1, #all, 2 do all[i] = struct.pack('B', #all[i]) .. all[i] "
			    "all[i + 1] = struct.pack('<I8', math.max(now - all[i + 1], 0)) end "
			    "return table.concat(all)");
	WEIR_CLEANUP(weir_arguments_free) struct weir_arguments arguments = {0};
	struct weir_reader reply;

	weir_arguments_addf(&arguments, "%d", WEIR_SUMMARY_LIFE_MS);
	weir_arguments_addf(&arguments, "%d", WEIR_MOST_NODES + 1);
	WEIR_TRY(weir_redis_run(redis, script, &arguments,
				(WEIR_MOST_NODES + 1) * (sizeof(struct weir_member) + 1), &reply));
	for (size_t listed = 0; reply.left; listed++) {
		WEIR_AUTO_FREE char *name = weir_get_string(&reply, WEIR_LONGEST_NODE_NAME);
		struct weir_member member = {.age = weir_get_u64(&reply) * WEIR_MILLISECOND};

		if (reply.failed || !name || weir_node_name_check(name))
			return weir_redis_garbled(redis);
		if (listed == WEIR_MOST_NODES)
			return weir_fail(
				E2BIG, "a fleet may have %d nodes; split it with ?prefix=", WEIR_MOST_NODES);
		snprintf(member.name, sizeof(member.name), "%s", name);
		if (!count || is_among(name, names, count))
			*WEIR_PUSH(roster) = member;
	}
	if (roster->count)
		qsort(roster->items, roster->count, sizeof(*roster->items), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!roster->count ||
		    !bsearch(names[i], roster->items, roster->count, sizeof(*roster->items), compare_names))
			return weir_bad_input(
				"the fleet has no node named %s; `weir status --fleet` lists them", names[i]);
	return 0;
}

void weir_roster_free(struct weir_roster *roster)
{
	free(roster->items);
	*roster = (struct weir_roster){0};
}

/* The nodes that were left out, and why the first was. */
struct gaps {
	size_t count;
	char why[512];
};

static void note_gap(struct gaps *gaps)
{
	if (!gaps->count++)
		snprintf(gaps->why, sizeof(gaps->why), "%s", weir_error_message());
}

static void report_gaps(const struct gaps *gaps)
{
	if (gaps->count)
		weir_note("%zu of the summaries %s left out: %s", gaps->count,
			  gaps->count == 1 ? "is" : "are", gaps->why);
}

int weir_muster_cards(struct weir_redis *redis, struct weir_roster *roster, struct weir_snapshot *snapshot)
{
	struct gaps gaps = {0};
	size_t kept = 0;

	WEIR_EACH(member, roster)
		WEIR_TRY(weir_redis_ask(redis, "card:%s", member->name));
	WEIR_EACH(member, roster) {
		struct weir_census card;
		struct weir_reader reply;

		WEIR_TRY(weir_redis_take(redis, WEIR_LARGEST_CARD, &reply));
		if (weir_card_open(member->name, reply, &card)) {
			note_gap(&gaps);
			continue;
		}
		snprintf(card.name, sizeof(card.name), "%s", member->name);
		*(struct weir_census *)weir_must(weir_snapshot_append(snapshot)) = card;
		roster->items[kept++] = *member;
	}
	roster->count = kept;
	report_gaps(&gaps);
	return 0;
}

struct muster {
	struct weir_redis *redis;
	const struct weir_roster *roster;
	enum weir_view view;
	struct weir_snapshot *snapshot; /* A census for each member, until the end. */
	const struct weir_census *first;
	struct gaps gaps;
};

/*
 * A packet that came while a node read its rows is in one second for some of them, and in the next for
 * the others. Only the summed matrix is sure to bound it.
 */
static int join_seconds(struct weir_tally *sum, struct weir_tally *next)
{
	WEIR_TRY(weir_tally_merge(sum, next));
	for (size_t i = 0; i < weir_tally_candidate_count(sum); i++)
		sum->candidates[i].at_most = WEIR_UNBOUNDED;
	return 0;
}

static int add_tally(struct weir_ledger *ledger, struct weir_tally *tally)
{
	WEIR_EACH(same, ledger)
		if (weir_shape_equal(&same->shape, &tally->shape))
			return join_seconds(same, tally);
	if (ledger->count == WEIR_DIGEST_PARTS)
		return weir_fail(E2BIG, "a node's sketch keeps changing; take a shorter interval");
	*(struct weir_tally *)weir_must(weir_ledger_append(ledger)) = *tally;
	*tally = (struct weir_tally){0};
	return 0;
}

static int add_digest(struct muster *muster, struct weir_census *census, struct weir_reader sealed)
{
	WEIR_CLEANUP(weir_census_free) struct weir_census part = {0};
	struct weir_ledger *ledger = &part.ledgers[muster->view];

	if (!sealed.left)
		return weir_fail(ENOENT, "%s is late, or does not track the %s view", census->name,
				 weir_view_name(muster->view));
	WEIR_TRY(weir_digest_open(census->name, sealed, MOST_CELLS / muster->roster->count, muster->view,
				  &part));
	if (muster->first && muster->view == WEIR_VIEW_NET &&
	    memcmp(part.net_lengths, muster->first->net_lengths, sizeof(part.net_lengths)) != 0)
		return weir_fail(EINVAL, "%s and %s count networks of different lengths; pick nodes with -i",
				 muster->first->name, census->name);
	muster->first = muster->first ? muster->first : census;
	memcpy(census->net_lengths, part.net_lengths, sizeof(part.net_lengths));
	census->tracked = 1U << muster->view;
	census->shape = ledger->items->shape;
	census->ledgers[muster->view].duration = ledger->duration;
	WEIR_EACH(tally, ledger)
		WEIR_TRY(add_tally(&census->ledgers[muster->view], tally));
	return 0;
}

static int gather(struct muster *muster, const char *period)
{
	const struct weir_roster *roster = muster->roster;

	if (!roster->count)
		return weir_fail(
			ENOENT,
			"no node publishes to Redis at %s; start `weir run --fleet` with the same URL",
			muster->redis->url->shown);
	for (size_t i = muster->snapshot->count; i < roster->count; i++)
		memcpy(((struct weir_census *)weir_must(weir_snapshot_append(muster->snapshot)))->name,
		       roster->items[i].name, sizeof(roster->items[i].name));
	WEIR_EACH(member, roster)
		WEIR_TRY(weir_redis_ask(muster->redis, "%s:%s:%s", weir_view_name(muster->view), period,
					member->name));
	WEIR_EACH(census, muster->snapshot) {
		struct weir_reader reply;

		WEIR_TRY(weir_redis_take(muster->redis, WEIR_LARGEST_DIGEST, &reply));
		if (add_digest(muster, census, reply))
			note_gap(&muster->gaps);
	}
	return 0;
}

static int conclude(struct muster *muster)
{
	size_t kept = 0;

	if (!muster->first)
		return weir_fail(ENOENT, "no node has a summary to report: %s", muster->gaps.why);
	WEIR_EACH(census, muster->snapshot)
		if (census->tracked)
			muster->snapshot->items[kept++] = *census;
	muster->snapshot->count = kept;
	report_gaps(&muster->gaps);
	return 0;
}

int weir_muster_total(struct weir_redis *redis, const struct weir_roster *roster, enum weir_view view,
		      struct weir_snapshot *snapshot)
{
	struct muster muster = {redis, roster, view, snapshot};

	WEIR_TRY(gather(&muster, "total"));
	return conclude(&muster);
}

/* Of the second that ends at this one's start. */
static int gather_second(struct muster *muster, uint64_t second)
{
	struct weir_label period;

	snprintf(period.text, sizeof(period.text), "%ju", (uintmax_t)second);
	weir_sleep_until(weir_clock_local(&muster->redis->clock, second * WEIR_SECOND + GRACE));
	return gather(muster, period.text);
}

int weir_muster_interval(struct weir_redis *redis, const struct weir_roster *roster, enum weir_view view,
			 uint64_t interval, struct weir_snapshot *snapshot)
{
	struct muster muster = {redis, roster, view, snapshot};
	uint64_t now = weir_clock_earliest(&redis->clock, weir_monotonic_time()), seconds = 0;

	for (uint64_t try = 0; !interval && !muster.first && try < TRIES; try++) {
		muster.gaps.count = 0;
		WEIR_TRY(gather_second(&muster, (now - GRACE) / WEIR_SECOND + try));
	}
	for (; interval && (now / WEIR_SECOND + seconds) * WEIR_SECOND < now + interval; seconds++)
		WEIR_TRY(gather_second(&muster, now / WEIR_SECOND + seconds + 1));
	WEIR_EACH(census, snapshot)
		census->ledgers[view].duration = weir_max(seconds, 1) * WEIR_SECOND;
	return conclude(&muster);
}
