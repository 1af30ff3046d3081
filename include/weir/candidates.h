/*
 * A sketch cannot list its keys, so each writer also keeps a table of the likely heavy ones.
 *
 * The keys of a bucket vote. A key that holds a seat votes for itself and is counted exactly. Any
 * other votes against the weakest holder, and takes its seat once that is outvoted 16 to 1. What a
 * key's ballot, slot and archive entry hold is a lower bound of its count, and it only ever grows by
 * that key's own packets.
 */
#pragma once

#include "weir/bucket.h"

#define WEIR_OUTVOTE_FACTOR 16
/*
 * That factor guards steady holders against a flood's strays, but would also keep out one key that is
 * far heavier than they are. So a settled bucket samples its opponents, and one that comes twice in
 * a row, as no stray does, needs only this factor.
 */
#define WEIR_CHALLENGE_FACTOR 2
/* Votes halve each epoch of 2^27 ns, or 134 ms. */
#define WEIR_EPOCH_SHIFT 27
/* About one vote of the shortest packet. */
#define WEIR_MOST_CHURN 127
/* A ballot changes its standing once in so many packets of the other one, so that readers get their turn. */
#define WEIR_STANDING_PATIENCE 64

struct weir_opposition {
	uint32_t due;	     /* The votes against at which ballot 0 closes. */
	uint32_t challenger; /* The name of the last key that came to a contest without a seat. */
};

struct weir_candidates {
	struct weir_bucket buckets[WEIR_BUCKETS];
	struct weir_opposition oppositions[WEIR_BUCKETS];
	struct weir_roll rolls[WEIR_BUCKETS];
	struct weir_slot slots[WEIR_BUCKETS][WEIR_SLOTS];
	struct weir_archive archives[WEIR_BUCKETS];
};

_Static_assert(sizeof(struct weir_candidates) % 64 == 0, "CPUs share no cache line");

#define WEIR_MARK_EXEMPT (1ULL << 4)
#define WEIR_MARK_MUTED (1ULL << 16) /* Only with the other. */

struct weir_arrival {
	struct weir_key key;
	uint64_t hash;
	struct weir_counts counts;
	uint64_t typical_length;
	uint64_t marks; /* The two below. Other bits do not matter. */
	uint64_t epoch;
};

WEIR_INLINE uint64_t weir_standing_of(const struct weir_arrival *arrival)
{
	return arrival->marks / WEIR_MARK_EXEMPT % 2;
}

WEIR_INLINE uint64_t weir_is_muted(const struct weir_arrival *arrival)
{
	return arrival->marks / WEIR_MARK_MUTED % 2;
}

WEIR_INLINE uint32_t weir_name_of(const struct weir_arrival *arrival)
{
	return (uint32_t)(arrival->key.family ? arrival->hash : arrival->key.high >> 32);
}

WEIR_INLINE uint64_t weir_ballot_flags_of(const struct weir_arrival *arrival)
{
	return arrival->key.family * WEIR_BALLOT_IPV6 | weir_standing_of(arrival) * WEIR_BALLOT_EXEMPT;
}

/* Veiled, or else clang works out each field's address from the table's, and keeps them all on the stack. */
#define WEIR_DEFINE_PART(name, type, array)                                                                  \
	WEIR_INLINE struct type *weir_candidates_##name(struct weir_candidates *table,                       \
							const struct weir_arrival *arrival)                  \
	{                                                                                                    \
		struct type *part = (struct type *)&table->array[weir_bucket_of(arrival->hash)];             \
                                                                                                             \
		WEIR_VEILED(part);                                                                           \
		return part;                                                                                 \
	}

WEIR_DEFINE_PART(bucket, weir_bucket, buckets)
WEIR_DEFINE_PART(opposition, weir_opposition, oppositions)
WEIR_DEFINE_PART(roll, weir_roll, rolls)
WEIR_DEFINE_PART(slots, weir_slot, slots)
WEIR_DEFINE_PART(archive, weir_archive, archives)

