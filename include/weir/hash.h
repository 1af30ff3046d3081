/* The seeded hash, and the cells of the sketch that it picks. Snapshots depend on every bit of it. */
#pragma once

#include "weir/key.h"

#define WEIR_GOLDEN 0x9e3779b97f4a7c15ULL

struct weir_secret {
	uint64_t factors[4];
	uint64_t offsets[WEIR_FAMILIES];
};

/* SplitMix64's finalizer. A single round leaves structured IPv6 keys outside the error bound. */
WEIR_INLINE uint64_t weir_mix(uint64_t x)
{
	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9ULL;
	x = (x ^ x >> 27) * 0x94d049bb133111ebULL;
	return x ^ x >> 31;
}

WEIR_INLINE struct weir_secret weir_secret_of(uint64_t seed)
{
	struct weir_secret secret;

	for (uint64_t i = 0; i < 4; i++)
		secret.factors[i] = weir_mix(seed + (i + 1) * WEIR_GOLDEN) | 1;
	for (uint64_t i = 0; i < WEIR_FAMILIES; i++)
		secret.offsets[i] = weir_mix(seed + (i + 5) * WEIR_GOLDEN);
	return secret;
}

/* Multiply-add over the key's 32-bit words. Its top bits alone are a universal hash. */
WEIR_INLINE uint64_t weir_fold(const struct weir_secret *secret, const struct weir_key *key)
{
	return secret->offsets[key->family & 1] + secret->factors[0] * (key->high >> 32) +
	       secret->factors[1] * (uint32_t)key->high + secret->factors[2] * (key->low >> 32) +
	       secret->factors[3] * (uint32_t)key->low;
}

WEIR_INLINE uint64_t weir_hash(const struct weir_secret *secret, const struct weir_key *key)
{
	return weir_mix(weir_fold(secret, key));
}

/* Cuts a hash into one column a row, and hashes again where the bits run out. */
struct weir_columns {
	uint64_t hash;
	uint32_t width_bits, used_bits;
};

WEIR_INLINE struct weir_columns weir_columns_of(uint64_t hash, uint32_t width_bits)
{
	return (struct weir_columns){.hash = hash, .width_bits = width_bits};
}

WEIR_INLINE uint32_t weir_columns_next(struct weir_columns *columns)
{
	if (columns->used_bits + columns->width_bits > 64) {
		columns->hash = weir_mix(columns->hash + WEIR_GOLDEN);
		columns->used_bits = 0;
	}
	uint32_t column = (uint32_t)(columns->hash >> columns->used_bits) & ((1U << columns->width_bits) - 1);

	columns->used_bits += columns->width_bits;
	return column;
}
