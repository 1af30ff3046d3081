/* Adds a key to the matrix of a counter. */
#pragma once

#include "sketch/tally.h"

WEIR_INLINE struct weir_counts *weir_next_cell(const struct weir_tally *matrix, size_t row,
					       struct weir_columns *columns)
{
	return &matrix->cells[row << columns->width_bits | weir_columns_next(columns)];
}

/* Conservative Update. */
WEIR_OUTLINE uint64_t weir_raise_cells(const struct weir_tally *matrix, uint64_t hash,
				       struct weir_counts counts)
{
	struct weir_columns columns = weir_columns_of(hash, matrix->shape.width_bits);
	struct weir_counts *cells[WEIR_MAX_DEPTH], least = WEIR_UNBOUNDED;
	size_t depth = matrix->shape.depth;

	for (size_t row = 0; row < depth; row++) {
		cells[row] = weir_next_cell(matrix, row, &columns);
		least = weir_counts_lesser(least, *cells[row]);
	}
	weir_counts_add(&least, counts);
	for (size_t row = 0; row < depth; row++)
		*cells[row] = (struct weir_counts){weir_max(cells[row]->packets, least.packets),
						   weir_max(cells[row]->bytes, least.bytes)};
	return least.packets;
}

WEIR_INLINE uint64_t weir_add_to_rows(const struct weir_tally *matrix, uint32_t width_bits, size_t depth,
				      uint64_t hash, struct weir_counts counts)
{
	struct weir_columns columns = weir_columns_of(hash, width_bits);
	uint64_t least = UINT64_MAX;

	WEIR_UNROLL
	for (size_t row = 0; row < depth; row++) {
		struct weir_counts *cell = weir_next_cell(matrix, row, &columns);

		weir_counts_add(cell, counts);
		least = weir_min(least, cell->packets);
	}
	return least;
}

/* Returns the key's new estimate. */
WEIR_INLINE uint64_t weir_add_to_cells(const struct weir_tally *matrix, uint64_t hash,
				       struct weir_counts counts)
{
	const struct weir_shape *shape = &matrix->shape;

	if (matrix->conservative)
		return weir_raise_cells(matrix, hash, counts);
	if (weir_shape_is_default(shape))
		return weir_add_to_rows(matrix, WEIR_DEFAULT_WIDTH_BITS, WEIR_DEFAULT_DEPTH, hash, counts);
	return weir_add_to_rows(matrix, shape->width_bits, shape->depth, hash, counts);
}
