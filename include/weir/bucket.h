/*
 * A bucket is the one cache line of the candidate table that a packet touches. It names the holders
 * of four seats. Each has a ballot: one word that takes a packet's vote, length and count in one
 * addition. What a ballot holds is booked to the seat's slot before it can overflow.
 */
#pragma once

#include "weir/slots.h"

/* A ballot, from its lowest bit. A sum that reaches the top bit of packets or bytes is too much. */
#define WEIR_BALLOT_BYTES_SHIFT 12
#define WEIR_BALLOT_COUNTS_BITS 33
#define WEIR_BALLOT_FULL (1ULL << (WEIR_BALLOT_BYTES_SHIFT - 1) | 1ULL << (WEIR_BALLOT_COUNTS_BITS - 1))
#define WEIR_BALLOT_IPV6 (1ULL << 33)	/* The name is only a hash. The key is in the roll. */
#define WEIR_BALLOT_EXEMPT (1ULL << 34) /* The standing of the ballot's counts. */
#define WEIR_BALLOT_NEW (1ULL << 35)	/* Nothing is booked yet: a stray never touches its slot. */
#define WEIR_BALLOT_VOTES_SHIFT 36
#define WEIR_BALLOT_OPEN (1ULL << 63) /* Clear in a vacant seat, and once the votes overflow into it. */
#define WEIR_BALLOT_FLAGS                                                                                    \
	(WEIR_BALLOT_FULL | WEIR_BALLOT_IPV6 | WEIR_BALLOT_EXEMPT | WEIR_BALLOT_NEW | WEIR_BALLOT_OPEN)

#define WEIR_MOST_VOTES (WEIR_BALLOT_OPEN >> WEIR_BALLOT_VOTES_SHIFT)
/* Keeps the vote of what fits a ballot below WEIR_MOST_VOTES. */
#define WEIR_LONGEST_TYPICAL_LENGTH 65535
/* More changes of holder in an epoch are a fast flood, which the next epoch remembers. */
#define WEIR_CALM_CHURN 14
/*
 * Convicted keys are muted, so that they cannot crowd out those that are not convicted yet. The two heaviest
 * holders keep their seats, since `top` must show them. The votes of more count for little.
 */
#define WEIR_MUTED_SLOTS 2
#define WEIR_MUTED_VOTE_SHIFT 12

/* A voter is 1 + n for the holder of seat n, and 0 for any other key. */
struct weir_bucket {
	uint64_t ballots[1 + WEIR_SLOTS]; /* By voter. Ballot 0 closes when the next contest is due. */
	uint32_t names[WEIR_SLOTS];
	uint16_t epoch;
	uint8_t muted;	  /* By voter. Bit 0: the muted have their share, and no other one may vote. */
	uint8_t churn;	  /* Changes of holder in this epoch, and those that the last one had too many. */
	uint32_t version; /* Odd while keys or counts move. A reader that sees it change reads again. */
};

/* The keys of a bucket's holders of IPv6. In one line, it can be fetched before the seat is known. */
struct weir_roll {
	struct weir_long_key {
		uint64_t high, low;
	} keys[WEIR_SLOTS];
};

_Static_assert(sizeof(struct weir_bucket) == 64 && sizeof(struct weir_roll) == 64, "one cache line each");

WEIR_INLINE bool weir_ballot_takes(struct weir_counts counts)
{
	return !(counts.packets >> (WEIR_BALLOT_BYTES_SHIFT - 2) |
		 counts.bytes >> (WEIR_BALLOT_COUNTS_BITS - WEIR_BALLOT_BYTES_SHIFT - 1));
}

WEIR_INLINE uint64_t weir_ballot_of(struct weir_counts counts, uint64_t votes)
{
	return (votes << WEIR_BALLOT_VOTES_SHIFT) + (counts.bytes << WEIR_BALLOT_BYTES_SHIFT) +
	       counts.packets;
}

WEIR_INLINE struct weir_counts weir_ballot_counts(uint64_t ballot)
{
	return (struct weir_counts){ballot % (1ULL << WEIR_BALLOT_BYTES_SHIFT),
				    ballot % (1ULL << WEIR_BALLOT_COUNTS_BITS) >> WEIR_BALLOT_BYTES_SHIFT};
}

WEIR_INLINE uint64_t weir_ballot_votes(uint64_t ballot)
{
	return (ballot >> WEIR_BALLOT_VOTES_SHIFT) % WEIR_MOST_VOTES;
}

WEIR_INLINE uint64_t weir_ballot_standing(uint64_t ballot)
{
	return ballot / WEIR_BALLOT_EXEMPT % 2;
}

