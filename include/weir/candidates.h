/*
 * A sketch cannot list its keys, so each writer also keeps a table of the likely heavy ones.
 *
 * The keys of a bucket vote. A key that holds a slot votes for itself and is counted exactly. Any
 * other votes against the weakest holder, and takes its slot once that is outvoted 16 to 1. What a
 * key's slot and its archive entry hold is a lower bound of its count, and it only ever grows by
 * that key's own packets.
 */
#pragma once

#include "weir/hash.h"

#define WEIR_BUCKET_BITS 9
#define WEIR_BUCKETS (1U << WEIR_BUCKET_BITS)
#define WEIR_SLOTS 4
#define WEIR_ARCHIVE_WAYS 4
#define WEIR_OUTVOTE_FACTOR 16
/*
 * That factor guards steady holders against a flood's strays, but would also keep out one key that is
 * far heavier than they are. So a settled bucket samples its opponents, and one that comes twice in
 * a row, as no stray does, needs only this factor.
 */
#define WEIR_CHALLENGE_FACTOR 2
/* Votes halve each epoch of 2^27 ns, or 134 ms. */
#define WEIR_EPOCH_SHIFT 27
/*
 * Convicted keys are muted, so that they cannot crowd out those that are not convicted yet. The two
 * heaviest of a bucket keep their slots, since `top` must show them. The votes of more count for little.
 */
#define WEIR_MUTED_SLOTS 2
#define WEIR_MUTED_VOTE_SHIFT 12
/* Less than any packet's vote. */
#define WEIR_MOST_CHURN 127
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

struct weir_bucket {
	uint64_t tags; /* 16 bits a slot; zero while it is empty. */
	/* [1 + n] is slot n's. [0] is the votes against, less `due`: the next contest is at zero. */
	uint64_t votes[1 + WEIR_SLOTS];
	uint64_t due;
	uint16_t epoch;
	/* Bit 1 + n: slot n's key is muted. Bit 0: the muted have their share, and no other one may vote. */
	uint8_t muted;
	uint8_t churn;	  /* Changes of holder in this epoch. */
	uint32_t version; /* Odd while keys move. A reader that sees it change reads again. */
};

struct weir_slot {
	uint64_t high, low; /* The key's family is in the tag. */
	struct weir_counts held[WEIR_STANDINGS];
	struct weir_counts base; /* The sketch's estimate before the key got the slot. */
};

struct weir_archived {
	struct weir_key key;
	struct weir_counts held;
	uint64_t epoch;
};

struct weir_candidates {
	struct weir_bucket buckets[WEIR_BUCKETS];
	/* [0] soaks up the packets of keys without a slot, which saves a branch. See weir_slot_index(). */
	struct weir_slot slots[1 + WEIR_BUCKETS * WEIR_SLOTS];
	struct weir_archived archive[WEIR_BUCKETS][WEIR_ARCHIVE_WAYS];
	uint16_t challengers[WEIR_BUCKETS]; /* The tag of the last key that came to a contest without a slot.
					     */
};

_Static_assert(sizeof(struct weir_bucket) == 64 && sizeof(struct weir_slot) == 64, "one cache line each");
_Static_assert(sizeof(struct weir_candidates) % 64 == 0, "CPUs share no cache line");

struct weir_arrival {
	struct weir_key key;
	uint64_t hash;
	struct weir_counts counts;
	struct weir_counts estimate; /* The sketch's, with this arrival in it. Only a contest reads it. */
	/* A packet's vote is its length plus this, so a share of packets weighs as much as one of bytes. */
	uint64_t typical_length;
	uint64_t standing;
	uint64_t muted;
	uint64_t epoch;
};

#define WEIR_TAG_OF_FAMILY(family) (0x2000ULL << (family))
#define WEIR_TAG_LANES 0x0001000100010001ULL

WEIR_INLINE uint64_t weir_bucket_of(uint64_t hash)
{
	return hash >> (64 - WEIR_BUCKET_BITS);
}

WEIR_INLINE uint64_t weir_slot_index(uint64_t bucket, uint64_t slot)
{
	WEIR_OPAQUE(slot); /* Or else clang adds it with an OR, after which Linux 6.1 knows no bound. */
	return 1 + bucket * WEIR_SLOTS + slot;
}

