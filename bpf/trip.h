/* What the stages of the packet path hand to each other. Include kernel.h or host.h first. */
#pragma once

#include "weir/layout.h"
#include "weir/packet.h"

/* A set of the flags below. One word, so that it stays in one register. */
typedef uint64_t weir_verdict;

#define WEIR_DROP 1ULL
#define WEIR_FINAL 2ULL	  /* No automatic rule has a say. */
#define WEIR_METERED 4ULL /* It is within its limits, which are charged only if it passes in the end. */
#define WEIR_EXEMPT_IN(view) (WEIR_MARK_EXEMPT << (view))
#define WEIR_EXEMPT_FROM(view) ((WEIR_ALL_VIEWS >> (view)) * WEIR_EXEMPT_IN(view))
#define WEIR_MUTED_IN(view) (WEIR_MARK_MUTED << (view))

/* One packet's trip. A program compiled for known features never looks the others up. */
struct weir_trip {
	weir_env *env;
	uint64_t known, known_on;
	uint64_t now, typical_length;
	uint32_t cpu;
	struct weir_totals *totals;
};

WEIR_INLINE bool weir_uses(const struct weir_trip *trip, uint64_t features)
{
	uint64_t unknown = features & ~trip->known;

	return (features & trip->known_on) || (unknown && (WEIR_SETTINGS(trip->env)->features & unknown));
}

/* For a function that every program shares. */
WEIR_INLINE struct weir_trip weir_trip_of(weir_env *env)
{
	return (struct weir_trip){.env = env, .now = weir_now(env), .cpu = weir_cpu(env)};
}

WEIR_INLINE struct weir_key weir_view_key(weir_env *env, const struct weir_packet *packet,
					  enum weir_view view)
{
	const struct weir_key *mask = &WEIR_SETTINGS(env)->net_masks[packet->source.family & 1];

	switch (view) {
	case WEIR_VIEW_NET:
		return weir_key_masked(&packet->source, mask->high, mask->low);
	case WEIR_VIEW_SPORT:
		return weir_key_of_word(packet->sport);
	case WEIR_VIEW_DPORT:
		return weir_key_of_word(packet->dport);
	case WEIR_VIEW_DST:
		return packet->destination;
	default:
		return packet->source;
	}
}
