/* A warden's part in a fleet, without I/O: it testifies to what it has seen, and convicts on the sums. */
#pragma once

#include "fleet/evidence.h"
#include "policy/warden.h"

/* A sum comes back within this many rounds, or not at all. */
#define WEIR_REMEMBERED_ROUNDS 8

/* Set the first three. Every clock that it is given is against the planes' time. */
struct weir_witness {
	struct weir_warden *warden;
	size_t most_claims; /* In one round, however small the fleet. */
	uint32_t nodes;
	struct weir_testimony given[WEIR_REMEMBERED_ROUNDS];
	uint64_t round, testified;  /* The last testimony, and when it was given. */
	struct weir_testimony roll; /* What some convicted keys had sent when that round began. */
	uint64_t roll_taken;
	struct weir_keymap spared; /* Networks, with the round in which a source of theirs was convicted. */
	uint64_t last_spared;
};

/* Call this after each of the warden's ticks. Returns the testimony when a round is about to end, or NULL. */
const struct weir_testimony *weir_witness_testify(struct weir_witness *witness,
						  const struct weir_clock *clock);
/* Convicts, renews, rations and releases, by the warden's own policy. */
void weir_witness_hear(struct weir_witness *witness, const struct weir_clock *clock,
		       const struct weir_sums *sums);
void weir_witness_free(struct weir_witness *witness);

/* The length that a key of this view has on this node, as evidence gives it. */
static inline uint8_t weir_witness_net_length(const struct weir_witness *witness, enum weir_view view,
					      const struct weir_key *key)
{
	return view == WEIR_VIEW_NET ? witness->warden->court.planes->items->settings.net_lengths[key->family]
				     : 0;
}

/* The order of the claims in a testimony. */
int weir_evidence_compare(const void *first, const void *second);
