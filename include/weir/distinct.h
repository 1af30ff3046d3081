/* A HyperLogLog of keys. */
#pragma once

#include "weir/hash.h"

/* The standard error is 1.04 / sqrt(8192) = 1.15%. */
#define WEIR_DISTINCT_BITS 13
#define WEIR_DISTINCT_REGISTERS (1U << WEIR_DISTINCT_BITS)
#define WEIR_DISTINCT_MAX_RANK 48

struct weir_distinct {
	uint8_t ranks[WEIR_DISTINCT_REGISTERS];
};

/* Unseeded, so that the registers of any two machines can be united. No verdict rests on them. */
WEIR_INLINE uint64_t weir_distinct_hash(const struct weir_key *key)
{
	uint64_t x = (key->high >> 32) * 0xbf58476d1ce4e5b9ULL + (uint32_t)key->high * 0x94d049bb133111ebULL +
		     (key->low >> 32) * 0xff51afd7ed558ccdULL + (uint32_t)key->low * 0xc4ceb9fe1a85ec53ULL +
		     key->family + 1;

	return (x ^ x >> 32) * WEIR_GOLDEN;
}

/* One more than the number of leading zeros. BPF has no instruction for that. */
WEIR_OUTLINE int weir_distinct_rank(uint64_t bits)
{
	uint64_t rank = 1;

	bits |= 1ULL << (64 - WEIR_DISTINCT_MAX_RANK);
	for (uint64_t step = 32; step; step /= 2) {
		uint64_t zeros = step & weir_mask_below(bits >> (64 - step), 1);

		rank += zeros;
		bits <<= zeros;
	}
	return (int)rank;
}

WEIR_INLINE void weir_distinct_add(struct weir_distinct *distinct, const struct weir_key *key)
{
	uint64_t hash = weir_distinct_hash(key);
	uint8_t *rank = &distinct->ranks[hash >> (64 - WEIR_DISTINCT_BITS)];
	uint64_t bits = hash << WEIR_DISTINCT_BITS;

	if (WEIR_UNLIKELY(bits <= UINT64_MAX >> *rank))
		*rank = (uint8_t)weir_distinct_rank(bits);
}
