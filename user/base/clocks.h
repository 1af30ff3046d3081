/* The host's clocks, in nanoseconds. */
#pragma once

#include "base/text.h"
#include "weir/compiler.h"

uint64_t weir_monotonic_time(void);
uint64_t weir_wall_time(void);
/* Sleeps until that weir_monotonic_time(). */
void weir_sleep_until(uint64_t time);
/* RFC 3339 in UTC, with milliseconds. */
struct weir_label weir_format_time(uint64_t wall_time);
