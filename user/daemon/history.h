/*
 * What planes have counted of late, in fixed memory. Time is cut into slices, each with a sketch of every
 * view, and neighbours are joined as they age. A key's bounds over a window are the sums of its slices'.
 */
#pragma once

#include "base/codec.h"
#include "engine/plane.h"

#define WEIR_MOST_SLICES 96
/* Over this the slices get fewer, but not fewer than the next. */
#define WEIR_HISTORY_BYTES ((size_t)16 << 20)
#define WEIR_FEWEST_SLICES 16

/* One view of one plane. It ends when its counts start again from zero. */
struct weir_series {
	uint64_t identity;
	enum weir_view view;
	struct weir_snapshot opening; /* One census: the reading that opens the coming slice. */
	uint64_t since;
	uint64_t frames; /* Of the plane, at the last sample. */
	bool settled;	 /* No frame came between the last two samples, so none was in flight. */
	bool seen;
};

/* A series' share of a slice. It has none of a slice without packets. */
struct weir_part {
	uint64_t identity;
	struct weir_writer bytes;
};

struct weir_slice {
	uint64_t start, end;
	WEIR_VECTOR(struct weir_part) parts;
};

/* Zero it, and set `reach`. Times are on the planes' clock. */
struct weir_history {
	uint64_t reach;
	WEIR_VECTOR(struct weir_series) series;
	WEIR_VECTOR(struct weir_slice) slices; /* The oldest first. */
	uint64_t sampled;		       /* When the last sample began. */
};

/* Ends a slice. A series that is not in these planes is forgotten. After a failure all of them are. */
int weir_history_sample(struct weir_history *history, struct weir_planes *planes);
/* Writes the slices that cover `duration` before the last sample, or as much of that as there is. */
void weir_history_write(const struct weir_history *history, enum weir_view view, uint64_t duration,
			struct weir_writer *writer);
size_t weir_history_size(const struct weir_history *history);
/* Leaves it empty, with its reach. */
void weir_history_free(struct weir_history *history);