/* BPF has no prefetch, but nothing waits for a load whose value is not used. */
WEIR_INLINE void weir_candidates_prefetch(const struct weir_candidates *table,
					  const struct weir_arrival *arrival)
{
	(void)WEIR_READ(table->buckets[weir_bucket_of(arrival->hash)].epoch);
	if (arrival->key.family)
		(void)WEIR_READ(table->rolls[weir_bucket_of(arrival->hash)].keys->high);
}

/*
 * Adds an arrival to its ballot, or returns false and changes nothing. Whether a key holds a seat is
 * a coin toss on real traffic, so no branch here depends on it.
 */
WEIR_INLINE bool weir_candidates_count(struct weir_candidates *table, const struct weir_arrival *arrival)
{
	struct weir_bucket *bucket = weir_candidates_bucket(table, arrival);

	if (WEIR_UNLIKELY(bucket->epoch != (uint16_t)arrival->epoch))
		return false;
	uint64_t voter = weir_bucket_voter(bucket, weir_name_of(arrival));
	uint64_t holds = weir_mask_below(0, voter);
	uint64_t more = weir_ballot_of(weir_counts_at(&arrival->counts),
				       weir_votes_of(&arrival->counts, arrival->typical_length));
	uint64_t wanted = WEIR_BALLOT_OPEN;

	if (arrival->key.family) {
		const struct weir_roll *roll = weir_candidates_roll(table, arrival);

		if (WEIR_UNLIKELY(weir_roll_differs(roll, (voter - 1) % WEIR_SLOTS, &arrival->key) & holds))
			return false;
		wanted |= WEIR_BALLOT_IPV6 & holds;
	}
	if (WEIR_UNLIKELY(arrival->marks & WEIR_MARK_EXEMPT)) {
		wanted |= WEIR_BALLOT_EXEMPT & holds;
		if (arrival->marks & WEIR_MARK_MUTED) {
			uint64_t marked = -(uint64_t)(bucket->muted >> voter & 1);

			if (WEIR_UNLIKELY(holds & ~marked))
				return false;
			more &= holds | ~marked;
		}
	}
	/* The verifier knows only that the voter is below 8, so it may not index the array itself. */
	uint64_t *ballot = bucket->ballots + voter, sum = *ballot + more;

	if (WEIR_UNLIKELY((sum & WEIR_BALLOT_FLAGS) != wanted ||
			  !weir_ballot_takes(weir_counts_at(&arrival->counts))))
		return false;
	WEIR_WRITE(*ballot, sum);
	return true;
}

WEIR_OUTLINE int weir_candidates_retire(struct weir_candidates *table, const struct weir_arrival *arrival,
					uint64_t seat)
{
	if (!table || !arrival)
		return 0;
	seat %= WEIR_SLOTS;

	const struct weir_bucket *bucket = weir_candidates_bucket(table, arrival);
	struct weir_slot *slot = weir_candidates_slots(table, arrival) + seat;

	weir_bucket_book(bucket, weir_candidates_roll(table, arrival), seat, slot);

	struct weir_archived leaver = {weir_slot_key(slot, weir_ballot_family(bucket->ballots[1 + seat])),
				       weir_slot_held(slot)};

	if (weir_archive_wants(leaver.held))
		weir_archive_keep(weir_candidates_archive(table, arrival), &leaver, arrival->typical_length,
				  arrival->epoch);
	return 0;
}

