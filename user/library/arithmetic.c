/* Merges, subtracts and decays. Each works on a copy, so that a failure changes nothing. */
#include "library/sketch.h"
#include "sketch/merge.h"

static struct weir_tally *tally_of(const struct weir_census *census)
{
	return census->ledgers[WEIR_VIEW_TEXT].items;
}

static int replace(struct weir_sketch *sketch, struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_sketch_release) struct weir_sketch *result = NULL;

	WEIR_TRY(weir_sketch_restore(snapshot, &result));
	sketch->closed_total = result->closed_total;
	for (size_t i = 0; i < sketch->count; i++) {
		struct weir_counter old = sketch->items[i];

		sketch->items[i] = result->items[i];
		result->items[i] = old;
	}
	return 0;
}

typedef int tally_operation(struct weir_tally *into, const struct weir_tally *other);

/* Applies each pane of `other` to the newest of `sketch`. */
static int combine(struct weir_sketch *sketch, const struct weir_sketch *other, tally_operation *operate)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot own = {0}, others = {0};

	WEIR_TRY(weir_tally_check_alike(&sketch->items->matrix, &other->items->matrix));
	WEIR_TRY(weir_sketch_read(sketch, &own));
	WEIR_TRY(weir_sketch_read(other, &others));
	WEIR_EACH(census, &others) {
		struct weir_census *newest = &own.items[own.count - 1];

		WEIR_TRY(operate(tally_of(newest), tally_of(census)));
		weir_distinct_unite(&newest->distinct, &census->distinct);
	}
	return replace(sketch, &own);
}

int weir_sketch_merge(struct weir_sketch *sketch, const struct weir_sketch *other)
{
	return combine(sketch, other, weir_tally_merge);
}

static int take_away(uint64_t *count, uint64_t part)
{
	if (__builtin_sub_overflow(*count, part, count))
		return weir_fail(ERANGE,
				 "the part holds counts that the sketch lacks; subtract only what was added");
	return 0;
}

/* Unlike weir_tally_subtract(), for any part of what was counted, and not only for its beginning. */
static int subtract_part(struct weir_tally *tally, const struct weir_tally *part)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);

	if (part->conservative)
		return weir_fail(ENOTSUP, "the part was counted by Conservative Update; use a plain sketch");
	WEIR_TRY(take_away(&tally->total.packets, part->total.packets));
	for (size_t i = 0; i < weir_shape_cells(&tally->shape); i++)
		WEIR_TRY(take_away(&tally->cells[i].packets, part->cells[i].packets));
	for (size_t i = 0; i < weir_tally_candidate_count(tally); i++) {
		struct weir_candidate *own = &tally->candidates[i];
		struct weir_candidate taken =
			weir_tally_bounds(part, &own->key, weir_hash(&secret, &own->key));

		own->at_least.packets = weir_excess(own->at_least.packets, taken.at_most.packets);
		own->at_most.packets = weir_excess(own->at_most.packets, taken.at_least.packets);
	}
	return 0;
}

int weir_sketch_subtract(struct weir_sketch *sketch, const struct weir_sketch *part)
{
	WEIR_TRY(weir_sketch_check_removable(sketch));
	return combine(sketch, part, subtract_part);
}

static void scale(struct weir_counts *counts, uint32_t numerator, uint32_t denominator, bool up)
{
	unsigned __int128 product = (unsigned __int128)counts->packets * numerator;

	counts->packets = (uint64_t)((product + (up ? denominator - 1 : 0)) / denominator);
}

int weir_sketch_decay(struct weir_sketch *sketch, uint32_t numerator, uint32_t denominator)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	if (!denominator || numerator > denominator)
		return weir_bad_input("%u/%u is no decay; give a fraction from 0 to 1", numerator,
				      denominator);
	WEIR_TRY(weir_sketch_read(sketch, &snapshot));
	WEIR_EACH(census, &snapshot) {
		struct weir_tally *tally = tally_of(census);

		scale(&tally->total, numerator, denominator, true);
		for (size_t i = 0; i < weir_shape_cells(&tally->shape); i++)
			scale(&tally->cells[i], numerator, denominator, true);
		for (size_t i = 0; i < weir_tally_candidate_count(tally); i++) {
			scale(&tally->candidates[i].at_least, numerator, denominator, false);
			scale(&tally->candidates[i].at_most, numerator, denominator, true);
		}
	}
	return replace(sketch, &snapshot);
}
