#include "sketch/tally.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

int weir_tally_init(struct weir_tally *tally, const struct weir_shape *shape)
{
	*tally = (struct weir_tally){.shape = *shape};
	tally->cells = calloc(weir_shape_cells(shape), sizeof(*tally->cells));
	return tally->cells ? 0 : weir_out_of_memory();
}

static void free_candidates(struct weir_tally *tally)
{
	/* All of them have a text, or none has. */
	for (size_t i = 0; tally->candidates && !tally->borrows_texts &&
			   i < weir_tally_candidate_count(tally) && tally->candidates->text;
	     i++)
		free(tally->candidates[i].text);
	free(tally->candidates);
}

void weir_tally_free(struct weir_tally *tally)
{
	free(tally->cells);
	free_candidates(tally);
	*tally = (struct weir_tally){0};
}

int weir_tally_reserve(struct weir_tally *tally, size_t count)
{
	free_candidates(tally);
	memset(tally->starts, 0, sizeof(tally->starts));
	tally->candidates = reallocarray(NULL, count + 1, sizeof(*tally->candidates));
	return tally->candidates ? 0 : weir_out_of_memory();
}

void weir_tally_take_candidates(struct weir_tally *tally, struct weir_tally *from)
{
	free_candidates(tally);
	tally->candidates = from->candidates;
	tally->borrows_texts = from->borrows_texts;
	tally->room = from->room;
	memcpy(tally->starts, from->starts, sizeof(tally->starts));
	from->candidates = NULL;
}

int weir_tally_copy_candidates(struct weir_tally *tally, const struct weir_tally *original)
{
	size_t count = weir_tally_candidate_count(original);

	WEIR_TRY(weir_tally_reserve(tally, count));
	if (count)
		memcpy(tally->candidates, original->candidates, count * sizeof(*tally->candidates));
	memcpy(tally->starts, original->starts, sizeof(tally->starts));
	tally->borrows_texts = true;
	return 0;
}

const struct weir_candidate *weir_tally_find_in(const struct weir_tally *tally, uint32_t home,
						const struct weir_key *key)
{
	for (uint32_t i = tally->starts[home]; i < tally->starts[home + 1]; i++)
		if (weir_key_equal(&tally->candidates[i].key, key))
			return &tally->candidates[i];
	return NULL;
}

struct weir_candidate weir_tally_bounds(const struct weir_tally *tally, const struct weir_key *key,
					uint64_t hash)
{
	struct weir_candidate bounds = weir_tally_narrow(tally, weir_tally_find(tally, key, hash), hash);

	bounds.key = *key;
	return bounds;
}

static void subtract_candidate(struct weir_candidate *later, const struct weir_candidate *earlier)
{
	if (later->tenure && later->tenure == earlier->tenure) {
		later->at_most =
			weir_counts_sum(weir_counts_since(later->at_most, earlier->at_most), earlier->drift);
		weir_counts_add(&later->drift, earlier->drift);
		later->at_least = weir_counts_excess(later->at_most, later->drift);
		return;
	}
	later->at_least =
		weir_counts_excess(later->at_least, weir_counts_sum(earlier->at_least, earlier->drift));
	if (later->at_most.packets != UINT64_MAX)
		later->at_most = weir_counts_excess(later->at_most, earlier->at_least);
}

void weir_tally_subtract(struct weir_tally *tally, const struct weir_tally *earlier)
{
	for (size_t i = 0; i < weir_shape_cells(&tally->shape); i++)
		tally->cells[i] = weir_counts_since(tally->cells[i], earlier->cells[i]);
	tally->total = weir_counts_since(tally->total, earlier->total);
	for (uint64_t home = 0; home < WEIR_BUCKETS; home++) {
		for (uint32_t i = tally->starts[home]; i < tally->starts[home + 1]; i++) {
			struct weir_candidate *later = &tally->candidates[i];
			const struct weir_candidate *before = weir_tally_find_in(earlier, home, &later->key);

			if (before)
				subtract_candidate(later, before);
			later->tenure = 0;
		}
	}
}
