/* One sketch at one moment: its matrix, and what its candidate table knew. */
#pragma once

#include "sketch/shape.h"

#define WEIR_UNBOUNDED ((struct weir_counts){UINT64_MAX, UINT64_MAX})

/* The largest count. JSON's readers and most languages hold no more. */
#define WEIR_MOST_COUNTED ((uint64_t)INT64_MAX)
/* How many candidates a bucket of a tally may list. */
#define WEIR_LEAST_ROOM 32
#define WEIR_MOST_ROOM 1024
#define WEIR_LONGEST_TEXT 4096

static inline struct weir_counts weir_counts_lesser(struct weir_counts a, struct weir_counts b)
{
	return (struct weir_counts){weir_min(a.packets, b.packets), weir_min(a.bytes, b.bytes)};
}

static inline struct weir_counts weir_counts_greater(struct weir_counts a, struct weir_counts b)
{
	return (struct weir_counts){weir_max(a.packets, b.packets), weir_max(a.bytes, b.bytes)};
}

static inline struct weir_counts weir_counts_excess(struct weir_counts a, struct weir_counts b)
{
	return (struct weir_counts){weir_excess(a.packets, b.packets), weir_excess(a.bytes, b.bytes)};
}

struct weir_text {
	size_t length;
	char bytes[]; /* Any bytes, and a NUL after them. */
};

struct weir_candidate {
	struct weir_key key;
	struct weir_counts at_least;
	struct weir_counts at_most; /* WEIR_UNBOUNDED where only the matrix knows. */
	/* Equal in two readings, and not zero, if the key held its slot all the time between them. */
	uint64_t tenure;
	struct weir_text *text; /* In the text view, the key itself. */
	/* What arrived while the matrix was read: in at_most, and not in at_least. */
	struct weir_counts drift;
};

/* Field by field: gcc clears a struct of this size with a string instruction, which is slow to start. */
WEIR_INLINE void weir_candidate_set(struct weir_candidate *candidate, struct weir_key key,
				    struct weir_counts at_least, struct weir_counts at_most)
{
	candidate->key = key;
	candidate->at_least = at_least;
	candidate->at_most = at_most;
	candidate->tenure = 0;
	candidate->text = NULL;
	candidate->drift = (struct weir_counts){0};
}

struct weir_tally {
	struct weir_shape shape;
	uint32_t writer;   /* The CPU. It pairs the tallies of two readings. */
	bool conservative; /* Counted by Conservative Update: a row sums to less than the total. */
	bool borrows_texts;
	uint32_t room; /* See weir_tally_room(). */
	struct weir_counts total;
	uint64_t slack; /* Rounding has added at most this many packets to a cell. */
	struct weir_counts *cells;
	struct weir_candidate *candidates; /* By bucket: bucket n's start at starts[n]. */
	uint32_t starts[WEIR_BUCKETS + 1];
};

/* With a zeroed matrix and no candidates. */
int weir_tally_init(struct weir_tally *tally, const struct weir_shape *shape);
void weir_tally_free(struct weir_tally *tally);

static inline size_t weir_tally_candidate_count(const struct weir_tally *tally)
{
	return tally->starts[WEIR_BUCKETS];
}

/* Where a merge cuts a bucket off. */
static inline uint32_t weir_tally_room(const struct weir_tally *tally)
{
	return weir_max(tally->room, WEIR_LEAST_ROOM);
}

/* What a candidate almost surely has. Its upper bound vouches for a heavy key that got a slot late. */
static inline struct weir_counts weir_tally_evidence(const struct weir_tally *tally,
						     const struct weir_candidate *candidate)
{
	struct weir_counts error = {weir_shape_error(&tally->shape, tally->total.packets),
				    weir_shape_error(&tally->shape, tally->total.bytes)};

	if (candidate->at_most.packets == UINT64_MAX)
		return candidate->at_least;
	return weir_counts_greater(candidate->at_least, weir_counts_excess(candidate->at_most, error));
}

/* Drops the candidates, and makes space for `count`. */
int weir_tally_reserve(struct weir_tally *tally, size_t count);
/* Each in place of the tally's own. A copy borrows the texts. */
void weir_tally_take_candidates(struct weir_tally *tally, struct weir_tally *from);
int weir_tally_copy_candidates(struct weir_tally *tally, const struct weir_tally *original);

const struct weir_candidate *weir_tally_find_in(const struct weir_tally *tally, uint32_t home,
						const struct weir_key *key);

static inline const struct weir_candidate *weir_tally_find(const struct weir_tally *tally,
							   const struct weir_key *key, uint64_t hash)
{
	return weir_tally_find_in(tally, weir_bucket_of(hash), key);
}

WEIR_INLINE struct weir_counts weir_least_cell(const struct weir_counts *cells,
					       const struct weir_shape *shape, uint64_t hash)
{
	struct weir_columns columns = weir_shape_columns(shape, hash);
	struct weir_counts least = WEIR_UNBOUNDED;

	WEIR_UNROLL
	for (size_t row = 0; row < shape->depth; row++)
		least = weir_counts_lesser(least, cells[weir_shape_cell(shape, row, &columns)]);
	return least;
}

WEIR_INLINE struct weir_counts weir_tally_least_cell(const struct weir_tally *tally, uint64_t hash)
{
	return weir_shape_is_default(&tally->shape) ? weir_least_cell(tally->cells, &WEIR_DEFAULT_SHAPE, hash)
						    : weir_least_cell(tally->cells, &tally->shape, hash);
}

/* A candidate's bounds, narrowed by its cells. NULL stands for a key that is no candidate. */
WEIR_INLINE struct weir_candidate weir_tally_narrow(const struct weir_tally *tally,
						    const struct weir_candidate *candidate, uint64_t hash)
{
	struct weir_candidate bounds =
		candidate ? *candidate : (struct weir_candidate){.at_most = WEIR_UNBOUNDED};

	/* The slot may have seen packets that came after its cells were read. */
	bounds.at_most =
		weir_counts_greater(weir_counts_lesser(bounds.at_most, weir_tally_least_cell(tally, hash)),
				    weir_counts_sum(bounds.at_least, bounds.drift));
	return bounds;
}

/* The bounds of any key. `hash` is weir_hash() under the tally's seed. */
struct weir_candidate weir_tally_bounds(const struct weir_tally *tally, const struct weir_key *key,
					uint64_t hash);

/* Leaves what was counted since `earlier`, a reading of the same sketch. */
void weir_tally_subtract(struct weir_tally *tally, const struct weir_tally *earlier);
