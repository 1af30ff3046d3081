#include "sketch/snapshot.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"

const char *weir_mode_name(enum weir_mode mode)
{
	static const char *const names[] = {"unset", "native", "generic", "offline"};

	return names[mode];
}

/* Room doubles whenever the count is a power of two. */
static void *append(void *items, size_t count, size_t size)
{
	char *grown = count & (count - 1) ? items : reallocarray(items, count ? 2 * count : 1, size);

	if (grown)
		memset(grown + count * size, 0, size);
	return grown;
}

struct weir_census *weir_snapshot_append(struct weir_snapshot *snapshot)
{
	struct weir_census *items = append(snapshot->items, snapshot->count, sizeof(*items));

	if (!items)
		return NULL;
	snapshot->items = items;
	return &items[snapshot->count++];
}

struct weir_tally *weir_ledger_append(struct weir_ledger *ledger)
{
	struct weir_tally *items = append(ledger->items, ledger->count, sizeof(*items));

	if (!items)
		return NULL;
	ledger->items = items;
	return &items[ledger->count++];
}

static void ledger_free(struct weir_ledger *ledger)
{
	WEIR_EACH(tally, ledger)
		weir_tally_free(tally);
	free(ledger->items);
	*ledger = (struct weir_ledger){0};
}

void weir_census_free(struct weir_census *census)
{
	for (size_t view = 0; view < WEIR_LENGTH(census->ledgers); view++)
		ledger_free(&census->ledgers[view]);
}

void weir_snapshot_free(struct weir_snapshot *snapshot)
{
	WEIR_EACH(census, snapshot)
		weir_census_free(census);
	free(snapshot->items);
	*snapshot = (struct weir_snapshot){0};
}

int weir_ledger_copy(struct weir_ledger *copy, const struct weir_ledger *ledger)
{
	*copy = (struct weir_ledger){.duration = ledger->duration, .identity = ledger->identity};
	WEIR_EACH(tally, ledger) {
		struct weir_tally *twin = weir_ledger_append(copy);
		size_t size = weir_shape_cells(&tally->shape) * sizeof(*tally->cells);

		if (!twin)
			return weir_out_of_memory();
		*twin = *tally;
		twin->candidates = NULL;
		twin->cells = malloc(size);
		if (!twin->cells)
			return weir_out_of_memory();
		memcpy(twin->cells, tally->cells, size);
		WEIR_TRY(weir_tally_copy_candidates(twin, tally));
	}
	return 0;
}

int weir_snapshot_copy(struct weir_snapshot *copy, const struct weir_snapshot *snapshot)
{
	WEIR_EACH(census, snapshot) {
		struct weir_census *twin = weir_snapshot_append(copy);

		if (!twin)
			return weir_out_of_memory();
		*twin = *census;
		memset(twin->ledgers, 0, sizeof(twin->ledgers));
		for (size_t view = 0; view < WEIR_LENGTH(census->ledgers); view++)
			WEIR_TRY(weir_ledger_copy(&twin->ledgers[view], &census->ledgers[view]));
	}
	return 0;
}

struct weir_counts weir_ledger_total(const struct weir_ledger *ledger)
{
	struct weir_counts total = {0};

	WEIR_EACH(tally, ledger)
		weir_counts_add(&total, tally->total);
	return total;
}

uint64_t weir_census_dropped(const struct weir_census *census)
{
	uint64_t dropped = 0;

	for (int origin = 0; origin < WEIR_ORIGINS; origin++)
		dropped += census->dropped[origin];
	return dropped;
}

static void subtract_ledger(struct weir_ledger *ledger, const struct weir_ledger *earlier)
{
	if (!ledger->identity || ledger->identity != earlier->identity)
		return;
	ledger->duration = weir_excess(ledger->duration, earlier->duration);
	WEIR_EACH(tally, ledger)
		WEIR_EACH(before, earlier)
			if (before->writer == tally->writer)
				weir_tally_subtract(tally, before);
}

void weir_snapshot_subtract(struct weir_snapshot *snapshot, const struct weir_snapshot *earlier)
{
	WEIR_EACH(census, snapshot)
		WEIR_EACH(before, earlier)
			WEIR_EACH_VIEW(view)
				subtract_ledger(&census->ledgers[view], &before->ledgers[view]);
}
