#include "sketch/table.h"

#include <sched.h>

#include "base/clocks.h"
#include "base/error.h"
#include "base/memory.h"

/* A writer holds a bucket for nanoseconds, unless a hypervisor takes its CPU away. */
#define SPINS 100
#define PATIENCE (2 * WEIR_SECOND)

int weir_wait_for_writer(struct weir_patience *patience)
{
	if (++patience->attempts % SPINS)
		return 0;
	if (!patience->deadline)
		patience->deadline = weir_monotonic_time() + PATIENCE;
	if (weir_monotonic_time() > patience->deadline)
		return weir_fail(EBUSY, "the counts stay locked; `weir reset` replaces them");
	sched_yield();
	return 0;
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

	for (struct weir_patience patience = {0};;) {
		uint32_t version = __atomic_load_n(&bucket->version, __ATOMIC_ACQUIRE);
		struct weir_roll roll;

		copy_words(&copy->bucket, bucket, sizeof(*bucket));
		copy_words(&roll, &table->rolls[home], sizeof(roll));
		copy_words(copy->slots, table->slots[home], sizeof(copy->slots));
		if (with_archive)
			copy_words(copy->archive, table->archives[home].ways, sizeof(copy->archive));
		if (version % 2 == 0 && version == WEIR_READ(bucket->version)) {
			for (int seat = 0; seat < WEIR_SLOTS; seat++)
				weir_bucket_book(&copy->bucket, &roll, seat, &copy->slots[seat]);
			return 0;
		}
		WEIR_TRY(weir_wait_for_writer(&patience));
	}
}

static size_t list_bucket(const struct weir_bucket_copy *copy, struct weir_candidate *candidates)
{
	size_t count = 0;

	for (uint64_t seat = 0; seat < WEIR_SLOTS; seat++) {
		const struct weir_slot *slot = &copy->slots[seat];
		uint64_t ballot = copy->bucket.ballots[1 + seat];
		/* A new holder has no base yet, nor has any among counters that are about to wrap. */
		bool based = (slot->base.packets | slot->base.bytes) >> 62 == 0;

		if (!ballot)
			continue;
		weir_candidate_set(&candidates[count], weir_slot_key(slot, weir_ballot_family(ballot)),
				   weir_slot_held(slot),
				   based ? weir_counts_sum(slot->base, weir_slot_held(slot))
					 : WEIR_UNBOUNDED);
		/* A base never repeats: the estimate has grown by the time that a key wins again. */
		candidates[count++].tenure = based ? slot->base.packets + 1 : 0;
	}
	for (size_t way = 0; way < WEIR_ARCHIVE_WAYS; way++) {
		const struct weir_archived *archived = &copy->archive[way];
		size_t same = 0;

		if (!archived->held.packets)
			continue;
		while (same < count && !weir_key_equal(&candidates[same].key, &archived->key))
			same++;
		if (same == count)
			weir_candidate_set(&candidates[count++], archived->key, (struct weir_counts){0},
					   WEIR_UNBOUNDED);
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
	static const struct weir_candidate absent;
	WEIR_CLEANUP(weir_tally_free) struct weir_tally first = {0};

	weir_tally_take_candidates(&first, tally);
	WEIR_TRY(weir_tally_read_candidates(tally, table));
	for (uint64_t home = 0; home < WEIR_BUCKETS; home++) {
		for (uint32_t i = tally->starts[home]; i < tally->starts[home + 1]; i++) {
			struct weir_candidate *after = &tally->candidates[i];
			const struct weir_candidate *before = weir_tally_find_in(&first, home, &after->key);

			before = before ? before : &absent;
			after->tenure = after->tenure == before->tenure ? after->tenure : 0;
			after->drift = after->tenure ? weir_counts_since(after->at_most, before->at_most)
						     : weir_counts_excess(after->at_least, before->at_least);
			after->at_least = before->at_least;
		}
	}
	return 0;
}