/* Returns false if the arrival is too large for the ballot, and is still to be booked. */
WEIR_INLINE bool weir_candidates_admit(struct weir_candidates *table, struct weir_bucket *bucket,
				       uint64_t seat, const struct weir_arrival *arrival)
{
	uint64_t ballot = bucket->ballots[1 + seat];
	bool fits = weir_ballot_takes(weir_counts_at(&arrival->counts));

	weir_turn_version(&bucket->version);
	if (WEIR_UNLIKELY(ballot & WEIR_BALLOT_NEW ? weir_archive_wants(weir_ballot_counts(ballot)) : ballot))
		weir_candidates_retire(table, arrival, seat);
	if (arrival->key.family)
		weir_candidates_roll(table, arrival)->keys[seat] =
			(struct weir_long_key){arrival->key.high, arrival->key.low};
	bucket->names[seat] = weir_name_of(arrival);
	bucket->churn += weir_mask_below(bucket->churn, WEIR_MOST_CHURN) & 1;
	/* Of equal strays the oldest goes first, so each has longer to show that it is none. */
	ballot = WEIR_BALLOT_OPEN | WEIR_BALLOT_NEW | weir_ballot_flags_of(arrival) |
		 weir_ballot_of((struct weir_counts){0}, bucket->churn);
	if (WEIR_LIKELY(fits))
		ballot += weir_ballot_of(weir_counts_at(&arrival->counts),
					 weir_votes_of(&arrival->counts, arrival->typical_length));
	bucket->ballots[1 + seat] = ballot;
	weir_turn_version(&bucket->version);
	weir_bucket_mark(bucket, 1 + seat, weir_is_muted(arrival));
	return fits;
}

/* A holder of one packet yields sooner, while contests are few. A slow source then waits less for a seat. */
WEIR_INLINE uint64_t weir_outvote_factor(const struct weir_bucket *bucket, uint64_t seat)
{
	uint64_t hasty = weir_lesser(WEIR_CHALLENGE_FACTOR + bucket->churn, WEIR_OUTVOTE_FACTOR);

	return weir_select(weir_mask_below(0, bucket->ballots[1 + seat] & WEIR_BALLOT_NEW), hasty,
			   WEIR_OUTVOTE_FACTOR);
}

/* Sets the next contest for when the weakest is outvoted, or in a settled bucket for the next sample. */
WEIR_INLINE void weir_candidates_schedule(struct weir_bucket *bucket, struct weir_opposition *opposition,
					  uint64_t against)
{
	uint64_t rival = weir_bucket_weakest(bucket), weakest = rival / WEIR_SLOTS;
	uint64_t longest = weir_select(weir_mask_below(bucket->churn, 1), weakest, WEIR_MOST_VOTES);
	uint64_t left =
		weir_lesser(weakest * weir_outvote_factor(bucket, rival % WEIR_SLOTS) - against, longest);

	left = weir_select(weir_mask_below(left, 1), 1, left);
	opposition->due = (uint32_t)(against + left);
	bucket->ballots[0] = -(left << WEIR_BALLOT_VOTES_SHIFT);
}

WEIR_INLINE bool weir_candidates_seats(struct weir_candidates *table, const struct weir_bucket *bucket,
				       uint64_t seat, const struct weir_arrival *arrival)
{
	if ((bucket->ballots[1 + seat] & (WEIR_BALLOT_OPEN | WEIR_BALLOT_IPV6)) !=
	    (WEIR_BALLOT_OPEN | arrival->key.family * WEIR_BALLOT_IPV6))
		return false;
	return !arrival->key.family ||
	       !weir_roll_differs(weir_candidates_roll(table, arrival), seat, &arrival->key);
}

