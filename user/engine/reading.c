#include "engine/reading.h"

#include <string.h>

#include "base/error.h"
#include "sketch/table.h"

static void read_totals(struct weir_plane *plane, struct weir_census *census)
{
	const struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);

	for (const struct weir_totals *cpu = totals; cpu < totals + plane->cpus; cpu++) {
		if (!WEIR_READ(cpu->frames.packets))
			continue;
		for (int origin = 0; origin < WEIR_ORIGINS; origin++)
			census->dropped[origin] += WEIR_READ(cpu->dropped[origin]);
		census->not_ip += WEIR_READ(cpu->not_ip);
		census->malformed += WEIR_READ(cpu->malformed);
		census->aggregates += WEIR_READ(cpu->aggregates);
		census->frames.packets += WEIR_READ(cpu->frames.packets);
		census->frames.bytes += WEIR_READ(cpu->frames.bytes);
		weir_distinct_unite(&census->distinct, &cpu->sources);
	}
}

/* Of the possible CPUs, only those that have seen a frame get a tally. */
static int start_ledger(struct weir_plane *plane, enum weir_view view, struct weir_ledger *ledger)
{
	const struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);
	struct weir_shape shape = weir_plane_shape(plane);

	ledger->identity = plane->stores[WEIR_ARRAY_cms_src + view].identity;
	ledger->duration = weir_excess(weir_plane_now(plane), plane->settings.view_started[view]);
	for (uint32_t cpu = 0; cpu < plane->cpus; cpu++) {
		if (!WEIR_READ(totals[cpu].frames.packets) && !WEIR_READ(totals[cpu].frames.bytes))
			continue;
		struct weir_tally *tally = weir_ledger_append(ledger);

		if (!tally)
			return weir_out_of_memory();
		WEIR_TRY(weir_tally_init(tally, &shape));
		tally->writer = cpu;
	}
	return 0;
}

static struct weir_counts sum_first_row(const struct weir_tally *tally)
{
	struct weir_counts sum = {0};

	for (size_t column = 0; column < weir_shape_width(&tally->shape); column++)
		weir_counts_add(&sum, tally->cells[column]);
	return sum;
}

static struct weir_counts read_counts(const struct weir_counts *counts)
{
	return (struct weir_counts){WEIR_READ(counts->packets), WEIR_READ(counts->bytes)};
}

/* One CPU's share of a piece, as it is being read. */
struct share {
	struct weir_counts *cells;
	const struct weir_counts *big;
	const uint64_t *words;
	bool read[WEIR_PIECE_CELLS];
};

static void note_big_cells(struct share *share, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!share->read[i])
			share->cells[i] = read_counts(&share->big[i]);
}

/* A word stays full while it spills. Any other is right between two equal readings of its big cell. */
static bool add_words(struct share *share, size_t count)
{
	bool all = true;

	for (size_t i = 0; i < count; i++) {
		struct weir_counts moved = weir_counts_since(read_counts(&share->big[i]), share->cells[i]);

		if (!share->read[i] && !(moved.packets | moved.bytes | (share->words[i] & WEIR_WORD_FULL))) {
			share->cells[i] = weir_cell_value(share->words[i], &share->cells[i]);
			share->read[i] = true;
		}
		all &= share->read[i];
	}
	return all;
}

static int read_piece(struct weir_plane *plane, enum weir_view view, uint32_t index,
		      struct weir_piece *pieces, struct weir_ledger *ledger)
{
	const struct weir_big_piece *big = weir_plane_array(plane, WEIR_ARRAY_big_src + view);
	WEIR_AUTO_FREE struct share *shares = weir_calloc(ledger->count, sizeof(*shares));
	size_t first = (size_t)index * WEIR_PIECE_CELLS;
	size_t count = weir_min(weir_shape_cells(&ledger->items->shape) - first, WEIR_PIECE_CELLS);

	for (size_t i = 0; i < ledger->count; i++) {
		size_t cpu = ledger->items[i].writer;

		shares[i].cells = ledger->items[i].cells + first;
		shares[i].big = big[cpu * plane->settings.pieces + index].cells;
		shares[i].words = pieces[cpu].words;
	}
	for (struct weir_patience patience = {0};;) {
		bool all = true;

		for (size_t i = 0; i < ledger->count; i++)
			note_big_cells(&shares[i], count);
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		WEIR_TRY(
			plane->backend->read_piece(&plane->stores[WEIR_ARRAY_cms_src + view], index, pieces));
		__atomic_thread_fence(__ATOMIC_ACQUIRE);
		for (size_t i = 0; i < ledger->count; i++)
			all &= add_words(&shares[i], count);
		if (all)
			return 0;
		WEIR_TRY(weir_wait_for_writer(&patience));
	}
}

static int read_matrices(struct weir_plane *plane, enum weir_view view, struct weir_ledger *ledger)
{
	WEIR_AUTO_FREE struct weir_piece *pieces = weir_calloc(plane->cpus, sizeof(*pieces));

	for (uint32_t index = 0; ledger->count && index < plane->settings.pieces; index++)
		WEIR_TRY(read_piece(plane, view, index, pieces, ledger));
	/* Each row holds every packet once. */
	WEIR_EACH(tally, ledger)
		tally->total = sum_first_row(tally);
	return 0;
}

int weir_plane_read_matrices(struct weir_plane *plane, enum weir_view view, struct weir_ledger *ledger)
{
	WEIR_TRY(start_ledger(plane, view, ledger));
	return read_matrices(plane, view, ledger);
}

static int read_ledger(struct weir_plane *plane, enum weir_view view, struct weir_ledger *ledger)
{
	const struct weir_candidates *tables = weir_plane_array(plane, WEIR_ARRAY_top_src + view);

	WEIR_TRY(start_ledger(plane, view, ledger));
	WEIR_EACH(tally, ledger)
		WEIR_TRY(weir_tally_read_candidates(tally, &tables[tally->writer]));
	WEIR_TRY(read_matrices(plane, view, ledger));
	WEIR_EACH(tally, ledger)
		WEIR_TRY(weir_tally_reread_candidates(tally, &tables[tally->writer]));
	return 0;
}

int weir_plane_read(struct weir_plane *plane, uint32_t views, struct weir_snapshot *snapshot)
{
	struct weir_census *census = weir_snapshot_append(snapshot);

	if (!census)
		return weir_out_of_memory();
	memcpy(census->name, plane->name, sizeof(census->name));
	memcpy(census->net_lengths, plane->settings.net_lengths, sizeof(census->net_lengths));
	census->mode = plane->mode;
	census->shape = weir_plane_shape(plane);
	census->tracked = plane->settings.features & WEIR_ALL_VIEWS;
	census->duration = weir_excess(weir_plane_now(plane), plane->settings.started);
	WEIR_EACH_VIEW(view)
		if ((views & census->tracked) >> view & 1)
			WEIR_TRY(read_ledger(plane, view, &census->ledgers[view]));
	read_totals(plane, census);
	return 0;
}

int weir_planes_read(struct weir_planes *planes, uint32_t views, struct weir_snapshot *snapshot)
{
	WEIR_EACH(plane, planes)
		WEIR_TRY(weir_plane_read(plane, views, snapshot));
	return 0;
}
