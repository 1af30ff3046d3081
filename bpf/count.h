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

WEIR_INLINE void weir_visit_cell(struct weir_piece *piece, uint32_t index, struct weir_counts *counts,
				 bool add)
{
	struct weir_counts *cell = &piece->cells[index % WEIR_PIECE_CELLS];

	if (add) {
		weir_counts_add(cell, weir_counts_at(counts));
		return;
	}
	counts->packets =
		weir_select(weir_mask_below(cell->packets, counts->packets), cell->packets, counts->packets);
	counts->bytes = weir_select(weir_mask_below(cell->bytes, counts->bytes), cell->bytes, counts->bytes);
}

/* Adds `counts` to the hash's cell in each row, or else lowers `counts` to the least of them. */
WEIR_INLINE void weir_visit_cells(const struct weir_trip *trip, enum weir_view view, uint64_t hash,
				  struct weir_counts *counts, bool add)
{
	if (trip->known_on & WEIR_DEFAULT_SIZE) {
		struct weir_piece *rows[WEIR_DEFAULT_DEPTH];

		_Static_assert(WEIR_DEFAULT_WIDTH_BITS == WEIR_PIECE_BITS, "a row is one piece");
		WEIR_UNROLL
		for (uint32_t row = 0; row < WEIR_DEFAULT_DEPTH; row++) {
			rows[row] = WEIR_VIEW_ENTRY(trip->env, cms, view, row);
			if (WEIR_UNLIKELY(!rows[row]))
				return;
		}
		WEIR_OPAQUE(hash);
		struct weir_columns columns = weir_columns_of(hash, WEIR_DEFAULT_WIDTH_BITS);

		WEIR_UNROLL
		for (uint32_t row = 0; row < WEIR_DEFAULT_DEPTH; row++)
			weir_visit_cell(rows[row], weir_columns_next(&columns), counts, add);
		return;
	}
	const struct weir_settings *settings = WEIR_SETTINGS(trip->env);
	struct weir_columns columns = weir_columns_of(hash, settings->width_bits);
	struct weir_piece *piece;
	uint64_t row = 0;
	uint32_t cell;

next_row:
	cell = row++ << settings->width_bits | weir_columns_next(&columns);
	piece = WEIR_VIEW_ENTRY(trip->env, cms, view, cell >> WEIR_PIECE_BITS);
	if (WEIR_LIKELY(piece))
		weir_visit_cell(piece, cell, counts, add);
	WEIR_GOTO_IF_BELOW(row, settings->depth, next_row);
}

WEIR_INLINE void weir_estimate_view(const struct weir_trip *trip, enum weir_view view, enum weir_view wanted,
				    struct weir_arrival *arrival)
{
	if (view == wanted && weir_uses(trip, 1U << view))
		weir_visit_cells(trip, view, arrival->hash, &arrival->estimate, false);
}

/* Apart from the programs, since the verifier walks every row again on each path that leads here. */
WEIR_OUTLINE int weir_estimate_any_size(weir_env *env, enum weir_view view, struct weir_arrival *arrival)
{
	const struct weir_trip trip = {.env = env};

	if (!arrival)
		return 0;
	weir_estimate_view(&trip, WEIR_VIEW_SRC, view, arrival);
	weir_estimate_view(&trip, WEIR_VIEW_NET, view, arrival);
	weir_estimate_view(&trip, WEIR_VIEW_SPORT, view, arrival);
	weir_estimate_view(&trip, WEIR_VIEW_DPORT, view, arrival);
	weir_estimate_view(&trip, WEIR_VIEW_DST, view, arrival);
	return 0;
}

/* Where a packet counts in one view. */
struct weir_site {
	uint64_t hash;
	struct weir_candidates *table;
};

