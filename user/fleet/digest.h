/* One view of a node, small enough to send each second. Every bound in it is still a bound. */
#pragma once

#include "base/codec.h"
#include "base/memory.h"
#include "sketch/snapshot.h"

#define WEIR_DIGEST_PARTS 32
#define WEIR_DIGEST_CELLS (1U << 15)
#define WEIR_DIGEST_CANDIDATES 1024
#define WEIR_LARGEST_DIGEST (1 << 20)

/* One interface: the sum of its CPUs. */
struct weir_digest_part {
	struct weir_shape shape;
	struct weir_counts total;
	struct weir_counts *cells;
	struct {
		struct weir_candidate *items;
		size_t count;
	} heaviest; /* In that order. */
};

struct weir_digest {
	uint64_t duration;
	uint32_t net_lengths[WEIR_FAMILIES];
	WEIR_VECTOR(struct weir_digest_part) parts;
};

/* Adds an interface, unless it is one too many, or its networks have other lengths. */
int weir_digest_add(struct weir_digest *digest, const struct weir_census *census, enum weir_view view,
		    const struct weir_ledger *ledger);
void weir_digest_free(struct weir_digest *digest);

/*
 * Seals it in at most `budget` bytes. Where it must, it rounds the cells up, lists fewer keys, and halves
 * the width. `coarseness` remembers how far it went, so that the next second takes few tries.
 */
int weir_digest_seal(const struct weir_digest *digest, size_t budget, uint32_t *coarseness,
		     struct weir_writer *sealed);
/* Takes any bytes. Sets the census's net lengths, and adds to its ledger at most about `most_cells`. */
int weir_digest_open(const char *name, struct weir_reader sealed, size_t most_cells, enum weir_view view,
		     struct weir_census *census);
/* The same, of what is inside the seal. */
int weir_get_digest(struct weir_reader *reader, size_t most_cells, enum weir_view view,
		    struct weir_census *census);

/* Halves the width, if it can be, until there are at most this many cells. */
struct weir_shape weir_shape_folded(struct weir_shape shape, size_t most_cells);

/* Where a cell goes when its matrix is folded. */
static inline size_t weir_folded_cell(const struct weir_shape *wide, const struct weir_shape *narrow,
				      size_t cell)
{
	return cell >> wide->width_bits << narrow->width_bits | (cell & (weir_shape_width(narrow) - 1));
}

/* Adds the cells of a matrix to those of a fold of it. */
void weir_cells_fold(const struct weir_shape *wide, const struct weir_counts *cells,
		     const struct weir_shape *narrow, struct weir_counts *sums);