WEIR_INLINE uint64_t weir_tag_of(const struct weir_arrival *arrival)
{
	return (arrival->hash & 0x1fff) | WEIR_TAG_OF_FAMILY(arrival->key.family & 1);
}

WEIR_INLINE uint64_t weir_tag_at(uint64_t tags, uint64_t slot)
{
	return tags >> slot * 16 & 0xffff;
}

WEIR_INLINE struct weir_key weir_slot_key(const struct weir_slot *slot, uint64_t tag)
{
	return (struct weir_key){slot->high, slot->low, tag / WEIR_TAG_OF_FAMILY(WEIR_IPV6)};
}

WEIR_INLINE struct weir_counts weir_slot_held(const struct weir_slot *slot)
{
	return weir_counts_sum(weir_counts_at(&slot->held[WEIR_EVIDENCE]),
			       weir_counts_at(&slot->held[WEIR_EXEMPT]));
}

WEIR_INLINE uint64_t weir_votes_of(const struct weir_counts *counts, uint64_t typical_length)
{
	return counts->packets * typical_length + counts->bytes;
}

/* BPF has no prefetch, but nothing waits for a load whose value is not used. */
WEIR_INLINE void weir_candidates_prefetch(const struct weir_candidates *table, uint64_t hash)
{
	const struct weir_slot *slots = &table->slots[weir_slot_index(weir_bucket_of(hash), 0)];

	(void)WEIR_READ(table->buckets[weir_bucket_of(hash)].tags);
	WEIR_OPAQUE(slots);
	WEIR_UNROLL
	for (int seat = 0; seat < WEIR_SLOTS; seat++)
		(void)WEIR_READ(slots[seat].high);
}

/*
 * Counts an arrival that changes no slot's holder, or returns false and changes nothing. Whether a
 * key holds a slot is a coin toss on real traffic, so no branch here depends on it.
 */
WEIR_INLINE bool weir_candidates_count(struct weir_candidates *table, const struct weir_arrival *arrival)
{
	uint64_t home = weir_bucket_of(arrival->hash);
	struct weir_bucket *bucket = &table->buckets[home];
	uint64_t differences = bucket->tags ^ weir_tag_of(arrival) * WEIR_TAG_LANES;
	uint64_t equal_lanes = (WEIR_TAG_LANES * 0x8000 - differences) >> 15 & WEIR_TAG_LANES;
	/* 9 to 12 for one equal tag, 0 for none, and 19 or more for several. */
	uint64_t found = equal_lanes * 0x0009000a000b000cULL >> 48;

	WEIR_OPAQUE(found);
	if (WEIR_UNLIKELY(found > 12 || bucket->epoch != (uint16_t)arrival->epoch))
		return false;

	uint64_t holds = weir_mask_below(0, found);
	uint64_t voter = found & 7;
	uint64_t index = (home * WEIR_SLOTS + voter) & holds;

	struct weir_slot *slot = &table->slots[index];
	uint64_t vote = weir_votes_of(&arrival->counts, arrival->typical_length);
	uint64_t votes = bucket->votes[voter] + vote;

	if (WEIR_UNLIKELY(((slot->high ^ arrival->key.high) | (slot->low ^ arrival->key.low)) & holds))
		return false;
	if (arrival->muted) {
		uint64_t marked = -(uint64_t)(bucket->muted >> voter & 1);

		if (WEIR_UNLIKELY(holds & ~marked))
			return false;
		votes -= vote & marked & ~holds;
	}
	if (WEIR_UNLIKELY((int64_t)(votes | holds) >= 0))
		return false;
	weir_counts_add(&slot->held[arrival->standing & 1], arrival->counts);
	weir_order_stores();
	bucket->votes[voter] = votes;
	return true;
}

WEIR_INLINE void weir_bucket_age(struct weir_bucket *bucket, uint16_t epoch, uint64_t *against)
{
	uint64_t halvings = weir_min((uint16_t)(epoch - bucket->epoch), 63);

	WEIR_UNROLL
	for (int slot = 0; slot < WEIR_SLOTS; slot++)
		bucket->votes[1 + slot] >>= halvings;
	*against >>= halvings;
	bucket->epoch = epoch;
	bucket->churn = 0;
}

