/* Remembers who uses the host, so that a limit on a service can serve them before a flood. */
#pragma once

#include "trip.h"

/* Sparing these writes keeps a busy source's line shared among the CPUs. 2^9 stamps are 9 s. */
#define WEIR_REGULAR_REFRESH_STAMPS (1U << 9)

/* With an onset, says whether the source was known before it. With none, learns the source. */
WEIR_OUTLINE int weir_consult_regulars(weir_env *env, uint64_t hash, uint64_t onset)
{
	if (!(WEIR_SETTINGS(env)->features & WEIR_REGULARS))
		return 0;
	struct weir_regular_set *set = WEIR_ENTRY(env, regulars, hash >> (64 - WEIR_REGULAR_SET_BITS));
	uint32_t fingerprint = (uint32_t)hash | 1, now = weir_stamp(weir_now(env));
	struct weir_regular *empty = NULL;

	if (!set)
		return 0;
	for (int way = 0; way < WEIR_REGULAR_WAYS; way++) {
		struct weir_regular *regular = &set->ways[way];

		if (regular->fingerprint == fingerprint) {
			if (now - regular->last_seen > WEIR_REGULAR_REFRESH_STAMPS)
				regular->last_seen = now;
			return weir_regular_predates(regular, onset);
		}
		if (!regular->fingerprint)
			empty = regular;
	}
	if (empty && !onset) {
		empty->first_seen = empty->last_seen = now;
		weir_order_stores();
		empty->fingerprint = fingerprint;
	}
	return 0;
}

/* By the docket's secret, which outlives a change of the sketch's seed. */
WEIR_INLINE bool weir_meet_source(const struct weir_trip *trip, const struct weir_packet *packet,
				  uint64_t onset)
{
	const struct weir_docket *docket =
		weir_uses(trip, WEIR_REGULARS) ? WEIR_ENTRY(trip->env, docket, 0) : NULL;

	return docket && weir_consult_regulars(trip->env, weir_hash(&docket->secret, &packet->source), onset);
}
