/*
 * A packet adds to one word a row, which holds both its count and its length. That halves the matrix
 * that has to stay in the cache. Before a word overflows, it spills into a big cell of 64 bits each.
 * A cell's value is the sum of the two.
 */
#pragma once

#include "weir/key.h"

/* A word is full at 2^35 bytes or 2^27 packets, and no frame adds as much as that. */
#define WEIR_WORD_PACKETS_SHIFT 36
#define WEIR_WORD_FULL (1ULL << (WEIR_WORD_PACKETS_SHIFT - 1) | 1ULL << 63)

/* The kernel caps a per-CPU value at 32 KB, so the matrix lies in pieces, row after row. */
#define WEIR_PIECE_BITS 12
#define WEIR_PIECE_CELLS (1U << WEIR_PIECE_BITS)

struct weir_piece {
	uint64_t words[WEIR_PIECE_CELLS];
};

struct weir_big_piece {
	struct weir_counts cells[WEIR_PIECE_CELLS];
};

WEIR_INLINE uint64_t weir_word_of(struct weir_counts counts)
{
	return (counts.packets << WEIR_WORD_PACKETS_SHIFT) + counts.bytes;
}

WEIR_INLINE struct weir_counts weir_cell_value(uint64_t word, const struct weir_counts *big)
{
	return (struct weir_counts){big->packets + (word >> WEIR_WORD_PACKETS_SHIFT),
				    big->bytes + word % (1ULL << WEIR_WORD_PACKETS_SHIFT)};
}
