/* Merges censuses and snapshots. */
#include "sketch/merge.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"

static int fold_ledger(struct weir_ledger *ledger)
{
	for (; ledger->count > 1; ledger->count--) {
		WEIR_TRY(weir_tally_merge(ledger->items, &ledger->items[ledger->count - 1]));
		weir_tally_free(&ledger->items[ledger->count - 1]);
	}
	ledger->identity = 0;
	return 0;
}

int weir_census_fold(struct weir_census *census)
{
	for (size_t view = 0; view < WEIR_LENGTH(census->ledgers); view++)
		WEIR_TRY(fold_ledger(&census->ledgers[view]));
	return 0;
}

int weir_snapshot_fold(struct weir_snapshot *snapshot)
{
	WEIR_EACH(census, snapshot)
		WEIR_TRY(weir_census_fold(census));
	return 0;
}

static int add_count(uint64_t *sum, uint64_t more)
{
	struct weir_counts counts = {*sum};

	WEIR_TRY(weir_counts_add_checked(&counts, (struct weir_counts){more}));
	*sum = counts.packets;
	return 0;
}

int weir_ledger_move(struct weir_ledger *into, struct weir_ledger *other)
{
	into->duration = weir_max(into->duration, other->duration);
	for (; other->count; other->count--) {
		struct weir_tally *tally = weir_ledger_append(into);

		if (!tally)
			return weir_out_of_memory();
		*tally = other->items[other->count - 1];
	}
	return 0;
}

static int add_census(struct weir_census *into, struct weir_census *other)
{
	WEIR_TRY(weir_counts_add_checked(&into->frames, other->frames));
	WEIR_TRY(add_count(&into->not_ip, other->not_ip));
	WEIR_TRY(add_count(&into->malformed, other->malformed));
	WEIR_TRY(add_count(&into->aggregates, other->aggregates));
	for (int origin = 0; origin < WEIR_ORIGINS; origin++)
		WEIR_TRY(add_count(&into->dropped[origin], other->dropped[origin]));
	for (size_t view = 0; view < WEIR_LENGTH(into->ledgers); view++)
		WEIR_TRY(weir_ledger_move(&into->ledgers[view], &other->ledgers[view]));
	weir_distinct_unite(&into->distinct, &other->distinct);
	/* The parts are taken to have been counted at the same time. */
	into->duration = weir_max(into->duration, other->duration);
	if (into->mode != other->mode)
		into->mode = WEIR_MODE_OFFLINE;
	return weir_census_fold(into);
}

static bool adds_up(const struct weir_census *a, const struct weir_census *b)
{
	return weir_shape_equal(&a->shape, &b->shape) && a->tracked == b->tracked &&
	       (!(a->tracked >> WEIR_VIEW_NET & 1) ||
		memcmp(a->net_lengths, b->net_lengths, sizeof(a->net_lengths)) == 0);
}

/* Names stay unique, so that -i can pick any one census. */
static void rename_census(const struct weir_snapshot *snapshot, struct weir_census *census, const char *name)
{
	bool taken = false;

	WEIR_EACH(another, snapshot)
		taken |= another != census && strcmp(another->name, name) == 0;
	if (taken)
		snprintf(census->name, sizeof(census->name), "%.100s#%td", name,
			 census - snapshot->items + 1);
	else
		snprintf(census->name, sizeof(census->name), "%s", name);
}

static int place_census(struct weir_snapshot *into, struct weir_census *other)
{
	WEIR_EACH(census, into) {
		if (!adds_up(census, other))
			continue;
		if (strcmp(census->name, other->name) != 0)
			rename_census(into, census, "merged");
		return add_census(census, other);
	}
	struct weir_census *census = weir_snapshot_append(into);

	if (!census)
		return weir_out_of_memory();
	*census = *other;
	memset(other->ledgers, 0, sizeof(other->ledgers));
	rename_census(into, census, other->name);
	return weir_census_fold(census);
}

/* Reports add up censuses that lie side by side, so those must not overflow either. */
static int check_totals(const struct weir_snapshot *snapshot)
{
	struct weir_counts frames = {0};

	WEIR_EACH(census, snapshot)
		WEIR_TRY(weir_counts_add_checked(&frames, census->frames));
	return 0;
}

int weir_snapshot_merge(struct weir_snapshot *into, struct weir_snapshot *other)
{
	WEIR_EACH(census, other)
		WEIR_TRY(place_census(into, census));
	weir_snapshot_free(other);
	return check_totals(into);
}
