/* What the threads of `run` tell the one that serves the metrics. */
#pragma once

#include "policy/event.h"

/* The upper ends of the buckets of the time between two ticks, in milliseconds. */
#define WEIR_GAP_BOUNDS ((const uint64_t[]){50, 100, 250, 1000})
#define WEIR_GAP_BUCKETS 5

struct weir_vitals {
	_Atomic bool enforcing, reload_failed;
	_Atomic uint64_t cases, max_rules;
	_Atomic uint64_t events[WEIR_EVENT_KINDS];
	_Atomic uint64_t gaps[WEIR_GAP_BUCKETS], gap_sum;
	uint64_t last_tick; /* The main loop's own. */
	const _Atomic uint64_t *hook_results;
	const _Atomic bool *state_failing;
};

static inline void weir_vitals_tick(struct weir_vitals *vitals, uint64_t cases, uint64_t now)
{
	uint64_t gap = vitals->last_tick ? now - vitals->last_tick : 0;
	size_t bucket = 0;

	while (bucket + 1 < WEIR_GAP_BUCKETS && gap > WEIR_GAP_BOUNDS[bucket] * WEIR_MILLISECOND)
		bucket++;
	vitals->gaps[bucket]++;
	vitals->gap_sum += gap;
	vitals->cases = cases;
	vitals->last_tick = now;
}