WEIR_INLINE uint64_t weir_bucket_count_muted(const struct weir_bucket *bucket)
{
	/* The number of bits in each value from 0 to 15. */
	return 0x4332322132212110ULL >> (bucket->muted >> 1 & 15) * 4 & 7;
}

/* The votes of the weakest slot, shifted left by two, with that slot's number below them. */
WEIR_INLINE uint64_t weir_bucket_weakest(const struct weir_bucket *bucket)
{
	uint64_t yielding =
		bucket->muted & weir_mask_below(WEIR_MUTED_SLOTS, weir_bucket_count_muted(bucket));
	uint64_t weakest = INT64_MAX;

	WEIR_UNROLL
	for (uint64_t slot = 0; slot < WEIR_SLOTS; slot++) {
		uint64_t other =
			bucket->votes[1 + slot] >> (yielding >> (1 + slot) & 1) * WEIR_MUTED_VOTE_SHIFT << 2 |
			slot;

		weakest = weir_select(weir_mask_below(other, weakest), other, weakest);
	}
	return weakest;
}

WEIR_INLINE void weir_bucket_mark(struct weir_bucket *bucket, uint64_t seat, uint64_t muted)
{
	bucket->muted = (bucket->muted & ~(2U << seat | 1)) | muted << (1 + seat);
	bucket->muted |= weir_mask_below(WEIR_MUTED_SLOTS - 1, weir_bucket_count_muted(bucket)) & 1;
}

/* Keeps what a key held when it loses its slot, in place of a smaller entry. */
WEIR_OUTLINE int weir_candidates_archive(struct weir_candidates *table, uint64_t home,
					 const struct weir_archived *leaver, uint64_t typical_length)
{
	if (!table || !leaver)
		return 0;
	struct weir_archived *ways = table->archive[home % WEIR_BUCKETS];

	/* From the table, a way is too far for an instruction's offset, and would cost a register each. */
	WEIR_OPAQUE(ways);
	struct weir_archived *smallest = ways, *recent = &ways[WEIR_ARCHIVE_WAYS - 1];
	uint64_t claim = weir_votes_of(&leaver->held, typical_length);

	for (int way = 0; way < WEIR_ARCHIVE_WAYS; way++) {
		if (weir_key_equal(&ways[way].key, &leaver->key)) {
			weir_counts_add(&ways[way].held, weir_counts_at(&leaver->held));
			ways[way].epoch = leaver->epoch;
			return 0;
		}
	}
	for (int way = 1; way < WEIR_ARCHIVE_WAYS - 1; way++)
		if (weir_votes_of(&ways[way].held, typical_length) <
		    weir_votes_of(&smallest->held, typical_length))
			smallest = &ways[way];

	uint64_t halvings = weir_min((leaver->epoch - recent->epoch) >> WEIR_ARCHIVE_AGE_SHIFT, 63);

	if (claim > weir_votes_of(&smallest->held, typical_length))
		*smallest = *leaver;
	else if (claim > weir_votes_of(&recent->held, typical_length) >> halvings)
		*recent = *leaver;
	return 0;
}

WEIR_INLINE void weir_candidates_admit(struct weir_candidates *table, uint64_t home, uint64_t seat,
				       const struct weir_arrival *arrival)
{
	struct weir_bucket *bucket = &table->buckets[home];
	struct weir_slot *slot = &table->slots[weir_slot_index(home, seat)];

	WEIR_OPAQUE(slot); /* Or else the address of each of its fields is kept on the stack. */
	struct weir_counts held = weir_slot_held(slot);
	uint64_t old_tag = weir_tag_at(bucket->tags, seat);

	WEIR_WRITE(bucket->version, bucket->version + 1);
	weir_order_stores();
	if (held.packets >= WEIR_ARCHIVE_MIN_PACKETS || held.bytes >= WEIR_ARCHIVE_MIN_BYTES) {
		struct weir_archived leaver = {weir_slot_key(slot, old_tag), held, arrival->epoch};

		weir_candidates_archive(table, home, &leaver, arrival->typical_length);
	}
	bucket->tags ^= (old_tag ^ weir_tag_of(arrival)) << seat * 16;
	bucket->churn += weir_mask_below(bucket->churn, WEIR_MOST_CHURN) & 1;
	/* Of equal strays the oldest goes first, so each has longer to show that it is none. */
	bucket->votes[1 + seat] = bucket->churn;
	slot->high = arrival->key.high;
	slot->low = arrival->key.low;
	slot->held[WEIR_EVIDENCE] = slot->held[WEIR_EXEMPT] = (struct weir_counts){0};
	slot->base = weir_counts_since(weir_counts_at(&arrival->estimate), weir_counts_at(&arrival->counts));
}

