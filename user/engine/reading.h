/* From a plane to a snapshot, while packets keep coming. */
#pragma once

#include "engine/plane.h"

/* Rows are read one after another. An interval's total runs from the first at its opening to the last at its
 * close. */
enum weir_edge {
	WEIR_CLOSING,
	WEIR_OPENING,
};

/* Appends a census, with the ledgers of those `views` that the plane tracks. */
int weir_plane_read(struct weir_plane *plane, uint32_t views, enum weir_edge edge,
		    struct weir_snapshot *snapshot);
int weir_planes_read(struct weir_planes *planes, uint32_t views, enum weir_edge edge,
		     struct weir_snapshot *snapshot);
