/* Reads the body of a snapshot. Nothing is allocated that the bytes still to come cannot fill. */
#include "base/error.h"
#include "sketch/store.h"
#include "sketch/text_key.h"

#define SHORTEST_CELL 2
#define SHORTEST_CANDIDATE 6

static const struct weir_counts any_counts = {WEIR_MOST_COUNTED, WEIR_MOST_COUNTED};

static bool expect(struct weir_reader *reader, bool condition)
{
	reader->failed |= !condition;
	return !reader->failed;
}

static int get_candidate(struct weir_reader *reader, enum weir_view view, struct weir_counts total,
			 struct weir_candidate *candidate)
{
	weir_candidate_set(candidate, (struct weir_key){0}, (struct weir_counts){0}, WEIR_UNBOUNDED);
	if (view == WEIR_VIEW_TEXT) {
		size_t length = weir_get_number(reader, WEIR_LONGEST_TEXT);
		const uint8_t *bytes = weir_get_bytes(reader, length);

		if (!bytes)
			return 0;
		candidate->key = weir_key_of_text(bytes, length);
		candidate->text = weir_text_new(bytes, length);
		if (!candidate->text)
			return weir_out_of_memory();
	} else {
		candidate->key = weir_get_key(reader);
	}
	candidate->at_least = weir_get_counts(reader, total);
	candidate->at_most = weir_counts_sum(
		candidate->at_least, weir_get_counts(reader, weir_counts_since(total, candidate->at_least)));
	return 0;
}

static int get_candidates(struct weir_reader *reader, enum weir_view view, struct weir_tally *tally)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);
	size_t count = weir_get_number(reader, reader->left / SHORTEST_CANDIDATE);
	uint32_t *listed = &tally->starts[WEIR_BUCKETS];

	WEIR_TRY(weir_tally_reserve(tally, count));
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		size_t size = weir_get_number(reader, weir_min(tally->room, count - *listed));

		for (; size && !reader->failed; size--) {
			struct weir_candidate *candidate = &tally->candidates[(*listed)++];

			WEIR_TRY(get_candidate(reader, view, tally->total, candidate));
			tally->starts[home + 1] = *listed;
			expect(reader, weir_bucket_of(weir_hash(&secret, &candidate->key)) == home &&
					       weir_tally_find_in(tally, home, &candidate->key) == candidate);
		}
		tally->starts[home + 1] = *listed;
	}
	expect(reader, *listed == count);
	return 0;
}

static int get_tally(struct weir_reader *reader, enum weir_view view, struct weir_census *census)
{
	size_t cells = weir_shape_cells(&census->shape);

	if (!expect(reader, cells <= reader->left / SHORTEST_CELL))
		return 0;
	struct weir_tally *tally = weir_ledger_append(&census->ledgers[view]);

	if (!tally)
		return weir_out_of_memory();
	WEIR_TRY(weir_tally_init(tally, &census->shape));
	tally->conservative = weir_get_number(reader, 1);
	tally->room = weir_get_number(reader, WEIR_MOST_ROOM);
	tally->total = weir_get_counts(reader, any_counts);
	for (size_t i = 0; i < cells; i++)
		tally->cells[i] = weir_get_counts(reader, tally->total);
	return get_candidates(reader, view, tally);
}

static void get_settings(struct weir_reader *reader, struct weir_census *census)
{
	size_t length = weir_get_number(reader, sizeof(census->name) - 1);
	const uint8_t *name = weir_get_bytes(reader, length);

	if (name)
		memcpy(census->name, name, length);
	census->mode = weir_get_number(reader, WEIR_MODE_OFFLINE);
	census->shape.width_bits = weir_get_number(reader, WEIR_MAX_WIDTH_BITS);
	census->shape.depth = weir_get_number(reader, WEIR_MAX_DEPTH);
	census->shape.seed = weir_get_u64(reader);
	census->tracked = weir_get_number(reader, 1U << WEIR_VIEW_TEXT);
	census->net_lengths[WEIR_IPV4] = weir_get_number(reader, 32);
	census->net_lengths[WEIR_IPV6] = weir_get_number(reader, 128);
	expect(reader, census->shape.width_bits && census->shape.depth);
}

static void get_totals(struct weir_reader *reader, struct weir_census *census)
{
	census->duration = weir_get_number(reader, UINT64_MAX);
	census->frames = weir_get_counts(reader, any_counts);
	size_t origins = weir_get_number(reader, WEIR_ORIGINS);

	for (size_t origin = 0; origin < origins; origin++)
		census->dropped[origin] = weir_get_number(reader, WEIR_MOST_COUNTED);
	census->not_ip = weir_get_number(reader, WEIR_MOST_COUNTED);
	census->malformed = weir_get_number(reader, WEIR_MOST_COUNTED);
	census->aggregates = weir_get_number(reader, WEIR_MOST_COUNTED);
	const uint8_t *ranks = weir_get_bytes(reader, WEIR_DISTINCT_REGISTERS);
	uint8_t highest = 0;

	for (size_t i = 0; ranks && i < WEIR_DISTINCT_REGISTERS; i++) {
		census->distinct.ranks[i] = ranks[i];
		highest = ranks[i] > highest ? ranks[i] : highest;
	}
	expect(reader, highest <= WEIR_DISTINCT_MAX_RANK);
}

static int get_census(struct weir_reader *reader, struct weir_census *census)
{
	get_settings(reader, census);
	get_totals(reader, census);
	for (enum weir_view view = 0; view <= WEIR_VIEW_TEXT; view++) {
		if (!(census->tracked >> view & 1))
			continue;
		census->ledgers[view].duration = weir_get_number(reader, UINT64_MAX);
		for (size_t count = weir_get_number(reader, reader->left); count && !reader->failed; count--)
			WEIR_TRY(get_tally(reader, view, census));
	}
	return 0;
}

int weir_get_snapshot(struct weir_reader *reader, struct weir_snapshot *snapshot)
{
	size_t count = weir_get_number(reader, reader->left / WEIR_DISTINCT_REGISTERS);

	for (; count && !reader->failed; count--) {
		struct weir_census *census = weir_snapshot_append(snapshot);

		if (!census)
			return weir_out_of_memory();
		WEIR_TRY(get_census(reader, census));
	}
	return 0;
}
