/* Looks after the memory of who uses the host, which the packet path fills. */
#pragma once

#include "engine/plane.h"

/* Ages the next few sets. In calm times it also keeps a way of each free for newcomers. */
void weir_regulars_sweep(struct weir_plane *plane, uint32_t *cursor, bool calm);
/* Takes out whoever first came at or after `onset`: the flood's first sources. */
void weir_regulars_unlearn(struct weir_plane *plane, uint64_t onset);
