#include "sketch/tally.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/units.h"
#include "sketch/text_key.h"

/* A writer holds a bucket for nanoseconds, unless a hypervisor takes its CPU away. */
#define SPINS 100
#define PATIENCE (2 * WEIR_SECOND)

int weir_tally_init(struct weir_tally *tally, const struct weir_shape *shape)
{
	*tally = (struct weir_tally){.shape = *shape};
	tally->cells = calloc(weir_shape_cells(shape), sizeof(*tally->cells));
	return tally->cells ? 0 : weir_out_of_memory();
}

static void free_candidates(struct weir_tally *tally)
{
	for (size_t i = 0;
	     tally->candidates && !tally->borrows_texts && i < weir_tally_candidate_count(tally); i++)
		if (tally->candidates[i].text)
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

int weir_tally_list(struct weir_tally *tally, const struct weir_candidate *candidate)
{
	struct weir_candidate *copy = &tally->candidates[tally->starts[WEIR_BUCKETS]++];

	*copy = *candidate;
	if (!candidate->text)
		return 0;
	copy->text = weir_text_new(candidate->text->bytes, candidate->text->length);
	return copy->text ? 0 : weir_out_of_memory();
}

/* Word by word, since memcpy() may read half of a counter that is being written. */
static void copy_words(void *to, const void *from, size_t size)
{
	typedef uint64_t __attribute__((may_alias)) word;

	for (size_t i = 0; i < size / sizeof(word); i++)
		((word *)to)[i] = ((const volatile word *)from)[i];
	__atomic_thread_fence(__ATOMIC_ACQUIRE);
}

int weir_bucket_copy(const struct weir_candidates *table, uint32_t home, bool with_archive,
		     struct weir_bucket_copy *copy)
{
	const struct weir_bucket *bucket = &table->buckets[home];
	uint64_t deadline = 0;

	for (uint64_t attempt = 1;; attempt++) {
		uint32_t version = __atomic_load_n(&bucket->version, __ATOMIC_ACQUIRE);

		copy_words(&copy->bucket, bucket, sizeof(*bucket));
		copy_words(copy->slots, &table->slots[weir_slot_index(home, 0)], sizeof(copy->slots));
		if (with_archive)
			copy_words(copy->archive, table->archive[home], sizeof(copy->archive));
		if (version % 2 == 0 && version == WEIR_READ(bucket->version))
			return 0;
		if (attempt % SPINS)
			continue;
		if (!deadline)
			deadline = weir_monotonic_time() + PATIENCE;
		if (weir_monotonic_time() > deadline)
			return weir_fail(EBUSY, "a candidate table stays locked; `weir reset` replaces it");
		sched_yield();
	}
}

static size_t list_bucket(const struct weir_bucket_copy *copy, struct weir_candidate *candidates)
{
	size_t count = 0;

	for (uint64_t seat = 0; seat < WEIR_SLOTS; seat++) {
		const struct weir_slot *slot = &copy->slots[seat];
		uint64_t tag = weir_tag_at(copy->bucket.tags, seat);
		/* The packet path finds no least cell among counters that are about to wrap. */
		bool based = (slot->base.packets | slot->base.bytes) >> 62 == 0;

		/* A key's estimate has grown by the time that it wins a slot again, so a base never repeats.
		 */
		if (tag)
			candidates[count++] = (struct weir_candidate){
				.key = weir_slot_key(slot, tag),
				.at_least = weir_slot_held(slot),
				.at_most = based ? weir_counts_sum(slot->base, weir_slot_held(slot))
						 : WEIR_UNBOUNDED,
				.tenure = based ? slot->base.packets + 1 : 0,
			};
	}
	for (size_t way = 0; way < WEIR_ARCHIVE_WAYS; way++) {
		const struct weir_archived *archived = &copy->archive[way];
		size_t same = 0;

		if (!archived->held.packets)
			continue;
		while (same < count && !weir_key_equal(&candidates[same].key, &archived->key))
			same++;
		if (same == count)
			candidates[count++] =
				(struct weir_candidate){.key = archived->key, .at_most = WEIR_UNBOUNDED};
		weir_counts_add(&candidates[same].at_least, archived->held);
	}
	return count;
}

int weir_tally_read_candidates(struct weir_tally *tally, const struct weir_candidates *table)
{
	WEIR_TRY(weir_tally_reserve(tally, (size_t)WEIR_BUCKETS * (WEIR_SLOTS + WEIR_ARCHIVE_WAYS)));
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		struct weir_bucket_copy copy;

		WEIR_TRY(weir_bucket_copy(table, home, true, &copy));
		tally->starts[home + 1] =
			tally->starts[home] + list_bucket(&copy, tally->candidates + tally->starts[home]);
	}
	return 0;
}

int weir_tally_reread_candidates(struct weir_tally *tally, const struct weir_candidates *table)
{
	WEIR_CLEANUP(weir_tally_free) struct weir_tally first = *tally;

	first.cells = NULL;
	tally->candidates = NULL;
	WEIR_TRY(weir_tally_read_candidates(tally, table));
	for (uint64_t home = 0; home < WEIR_BUCKETS; home++) {
		for (uint32_t i = tally->starts[home]; i < tally->starts[home + 1]; i++) {
			struct weir_candidate *after = &tally->candidates[i], before = {0};
			const struct weir_candidate *found = weir_tally_find_in(&first, home, &after->key);

			before = found ? *found : before;
			after->tenure = after->tenure == before.tenure ? after->tenure : 0;
			after->drift = after->tenure ? weir_counts_since(after->at_most, before.at_most)
						     : weir_counts_excess(after->at_least, before.at_least);
			after->at_least = before.at_least;
		}
	}
	return 0;
}

struct weir_counts weir_tally_row_sum(const struct weir_tally *tally, uint32_t row)
{
	const struct weir_counts *cells = tally->cells + ((size_t)row << tally->shape.width_bits);
	struct weir_counts sum = {0};

	for (size_t column = 0; column < weir_shape_width(&tally->shape); column++)
		weir_counts_add(&sum, cells[column]);
	return sum;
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
