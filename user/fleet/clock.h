/* Nodes share no clock, so they all go by Redis's. A round trip bounds it from both sides. */
#pragma once

#include <stdbool.h>

#include "weir/compiler.h"

/* Redis's time was at least `earliest` and at most `latest` when the local time was `taken`. */
struct weir_clock {
	uint64_t taken, earliest, latest;
	uint64_t stepped; /* The local time when Redis's clock was last seen to jump. */
};

/* NTP slews each of the two clocks by at most 500 parts in a million. */
static inline uint64_t weir_clock_drift(const struct weir_clock *clock, uint64_t local)
{
	return (weir_excess(local, clock->taken) + weir_excess(clock->taken, local)) / 1000;
}

static inline uint64_t weir_clock_earliest(const struct weir_clock *clock, uint64_t local)
{
	return clock->earliest + (local - clock->taken) - weir_clock_drift(clock, local);
}

static inline uint64_t weir_clock_latest(const struct weir_clock *clock, uint64_t local)
{
	return clock->latest + (local - clock->taken) + weir_clock_drift(clock, local);
}

/* A local time at which Redis's had surely reached `time`. */
static inline uint64_t weir_clock_local(const struct weir_clock *clock, uint64_t time)
{
	uint64_t local = clock->taken + (time - clock->earliest);

	/* A time from before the local clock began. */
	if ((int64_t)local < 0)
		return 0;
	return local + 2 * weir_clock_drift(clock, local);
}

/* Redis read its clock, to the microsecond, between the local times `sent` and `received`. */
static inline void weir_clock_observe(struct weir_clock *clock, uint64_t sent, uint64_t time,
				      uint64_t received)
{
	uint64_t earliest = weir_clock_earliest(clock, received), latest = weir_clock_latest(clock, received);
	struct weir_clock seen = {received, time, time + 1000 + (received - sent) * 1001 / 1000,
				  clock->stepped};

	if (clock->taken && (seen.earliest > latest || seen.latest < earliest)) {
		seen.stepped = received;
	} else if (clock->taken) {
		seen.earliest = weir_max(seen.earliest, earliest);
		seen.latest = weir_min(seen.latest, latest);
	}
	*clock = seen;
}