/* Also starts to fetch the key's bucket and slots, so that their cache misses overlap with all others. */
WEIR_INLINE struct weir_site weir_locate(const struct weir_trip *trip, enum weir_view view,
					 const struct weir_packet *packet)
{
	if (!weir_uses(trip, 1U << view))
		return (struct weir_site){0};
	struct weir_key key = weir_view_key(trip->env, packet, view);
	struct weir_site site = {.table = WEIR_VIEW_ENTRY(trip->env, top, view, trip->cpu)};

	site.hash = weir_hash(&WEIR_SETTINGS(trip->env)->secret, &key);
	if (WEIR_LIKELY(site.table))
		weir_candidates_prefetch(site.table, site.hash);
	return site;
}

WEIR_INLINE void weir_count_arrival(const struct weir_trip *trip, enum weir_view view,
				    struct weir_candidates *table, struct weir_arrival *arrival)
{
	weir_visit_cells(trip, view, arrival->hash, &arrival->counts, true);
	WEIR_OPAQUE(arrival->hash);
	if (WEIR_LIKELY(weir_candidates_count(table, arrival)))
		return;
	/* A copy, so that the common case keeps the arrival in registers. */
	struct weir_arrival contender = *arrival;

	contender.estimate = (struct weir_counts){INT64_MAX, INT64_MAX};
	if (trip->known_on & WEIR_DEFAULT_SIZE)
		weir_visit_cells(trip, view, contender.hash, &contender.estimate, false);
	else
		weir_estimate_any_size(trip->env, view, &contender);
	weir_candidates_contest(table, &contender);
}

WEIR_INLINE void weir_count_view(const struct weir_trip *trip, enum weir_view view,
				 const struct weir_packet *packet, weir_verdict verdict,
				 const struct weir_site *site)
{
	if (!site->table)
		return;
	struct weir_arrival arrival = {
		.key = weir_view_key(trip->env, packet, view),
		.hash = site->hash,
		.counts = {packet->segments, packet->length},
		.typical_length = trip->totals->typical_length,
		.standing = (verdict & WEIR_EXEMPT_IN(view)) / WEIR_EXEMPT_IN(view),
		.muted = (verdict & WEIR_MUTED_IN(view)) / WEIR_MUTED_IN(view),
		.epoch = trip->now >> WEIR_EPOCH_SHIFT,
	};

	if (packet->segments > 1 && arrival.standing == WEIR_EVIDENCE) {
		/* An aggregate proves its bytes and one packet. The other segments are a guess. */
		struct weir_arrival guess = arrival;

		guess.counts = (struct weir_counts){packet->segments - 1, 0};
		guess.standing = WEIR_EXEMPT;
		weir_count_arrival(trip, view, site->table, &guess);
		arrival.counts.packets = 1;
	}
	weir_count_arrival(trip, view, site->table, &arrival);
}

/*
 * Only in the programs that are compiled for their views. The general ones have no stack to spare, and
 * older verifiers walk their judging once for each table that might be missing.
 */
WEIR_INLINE bool weir_locates_early(const struct weir_trip *trip, enum weir_view view)
{
	return (trip->known_on & WEIR_SOURCE_VIEWS) >> view & 1;
}

WEIR_INLINE void weir_locate_and_count_view(const struct weir_trip *trip, enum weir_view view,
					    const struct weir_packet *packet, weir_verdict verdict,
					    const struct weir_site *early)
{
	struct weir_site site = weir_locates_early(trip, view) ? *early : weir_locate(trip, view, packet);

	weir_count_view(trip, view, packet, verdict, &site);
}

WEIR_INLINE void weir_count(const struct weir_trip *trip, const struct weir_packet *packet,
			    weir_verdict verdict, const struct weir_site *src, const struct weir_site *net)
{
	weir_count_frame(trip->totals, packet);
	weir_distinct_add(&trip->totals->sources, &packet->source);
	weir_locate_and_count_view(trip, WEIR_VIEW_SRC, packet, verdict, src);
	weir_locate_and_count_view(trip, WEIR_VIEW_NET, packet, verdict, net);
	weir_locate_and_count_view(trip, WEIR_VIEW_SPORT, packet, verdict, NULL);
	weir_locate_and_count_view(trip, WEIR_VIEW_DPORT, packet, verdict, NULL);
	weir_locate_and_count_view(trip, WEIR_VIEW_DST, packet, verdict, NULL);
}
