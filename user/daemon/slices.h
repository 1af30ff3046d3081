/* The sketch of one slice of history, and the bytes that it is kept and sent as. */
#pragma once

#include "base/codec.h"
#include "engine/plane.h"

/*
 * Writes what a view has counted since `opening`, unless that is nothing, and makes `opening` the reading
 * that opens the next slice. An empty one stands for the view's start. Without a writer, only `opening` is
 * read.
 */
int weir_slice_cut(struct weir_plane *plane, enum weir_view view, struct weir_snapshot *opening,
		   struct weir_writer *writer);
/* Makes `into` the sum of the two. */
int weir_slice_join(struct weir_writer *into, const struct weir_writer *other);
/* Writes a slice without counts, which says how long those after it span. */
void weir_slice_put_span(const struct weir_census *like, uint64_t duration, struct weir_writer *writer);
/* Appends a census for each of any number of slices. The bytes need not be trusted. */
int weir_slices_read(const struct weir_writer *bytes, struct weir_snapshot *snapshot);
