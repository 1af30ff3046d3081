/* From a plane to a snapshot, while packets keep coming. */
#pragma once

#include "engine/plane.h"

/*
 * The slots' window must lie inside the matrices', or a lower bound could pass its upper one. So the
 * reading that opens an interval takes the matrices first, and any other takes them last.
 */
enum weir_edge {
	WEIR_CLOSING,
	WEIR_OPENING,
};

/* Appends a census, with the ledgers of those `views` that the plane tracks. */
int weir_plane_read(struct weir_plane *plane, uint32_t views, enum weir_edge edge,
		    struct weir_snapshot *snapshot);
int weir_planes_read(struct weir_planes *planes, uint32_t views, enum weir_edge edge,
		     struct weir_snapshot *snapshot);
