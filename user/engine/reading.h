/* From a plane to a snapshot, while packets keep coming. */
#pragma once

#include "engine/plane.h"

/* Appends a census, with the ledgers of those `views` that the plane tracks. */
int weir_plane_read(struct weir_plane *plane, uint32_t views, struct weir_snapshot *snapshot);
int weir_planes_read(struct weir_planes *planes, uint32_t views, struct weir_snapshot *snapshot);
/* Fills an empty ledger with tallies that have no candidates. */
int weir_plane_read_matrices(struct weir_plane *plane, enum weir_view view, struct weir_ledger *ledger);
