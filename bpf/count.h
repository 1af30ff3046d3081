/* Adds a packet to the totals and to each tracked view. */
#pragma once

#include "matrix.h"

#define WEIR_TYPICAL_LENGTH_FRAMES 1024
#define WEIR_SHORTEST_TYPICAL_LENGTH 64

WEIR_INLINE void weir_count_frame(struct weir_totals *totals, const struct weir_packet *packet)
{
	uint64_t earlier = totals->frames.packets;

	totals->frames.packets = earlier + packet->segments;
	totals->frames.bytes += packet->length;
	if (packet->segments > 1)
		totals->aggregates++;
	if (WEIR_UNLIKELY(earlier % WEIR_TYPICAL_LENGTH_FRAMES == 0)) {
		struct weir_counts recent =
			weir_counts_since(weir_counts_at(&totals->frames), weir_counts_at(&totals->measured));

		totals->typical_length = weir_max(
			weir_min(recent.bytes / weir_max(recent.packets, 1), WEIR_LONGEST_TYPICAL_LENGTH),
			WEIR_SHORTEST_TYPICAL_LENGTH);
		totals->measured = totals->frames;
	}
}

/* An arrival that its ballot did not take, or that has filled a word. */
struct weir_contender {
	struct weir_arrival arrival;
	uint32_t full;
	int32_t seat; /* Where it is still to be booked, or -1. */
};

/* Returns whether weir_finish_counting() has work. Called from here, that would not fit in the stack. */
WEIR_OUTLINE int weir_contest(struct weir_candidates *table, struct weir_contender *contender)
{
	if (!table || !contender)
		return false;
	contender->seat = (int32_t)weir_candidates_contest(table, &contender->arrival);
	return contender->seat >= 0 || contender->full;
}

WEIR_OUTLINE int weir_finish_counting(weir_env *env, enum weir_view view, struct weir_candidates *table,
				      const struct weir_contender *contender)
{
	if (!table || !contender)
		return 0;
	struct weir_counts estimate = {INT64_MAX, INT64_MAX};
	uint64_t seat = (uint32_t)contender->seat % WEIR_SLOTS;

	if (contender->full || weir_candidates_is_new(table, &contender->arrival, seat))
		weir_read_cells(env, view, contender->arrival.hash, &estimate);
	if (contender->seat >= 0)
		weir_candidates_book(table, &contender->arrival, seat, &estimate);
	return 0;
}

WEIR_INLINE void weir_count_arrival(const struct weir_trip *trip, enum weir_view view,
				    struct weir_arrival *arrival)
{
	struct weir_candidates *table = WEIR_VIEW_ENTRY(trip->env, top, view, trip->cpu);

	if (WEIR_UNLIKELY(!table))
		return;
	weir_candidates_prefetch(table, arrival);

	uint64_t full = weir_add_to_cells(trip, view, arrival->hash, weir_counts_at(&arrival->counts));

	WEIR_OPAQUE(arrival->hash);
	if (WEIR_LIKELY(!full && weir_candidates_count(table, arrival)))
		return;
	/* A copy, so that the common case keeps the arrival in registers. */
	struct weir_contender contender = {*arrival, (uint32_t)(full | full >> 32)};

	if (WEIR_UNLIKELY(weir_contest(table, &contender)))
		weir_finish_counting(trip->env, view, table, &contender);
}

WEIR_INLINE void weir_count_view(const struct weir_trip *trip, enum weir_view view,
				 const struct weir_packet *packet, weir_verdict verdict)
{
	if (!weir_uses(trip, 1U << view))
		return;
	struct weir_arrival arrival = {
		.key = weir_view_key(trip->env, packet, view),
		.counts = {packet->segments, packet->length},
		.typical_length = trip->typical_length,
		.marks = verdict >> view,
		.epoch = trip->now >> WEIR_EPOCH_SHIFT,
	};

	arrival.hash = weir_hash(&WEIR_SETTINGS(trip->env)->secret, &arrival.key);
	if (packet->segments > 1 && weir_standing_of(&arrival) == WEIR_EVIDENCE) {
		/* An aggregate proves its bytes and one packet. The other segments are a guess. */
		struct weir_arrival guess = arrival;

		guess.counts = (struct weir_counts){packet->segments - 1, 0};
		guess.marks = WEIR_MARK_EXEMPT;
		weir_count_arrival(trip, view, &guess);
		arrival.counts.packets = 1;
	}
	weir_count_arrival(trip, view, &arrival);
}

WEIR_INLINE void weir_count(struct weir_trip *trip, const struct weir_packet *packet, weir_verdict verdict)
{
	weir_count_frame(trip->totals, packet);
	trip->typical_length = trip->totals->typical_length;
	weir_distinct_add(&trip->totals->sources, &packet->source);
	weir_count_view(trip, WEIR_VIEW_SRC, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_NET, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_SPORT, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_DPORT, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_DST, packet, verdict);
}