WEIR_INLINE uint64_t weir_ballot_family(uint64_t ballot)
{
	return ballot / WEIR_BALLOT_IPV6 % 2;
}

WEIR_INLINE uint64_t weir_roll_differs(const struct weir_roll *roll, uint64_t seat,
				       const struct weir_key *key)
{
	return (roll->keys[seat].high ^ key->high) | (roll->keys[seat].low ^ key->low);
}

/* Adds a ballot's counts to its slot, which knows nothing yet of a new holder. */
WEIR_INLINE void weir_bucket_book(const struct weir_bucket *bucket, const struct weir_roll *roll,
				  uint64_t seat, struct weir_slot *slot)
{
	uint64_t ballot = bucket->ballots[1 + seat];

	if (ballot & WEIR_BALLOT_NEW) {
		slot->high = weir_key_of_word(bucket->names[seat]).high;
		slot->low = 0;
		if (ballot & WEIR_BALLOT_IPV6) {
			slot->high = roll->keys[seat].high;
			slot->low = roll->keys[seat].low;
		}
		slot->held[WEIR_EVIDENCE] = slot->held[WEIR_EXEMPT] = (struct weir_counts){0};
		slot->base = (struct weir_counts){INT64_MAX, INT64_MAX};
	}
	weir_counts_add(&slot->held[weir_ballot_standing(ballot)], weir_ballot_counts(ballot));
}

/* The first seat of that name, so that a vacant one, which is named 0, hides no holder. */
WEIR_INLINE uint64_t weir_bucket_voter(const struct weir_bucket *bucket, uint32_t name)
{
	uint64_t ones = 0;

	WEIR_UNROLL
	for (int seat = 0; seat < WEIR_SLOTS; seat++) {
		uint64_t all_if_equal = (uint64_t)(bucket->names[seat] ^ name) - 1;

		WEIR_OPAQUE(all_if_equal);
		ones |= all_if_equal >> (64 - WEIR_SLOTS + seat);
	}
	/* A table of nibbles: 15, 7, 3 and 1 stand for the voters 1 to 4. */
	return 0x1000000020003040ULL >> ones * 4 & 7;
}

WEIR_INLINE void weir_bucket_age(struct weir_bucket *bucket, uint16_t epoch, uint64_t *against)
{
	uint64_t halvings = weir_min((uint16_t)(epoch - bucket->epoch), 63);

	WEIR_UNROLL
	for (int voter = 1; voter <= WEIR_SLOTS; voter++) {
		uint64_t votes = weir_ballot_votes(bucket->ballots[voter]);

		bucket->ballots[voter] -= (votes - (votes >> halvings)) << WEIR_BALLOT_VOTES_SHIFT;
	}
	*against >>= halvings;
	bucket->epoch = epoch;
	bucket->churn = weir_min(weir_excess(bucket->churn, halvings * WEIR_CALM_CHURN), WEIR_CALM_CHURN);
}

WEIR_INLINE uint64_t weir_bucket_count_muted(const struct weir_bucket *bucket)
{
	/* The number of bits in each value from 0 to 15. */
	return 0x4332322132212110ULL >> (bucket->muted >> 1 & 15) * 4 & 7;
}

WEIR_INLINE uint64_t weir_bucket_weakest_if(const struct weir_bucket *bucket, uint64_t yielding)
{
	uint64_t weakest = 0;

	WEIR_UNROLL
	for (uint64_t seat = 0; seat < WEIR_SLOTS; seat++) {
		uint64_t votes = weir_ballot_votes(bucket->ballots[1 + seat]) >>
				 (yielding >> (1 + seat) & 1) * WEIR_MUTED_VOTE_SHIFT;

		weakest = seat ? weir_lesser(votes * WEIR_SLOTS + seat, weakest) : votes * WEIR_SLOTS;
	}
	return weakest;
}

/* The weakest holder's votes times WEIR_SLOTS, plus its seat. Ties go to the first: vacancies stay last. */
WEIR_INLINE uint64_t weir_bucket_weakest(const struct weir_bucket *bucket)
{
	if (WEIR_UNLIKELY(bucket->muted && weir_bucket_count_muted(bucket) > WEIR_MUTED_SLOTS))
		return weir_bucket_weakest_if(bucket, bucket->muted);
	return weir_bucket_weakest_if(bucket, 0);
}

WEIR_INLINE void weir_bucket_mark(struct weir_bucket *bucket, uint64_t voter, uint64_t muted)
{
	if (WEIR_LIKELY(!(bucket->muted | muted)))
		return;
	bucket->muted = (bucket->muted & ~(1U << voter | 1)) | muted << voter;
	bucket->muted |= weir_mask_below(WEIR_MUTED_SLOTS - 1, weir_bucket_count_muted(bucket)) & 1;
}
