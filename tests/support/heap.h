/* One heap plane, for tests of rules and limits on a clock of their own. */
#pragma once

#include "engine/heap.h"
#include "policy/amend.h"

#define HEAP_START (1000 * WEIR_SECOND)

/* These abort on failure. */
void heap_open(struct weir_planes *planes, uint32_t cpus, const struct weir_wishes *wishes);
void heap_add_rules(struct weir_planes *planes, struct weir_book *additions, const struct weir_book *guards);
bool heap_drops(struct weir_planes *planes, const struct weir_packet *packet, uint32_t cpu);