/* Settles who holds the seats. Returns the arrival's seat if it is still to be booked there, or else -1. */
WEIR_INLINE int64_t weir_candidates_contest(struct weir_candidates *table, const struct weir_arrival *arrival)
{
	struct weir_bucket *bucket = weir_candidates_bucket(table, arrival);
	struct weir_opposition *opposition = weir_candidates_opposition(table, arrival);
	uint64_t voter = weir_bucket_voter(bucket, weir_name_of(arrival)), seat = (voter - 1) % WEIR_SLOTS;
	uint64_t against = opposition->due + ((int64_t)bucket->ballots[0] >> WEIR_BALLOT_VOTES_SHIFT);
	int64_t unbooked = -1;

	if (WEIR_UNLIKELY(bucket->epoch != (uint16_t)arrival->epoch))
		weir_bucket_age(bucket, (uint16_t)arrival->epoch, &against);
	if (voter && weir_candidates_seats(table, bucket, seat, arrival)) {
		weir_bucket_mark(bucket, voter, weir_is_muted(arrival));
		unbooked = (int64_t)seat;
	} else {
		/* No two holders may share a name, so a namesake can win only that seat. */
		uint64_t rival = voter ? weir_ballot_votes(bucket->ballots[1 + seat]) * WEIR_SLOTS + seat
				       : weir_bucket_weakest(bucket);
		uint64_t factor =
			weir_select(weir_mask_below(opposition->challenger ^ weir_name_of(arrival), 1),
				    WEIR_CHALLENGE_FACTOR, weir_outvote_factor(bucket, rival % WEIR_SLOTS));

		against += weir_votes_of(&arrival->counts, arrival->typical_length) &
			   ((weir_is_muted(arrival) & bucket->muted) - 1);
		opposition->challenger = weir_name_of(arrival);
		if (against >= rival / WEIR_SLOTS * factor) {
			against = 0;
			seat = rival % WEIR_SLOTS;
			WEIR_OPAQUE(seat);
			if (WEIR_UNLIKELY(!weir_candidates_admit(table, bucket, seat, arrival)))
				unbooked = (int64_t)seat;
		}
	}
	weir_candidates_schedule(bucket, opposition, against);
	return unbooked;
}

WEIR_INLINE bool weir_candidates_is_new(const struct weir_candidates *table,
					const struct weir_arrival *arrival, uint64_t seat)
{
	return table->buckets[weir_bucket_of(arrival->hash)].ballots[1 + seat] & WEIR_BALLOT_NEW;
}

/* Counts a holder's arrival in its slot. A new holder needs the sketch's estimate, with the arrival in it. */
WEIR_INLINE void weir_candidates_book(struct weir_candidates *table, const struct weir_arrival *arrival,
				      uint64_t seat, const struct weir_counts *estimate)
{
	struct weir_bucket *bucket = weir_candidates_bucket(table, arrival);
	struct weir_slot *slot = weir_candidates_slots(table, arrival) + seat;
	struct weir_counts *held = &slot->held[weir_standing_of(arrival)];
	uint64_t ballot = bucket->ballots[1 + seat];
	uint64_t votes = weir_ballot_votes(ballot) + weir_votes_of(&arrival->counts, arrival->typical_length);

	if (votes >= WEIR_MOST_VOTES)
		votes = WEIR_MOST_VOTES / 2;
	votes = WEIR_BALLOT_OPEN | votes << WEIR_BALLOT_VOTES_SHIFT;
	if (!(ballot & WEIR_BALLOT_NEW) && weir_ballot_standing(ballot) != weir_standing_of(arrival) &&
	    (held->packets + 1) % WEIR_STANDING_PATIENCE) {
		weir_counts_add(held, weir_counts_at(&arrival->counts));
		/* A reader skips a bucket that looks the same, so the votes change last. */
		weir_order_stores();
		WEIR_WRITE(bucket->ballots[1 + seat], votes | ballot % (1ULL << WEIR_BALLOT_VOTES_SHIFT));
		return;
	}
	weir_turn_version(&bucket->version);
	weir_bucket_book(bucket, weir_candidates_roll(table, arrival), seat, slot);
	weir_counts_add(held, weir_counts_at(&arrival->counts));
	if (ballot & WEIR_BALLOT_NEW)
		slot->base = weir_counts_since(weir_counts_at(estimate), weir_slot_held(slot));
	bucket->ballots[1 + seat] = votes | weir_ballot_flags_of(arrival);
	weir_turn_version(&bucket->version);
}
