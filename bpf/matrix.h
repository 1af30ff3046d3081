/* A hash's cells in the matrix of a view. */
#pragma once

#include "trip.h"

#define WEIR_DEFAULT_PIECES ((WEIR_DEFAULT_DEPTH << WEIR_DEFAULT_WIDTH_BITS) / WEIR_PIECE_CELLS)

WEIR_INLINE uint64_t weir_add_to_default_rows(const struct weir_trip *trip, enum weir_view view,
					      uint64_t hash, uint64_t word)
{
	struct weir_piece *pieces[WEIR_DEFAULT_PIECES];
	uint64_t sums = 0;

	WEIR_UNROLL
	for (uint32_t i = 0; i < WEIR_DEFAULT_PIECES; i++) {
		pieces[i] = WEIR_VIEW_ENTRY(trip->env, cms, view, i);
		if (WEIR_UNLIKELY(!pieces[i]))
			return 0;
	}
	WEIR_OPAQUE(hash);
	struct weir_columns columns = weir_columns_of(hash, WEIR_DEFAULT_WIDTH_BITS);

	WEIR_UNROLL
	for (uint32_t row = 0; row < WEIR_DEFAULT_DEPTH; row++) {
		uint32_t first = row << WEIR_DEFAULT_WIDTH_BITS;
		uint64_t *cell = pieces[first / WEIR_PIECE_CELLS]->words + weir_columns_next(&columns);

		WEIR_OPAQUE(cell); /* Leaves the row's start to the instruction's offset. */
		sums |= cell[first % WEIR_PIECE_CELLS] += word;
	}
	return sums;
}

WEIR_INLINE uint64_t weir_add_to_rows(const struct weir_trip *trip, enum weir_view view, uint64_t hash,
				      uint64_t word)
{
	const struct weir_settings *settings = WEIR_SETTINGS(trip->env);
	struct weir_columns columns = weir_columns_of(hash, settings->width_bits);
	struct weir_piece *piece;
	uint64_t row = 0, sums = 0;
	uint32_t cell;

next_row:
	cell = row++ << settings->width_bits | weir_columns_next(&columns);
	piece = WEIR_VIEW_ENTRY(trip->env, cms, view, cell / WEIR_PIECE_CELLS);
	if (WEIR_LIKELY(piece))
		sums |= piece->words[cell % WEIR_PIECE_CELLS] += word;
	WEIR_GOTO_IF_BELOW(row, settings->depth, next_row);
	return sums;
}

/* Returns other than zero if a word is full now, and weir_read_cells() must spill it. */
WEIR_INLINE uint64_t weir_add_to_cells(const struct weir_trip *trip, enum weir_view view, uint64_t hash,
				       struct weir_counts counts)
{
	if (trip->known_on & WEIR_DEFAULT_SIZE)
		return weir_add_to_default_rows(trip, view, hash, weir_word_of(counts)) & WEIR_WORD_FULL;
	return weir_add_to_rows(trip, view, hash, weir_word_of(counts)) & WEIR_WORD_FULL;
}

struct weir_cell {
	uint64_t *word;
	struct weir_counts *big;
};

/* The verifier must see that no code reaches the maps of a view that is not tracked. */
WEIR_INLINE bool weir_find_cell(weir_env *env, enum weir_view view, enum weir_view wanted, uint32_t index,
				struct weir_cell *cell)
{
	const struct weir_settings *settings = WEIR_SETTINGS(env);

	if (view != wanted || !(settings->features >> view & 1))
		return false;
	struct weir_piece *piece = WEIR_VIEW_ENTRY(env, cms, view, index / WEIR_PIECE_CELLS);
	struct weir_big_piece *big =
		WEIR_VIEW_ENTRY(env, big, view, weir_cpu(env) * settings->pieces + index / WEIR_PIECE_CELLS);

	if (!piece || !big)
		return false;
	*cell = (struct weir_cell){&piece->words[index % WEIR_PIECE_CELLS],
				   &big->cells[index % WEIR_PIECE_CELLS]};
	return true;
}

WEIR_INLINE void weir_read_cell(weir_env *env, enum weir_view view, uint32_t index, struct weir_counts *least)
{
	struct weir_cell cell;

	if (!weir_find_cell(env, WEIR_VIEW_SRC, view, index, &cell) &&
	    !weir_find_cell(env, WEIR_VIEW_NET, view, index, &cell) &&
	    !weir_find_cell(env, WEIR_VIEW_SPORT, view, index, &cell) &&
	    !weir_find_cell(env, WEIR_VIEW_DPORT, view, index, &cell) &&
	    !weir_find_cell(env, WEIR_VIEW_DST, view, index, &cell))
		return;
	struct weir_counts value = weir_cell_value(*cell.word, cell.big);

	least->packets = weir_lesser(value.packets, least->packets);
	least->bytes = weir_lesser(value.bytes, least->bytes);
	if (WEIR_UNLIKELY(*cell.word & WEIR_WORD_FULL)) {
		/* The word is full all the while that the big cell changes, which tells readers to wait. */
		weir_order_stores();
		*cell.big = value;
		weir_order_stores();
		*cell.word = 0;
	}
}

/* Lowers `least` to the hash's cells, and spills the words that are full. */
WEIR_INLINE void weir_read_cells(weir_env *env, enum weir_view view, uint64_t hash, struct weir_counts *least)
{
	const struct weir_settings *settings = WEIR_SETTINGS(env);
	struct weir_columns columns = weir_columns_of(hash, settings->width_bits);
	uint64_t row = 0;

next_row:
	weir_read_cell(env, view, row++ << settings->width_bits | weir_columns_next(&columns), least);
	WEIR_GOTO_IF_BELOW(row, settings->depth, next_row);
}
