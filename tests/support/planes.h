/* Planes for tests. A kernel plane sits on the loopback of the test's own namespace, and is only test-run. */
#pragma once

#include "engine/heap.h"
#include "policy/selector.h"

/* Each fails the test if it cannot do its job. */
void plane_in_kernel(struct weir_plane *plane, const struct weir_wishes *wishes);
void plane_on_heap(struct weir_plane *plane, uint32_t cpus, const struct weir_wishes *wishes);

/* Loads the program for a kernel plane's present state, and attaches it nowhere. */
void plane_load(struct weir_plane *plane);
/* Runs a frame through a plane of either kind. Returns true if it is dropped. */
bool plane_drops(struct weir_plane *plane, const uint8_t *bytes, uint32_t length);

/* Of the src view, on all CPUs. */
size_t spilled_cells(struct weir_plane *plane);

/* Compiles rules into the plane. Each is {"block" or "allow", then a value or NULL for each field}. */
void plane_set_rules(struct weir_plane *plane, const char *const rules[][1 + WEIR_FIELDS], size_t count);
