/* Writes the body of a snapshot. */
#include "base/memory.h"
#include "sketch/store.h"

static void put_candidate(struct weir_writer *writer, const struct weir_tally *tally,
			  const struct weir_secret *secret, const struct weir_candidate *candidate)
{
	struct weir_candidate bounds =
		weir_tally_narrow(tally, candidate, weir_hash(secret, &candidate->key));
	struct weir_counts at_least = weir_counts_lesser(bounds.at_least, tally->total);

	if (candidate->text) {
		weir_put_number(writer, candidate->text->length);
		weir_put_bytes(writer, candidate->text->bytes, candidate->text->length);
	} else {
		weir_put_key(writer, &candidate->key);
	}
	weir_put_counts(writer, at_least);
	weir_put_counts(writer,
			weir_counts_since(weir_counts_lesser(bounds.at_most, tally->total), at_least));
}

/* Nothing is stored as more than the total, though a packet in flight may be in a cell first. */
static void put_tally(struct weir_writer *writer, const struct weir_tally *tally)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);

	weir_put_number(writer, tally->conservative);
	weir_put_number(writer, weir_max(tally->room, WEIR_SLOTS + WEIR_ARCHIVE_WAYS));
	weir_put_counts(writer, tally->total);
	for (size_t i = 0; i < weir_shape_cells(&tally->shape); i++)
		weir_put_counts(writer, weir_counts_lesser(tally->cells[i], tally->total));
	weir_put_number(writer, weir_tally_candidate_count(tally));
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		weir_put_number(writer, tally->starts[home + 1] - tally->starts[home]);
		for (uint32_t i = tally->starts[home]; i < tally->starts[home + 1]; i++)
			put_candidate(writer, tally, &secret, &tally->candidates[i]);
	}
}

static void put_census(struct weir_writer *writer, const struct weir_census *census)
{
	weir_put_string(writer, census->name);
	weir_put_number(writer, census->mode);
	weir_put_number(writer, census->shape.width_bits);
	weir_put_number(writer, census->shape.depth);
	weir_put_u64(writer, census->shape.seed);
	weir_put_number(writer, census->tracked);
	weir_put_number(writer, census->net_lengths[WEIR_IPV4]);
	weir_put_number(writer, census->net_lengths[WEIR_IPV6]);
	weir_put_number(writer, census->duration);
	weir_put_counts(writer, census->frames);
	weir_put_number(writer, WEIR_ORIGINS);
	for (int origin = 0; origin < WEIR_ORIGINS; origin++)
		weir_put_number(writer, census->dropped[origin]);
	weir_put_number(writer, census->not_ip);
	weir_put_number(writer, census->malformed);
	weir_put_number(writer, census->aggregates);
	weir_put_bytes(writer, census->distinct.ranks, sizeof(census->distinct.ranks));
	for (size_t view = 0; view < WEIR_LENGTH(census->ledgers); view++) {
		const struct weir_ledger *ledger = &census->ledgers[view];

		if (!(census->tracked >> view & 1))
			continue;
		weir_put_number(writer, ledger->duration);
		weir_put_number(writer, ledger->count);
		WEIR_EACH(tally, ledger)
			put_tally(writer, tally);
	}
}

void weir_put_snapshot(struct weir_writer *writer, const struct weir_snapshot *snapshot)
{
	weir_put_number(writer, snapshot->count);
	WEIR_EACH(census, snapshot)
		put_census(writer, census);
}
