/* Adds a packet to the totals and to each tracked view. */
#pragma once

#include "trip.h"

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

		totals->typical_length =
			weir_max(recent.bytes / weir_max(recent.packets, 1), WEIR_SHORTEST_TYPICAL_LENGTH);
		totals->measured = totals->frames;
	}
}

WEIR_INLINE void weir_visit_cell(const struct weir_trip *trip, enum weir_view view, uint32_t piece_index,
				 uint32_t cell_index, struct weir_arrival *arrival, bool add)
{
	struct weir_piece *piece = WEIR_VIEW_ENTRY(trip->env, cms, view, piece_index);

	if (WEIR_UNLIKELY(!piece))
		return;
	struct weir_counts *cell = &piece->cells[cell_index % WEIR_PIECE_CELLS], *least = &arrival->estimate;

	if (add) {
		weir_counts_add(cell, arrival->counts);
		return;
	}
	least->packets =
		weir_select(weir_mask_below(cell->packets, least->packets), cell->packets, least->packets);
	least->bytes = weir_select(weir_mask_below(cell->bytes, least->bytes), cell->bytes, least->bytes);
}

/* Adds the arrival to its cell in each row, or else lowers its estimate to the least of them. */
WEIR_INLINE void weir_visit_cells(const struct weir_trip *trip, enum weir_view view,
				  struct weir_arrival *arrival, bool add)
{
	if (trip->known_on & WEIR_DEFAULT_SIZE) {
		struct weir_columns columns = weir_columns_of(arrival->hash, WEIR_DEFAULT_WIDTH_BITS);

		_Static_assert(WEIR_DEFAULT_WIDTH_BITS == WEIR_PIECE_BITS, "a row is one piece");
		WEIR_UNROLL
		for (uint32_t row = 0; row < WEIR_DEFAULT_DEPTH; row++)
			weir_visit_cell(trip, view, row, weir_columns_next(&columns), arrival, add);
		return;
	}
	const struct weir_settings *settings = WEIR_SETTINGS(trip->env);
	struct weir_columns columns = weir_columns_of(arrival->hash, settings->width_bits);
	uint64_t row = 0;
	uint32_t cell;

next_row:
	cell = row++ << settings->width_bits | weir_columns_next(&columns);
	weir_visit_cell(trip, view, cell >> WEIR_PIECE_BITS, cell, arrival, add);
	WEIR_GOTO_IF_BELOW(row, settings->depth, next_row);
}

WEIR_INLINE void weir_count_arrival(const struct weir_trip *trip, enum weir_view view,
				    struct weir_arrival *arrival)
{
	weir_visit_cells(trip, view, arrival, true);

	struct weir_candidates *table = WEIR_VIEW_ENTRY(trip->env, top, view, trip->cpu);

	if (WEIR_UNLIKELY(table && !weir_candidates_count(table, arrival))) {
		/* A copy, so that the common case keeps the arrival in registers. */
		struct weir_arrival contender = *arrival;

		/* Or else every packet would save its columns on the stack, for this rare case. */
		WEIR_OPAQUE(contender.hash);
		contender.estimate = (struct weir_counts){INT64_MAX, INT64_MAX};
		weir_visit_cells(trip, view, &contender, false);
		weir_candidates_contest(table, &contender);
	}
}

WEIR_INLINE void weir_count_view(const struct weir_trip *trip, enum weir_view view,
				 const struct weir_packet *packet, const struct weir_verdict *verdict)
{
	if (!weir_uses(trip, 1U << view))
		return;
	struct weir_arrival arrival = {
		.key = weir_view_key(trip->env, packet, view),
		.counts = {packet->segments, packet->length},
		.typical_length = trip->totals->typical_length,
		.standing = verdict->exempt_views >> view & 1,
		.muted = verdict->muted_views >> view & 1,
		.epoch = trip->now >> WEIR_EPOCH_SHIFT,
	};

	arrival.hash = weir_hash(&WEIR_SETTINGS(trip->env)->secret, &arrival.key);
	if (packet->segments > 1 && arrival.standing == WEIR_EVIDENCE) {
		/* An aggregate proves its bytes and one packet. The other segments are a guess. */
		struct weir_arrival guess = arrival;

		guess.counts = (struct weir_counts){packet->segments - 1, 0};
		guess.standing = WEIR_EXEMPT;
		weir_count_arrival(trip, view, &guess);
		arrival.counts.packets = 1;
	}
	weir_count_arrival(trip, view, &arrival);
}

WEIR_INLINE void weir_count(const struct weir_trip *trip, const struct weir_packet *packet,
			    const struct weir_verdict *verdict)
{
	weir_count_frame(trip->totals, packet);
	weir_distinct_add(&trip->totals->sources, &packet->source);
	weir_count_view(trip, WEIR_VIEW_SRC, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_NET, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_SPORT, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_DPORT, packet, verdict);
	weir_count_view(trip, WEIR_VIEW_DST, packet, verdict);
}