WEIR_INLINE int weir_candidates_find(const struct weir_candidates *table, const struct weir_arrival *arrival)
{
	uint64_t home = weir_bucket_of(arrival->hash);
	const struct weir_slot *slot = &table->slots[weir_slot_index(home, 0)];

	WEIR_OPAQUE(slot);
	WEIR_UNROLL
	for (int seat = 0; seat < WEIR_SLOTS; seat++, slot++) {
		if (WEIR_UNLIKELY(weir_tag_at(table->buckets[home].tags, seat) == weir_tag_of(arrival)) &&
		    slot->high == arrival->key.high && slot->low == arrival->key.low)
			return seat;
	}
	return -1;
}

/* Sets the next contest for when the weakest is outvoted, or in a settled bucket for the next sample. */
WEIR_INLINE void weir_bucket_schedule(struct weir_bucket *bucket, uint64_t against)
{
	uint64_t weakest = weir_bucket_weakest(bucket) >> 2, outvoted = weakest * WEIR_OUTVOTE_FACTOR;
	uint64_t sampling = weir_mask_below(bucket->churn, 1) & weir_mask_below(against + weakest, outvoted);

	bucket->due = weir_select(sampling, against + weakest, outvoted);
	bucket->votes[0] = against - bucket->due;
}

/* Counts any arrival. Returns the index of the slot that it won, or 0 if it won none. */
WEIR_OUTLINE int weir_candidates_contest(struct weir_candidates *table, const struct weir_arrival *arrival)
{
	if (!table || !arrival)
		return 0;
	uint64_t home = weir_bucket_of(arrival->hash);
	struct weir_bucket *bucket = &table->buckets[home];

	WEIR_OPAQUE(bucket); /* Or else the addresses of its fields are kept on the stack. */
	uint64_t vote = weir_votes_of(&arrival->counts, arrival->typical_length);
	uint64_t against = bucket->votes[0] + bucket->due;
	int seat = weir_candidates_find(table, arrival), won = 0;

	if (WEIR_UNLIKELY(bucket->epoch != (uint16_t)arrival->epoch))
		weir_bucket_age(bucket, (uint16_t)arrival->epoch, &against);
	if (seat < 0) {
		uint64_t weakest = weir_bucket_weakest(bucket);

		against += vote & ((arrival->muted & bucket->muted) - 1);

		uint64_t factor =
			weir_select(weir_mask_below(table->challengers[home] ^ weir_tag_of(arrival), 1),
				    WEIR_CHALLENGE_FACTOR, WEIR_OUTVOTE_FACTOR);

		table->challengers[home] = (uint16_t)weir_tag_of(arrival);
		if (against >= (weakest >> 2) * factor) {
			seat = (int)(weakest % WEIR_SLOTS);
			won = (int)weir_slot_index(home, seat);
			against = 0;
			weir_candidates_admit(table, home, seat, arrival);
		}
	}
	if (seat >= 0) {
		weir_counts_add(&table->slots[weir_slot_index(home, seat)].held[arrival->standing & 1],
				weir_counts_at(&arrival->counts));
		weir_order_stores();
		bucket->votes[1 + seat] += vote;
		if (WEIR_UNLIKELY(bucket->muted | arrival->muted))
			weir_bucket_mark(bucket, seat, arrival->muted);
	}
	if (won)
		WEIR_WRITE(bucket->version, bucket->version + 1);
	weir_bucket_schedule(bucket, against);
	return won;
}
