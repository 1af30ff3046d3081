/* A sketch's size and seed. Two matrices add up only if their shapes are equal. */
#pragma once

#include "weir/layout.h"

struct weir_shape {
	uint32_t width_bits, depth;
	uint64_t seed;
	/* The matrix was counted this many bits wider, and then halved by adding its halves. Never stored. */
	uint32_t folded_bits;
};

/* For counts off the wire, where nobody can aim at the hash, and results should repeat. */
#define WEIR_FIXED_SEED 0

static inline uint64_t weir_shape_width(const struct weir_shape *shape)
{
	return 1ULL << shape->width_bits;
}

static inline size_t weir_shape_cells(const struct weir_shape *shape)
{
	return (size_t)shape->depth << shape->width_bits;
}

static inline bool weir_shape_equal(const struct weir_shape *a, const struct weir_shape *b)
{
	return a->width_bits == b->width_bits && a->depth == b->depth && a->seed == b->seed &&
	       a->folded_bits == b->folded_bits;
}

/* Hot loops are compiled once more for this size. */
#define WEIR_DEFAULT_SHAPE ((const struct weir_shape){WEIR_DEFAULT_WIDTH_BITS, WEIR_DEFAULT_DEPTH})

static inline bool weir_shape_is_default(const struct weir_shape *shape)
{
	return shape->width_bits == WEIR_DEFAULT_WIDTH_BITS && shape->depth == WEIR_DEFAULT_DEPTH &&
	       !shape->folded_bits;
}

static inline struct weir_columns weir_shape_columns(const struct weir_shape *shape, uint64_t hash)
{
	return weir_columns_of(hash, shape->width_bits + shape->folded_bits);
}

/* The index of a key's cell. Call it for each row in turn. */
static inline size_t weir_shape_cell(const struct weir_shape *shape, size_t row, struct weir_columns *columns)
{
	return row << shape->width_bits | (weir_columns_next(columns) & (weir_shape_width(shape) - 1));
}

/* Epsilon times `total`, or a little more: 11/4 stands for e. */
static inline uint64_t weir_shape_error(const struct weir_shape *shape, uint64_t total)
{
	return (uint64_t)((unsigned __int128)total * 11 >> (shape->width_bits + 2));
}

/* Each refuses a size past the limits. A width is rounded up to a power of two. */
int weir_shape_set_width(struct weir_shape *shape, uint64_t width);
int weir_shape_set_depth(struct weir_shape *shape, uint64_t depth);
int weir_shape_set_epsilon(struct weir_shape *shape, double epsilon);
int weir_shape_set_delta(struct weir_shape *shape, double delta);

/* In bytes. */
uint64_t weir_available_memory(void);
/* Refuses `copies` matrices of this shape if they would take over a quarter of the free memory. */
int weir_shape_check_memory(const struct weir_shape *shape, uint64_t copies);
