/* Seeded randomness, so that a failure repeats. */
#pragma once

#include "base/address.h"
#include "weir/hash.h"

static inline uint64_t random_next(uint64_t *state)
{
	return weir_mix(*state += WEIR_GOLDEN);
}

static inline uint64_t random_below(uint64_t *state, uint64_t limit)
{
	return random_next(state) % limit;
}

static inline double random_unit(uint64_t *state)
{
	return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* A rank from 0 to count - 1, with a chance of about 1 / (rank + 1)^skew. */
uint64_t random_zipf(uint64_t *state, uint64_t count, double skew);
struct weir_key random_address(uint64_t *state, const struct weir_prefix *prefix);
/* The address `index` places after `first`. */
struct weir_key address_after(const struct weir_key *first, uint64_t index);
/* Parses what a test spelled out, or aborts. */
struct weir_prefix prefix_named(const char *text);

static inline struct weir_key address_named(const char *text)
{
	return prefix_named(text).address;
}
