/* Passes packets at a rate, summed over all CPUs. */
#pragma once

#include "trip.h"

/* This only reads the deadline, so CPUs that drop a flood do not fight over its cache line. */
WEIR_INLINE bool weir_meter_admits(const struct weir_meter *meter, uint64_t now, uint64_t burst)
{
	return WEIR_READ(meter->deadline) <= now + burst;
}

WEIR_INLINE void weir_meter_charge(struct weir_meter *meter, uint64_t now, const struct weir_packet *packet)
{
	uint64_t deadline = WEIR_READ(meter->deadline);
	/* The packet path never charges for a guess, so an aggregate is one packet here. */
	uint64_t cost = weir_max(meter->packet_cost, packet->length * meter->byte_cost) >> WEIR_COST_SHIFT;

	if (deadline >= now || !__sync_bool_compare_and_swap(&meter->deadline, deadline, now + cost))
		__sync_fetch_and_add(&meter->deadline, cost);
}
