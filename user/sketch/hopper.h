/*
 * Feeds a counter in batches. Repeats of a short key first add up in a small cache, which costs a fraction of
 * counting each. The counter gets the same sums, so its matrix is the same.
 */
#pragma once

#include "sketch/counter.h"

#define WEIR_HOPPER_BATCH 128
#define WEIR_HOPPER_BITS 14
/* A key must have this many readable bytes, though it may be shorter. */
#define WEIR_HOPPER_READS 16

struct weir_short_key {
	_Alignas(32) uint64_t words[2]; /* Its bytes, then zeros. The last byte is its length. */
	struct weir_counts counts;
};

struct weir_occurrence {
	const void *bytes;
	size_t length;
	uint64_t size;
};

/* Zero it, and set the counter. */
struct weir_hopper {
	struct weir_short_key cache[1U << WEIR_HOPPER_BITS], evicted[WEIR_HOPPER_BATCH];
	struct weir_occurrence waiting[WEIR_HOPPER_BATCH];
	struct weir_entry entries[WEIR_HOPPER_BATCH];
	size_t waiting_count, entry_count;
	struct weir_counter *counter;
	size_t tried, missed;
	uint32_t idle_batches; /* Keys pass the cache by for a while when it hardly helps. */
};

/* Passes the cache by. */
WEIR_INLINE int weir_hopper_add(struct weir_hopper *hopper, const void *bytes, size_t length,
				struct weir_counts counts)
{
	int made = weir_counter_prepare(hopper->counter, bytes, length, counts,
					&hopper->entries[hopper->entry_count]);

	hopper->entry_count += made > 0;
	return made < 0 ? made : 0;
}

/* Adds one occurrence of a key that is not empty. */
WEIR_INLINE int weir_hopper_add_one(struct weir_hopper *hopper, const void *bytes, size_t length,
				    uint64_t size)
{
	if (length >= WEIR_HOPPER_READS || hopper->idle_batches)
		return weir_hopper_add(hopper, bytes, length, (struct weir_counts){1, size});
	hopper->waiting[hopper->waiting_count++] = (struct weir_occurrence){bytes, length, size};
	return 0;
}

/* Ends a batch: after at most WEIR_HOPPER_BATCH keys, and while their bytes last. */
int weir_hopper_commit(struct weir_hopper *hopper);
/* After the last batch. */
int weir_hopper_drain(struct weir_hopper *hopper);
