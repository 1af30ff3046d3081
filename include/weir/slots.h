/* The exact counts of the keys that hold a seat in a bucket, and of those that lost theirs. */
#pragma once

#include "weir/hash.h"

#define WEIR_BUCKET_BITS 9
#define WEIR_BUCKETS (1U << WEIR_BUCKET_BITS)
#define WEIR_SLOTS 4
#define WEIR_ARCHIVE_WAYS 4
/* Strays are not worth the archive's cache lines. */
#define WEIR_ARCHIVE_MIN_PACKETS 4
#define WEIR_ARCHIVE_MIN_BYTES 4096
/* The claim of the archive's last way halves every 2^6 epochs, so that recent keys find room too. */
#define WEIR_ARCHIVE_AGE_SHIFT 6

/* Only evidence may convict. The rest is allowed, dropped already, or estimated. */
enum weir_standing {
	WEIR_EVIDENCE,
	WEIR_EXEMPT,
	WEIR_STANDINGS,
};

struct weir_slot {
	uint64_t high, low; /* The bucket knows the key's family. */
	struct weir_counts held[WEIR_STANDINGS];
	struct weir_counts base; /* At least what the key had before it got the seat. */
};

struct weir_archived {
	struct weir_key key;
	struct weir_counts held;
};

struct weir_archive {
	struct weir_archived ways[WEIR_ARCHIVE_WAYS];
	uint64_t epoch; /* When the last way was written. */
};

_Static_assert(sizeof(struct weir_slot) == 64, "one cache line");

WEIR_INLINE uint64_t weir_bucket_of(uint64_t hash)
{
	return hash >> (64 - WEIR_BUCKET_BITS);
}

WEIR_INLINE struct weir_key weir_slot_key(const struct weir_slot *slot, uint64_t family)
{
	return (struct weir_key){slot->high, slot->low, family};
}

WEIR_INLINE struct weir_counts weir_slot_held(const struct weir_slot *slot)
{
	return weir_counts_sum(weir_counts_at(&slot->held[WEIR_EVIDENCE]),
			       weir_counts_at(&slot->held[WEIR_EXEMPT]));
}

/* With the typical length added to each packet, a share of packets weighs as much as one of bytes. */
WEIR_INLINE uint64_t weir_votes_of(const struct weir_counts *counts, uint64_t typical_length)
{
	return counts->packets * typical_length + counts->bytes;
}

WEIR_INLINE bool weir_archive_wants(struct weir_counts held)
{
	return held.packets >= WEIR_ARCHIVE_MIN_PACKETS || held.bytes >= WEIR_ARCHIVE_MIN_BYTES;
}

/* Keeps what a key held when it loses its seat, in place of a smaller entry. */
WEIR_INLINE void weir_archive_keep(struct weir_archive *archive, const struct weir_archived *leaver,
				   uint64_t typical_length, uint64_t epoch)
{
	struct weir_archived *ways = archive->ways;

	/* From the table, a way is too far for an instruction's offset, and would cost a register each. */
	WEIR_OPAQUE(ways);
	struct weir_archived *smallest = ways, *recent = &ways[WEIR_ARCHIVE_WAYS - 1];
	uint64_t claim = weir_votes_of(&leaver->held, typical_length);

	for (int way = 0; way < WEIR_ARCHIVE_WAYS; way++) {
		if (weir_key_equal(&ways[way].key, &leaver->key)) {
			weir_counts_add(&ways[way].held, weir_counts_at(&leaver->held));
			if (&ways[way] == recent)
				archive->epoch = epoch;
			return;
		}
	}
	for (int way = 1; way < WEIR_ARCHIVE_WAYS - 1; way++)
		if (weir_votes_of(&ways[way].held, typical_length) <
		    weir_votes_of(&smallest->held, typical_length))
			smallest = &ways[way];

	uint64_t halvings = weir_min((epoch - archive->epoch) >> WEIR_ARCHIVE_AGE_SHIFT, 63);

	if (claim > weir_votes_of(&smallest->held, typical_length)) {
		*smallest = *leaver;
	} else if (claim > weir_votes_of(&recent->held, typical_length) >> halvings) {
		*recent = *leaver;
		archive->epoch = epoch;
	}
}
