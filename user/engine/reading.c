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

/* Each CPU's version only grows, so their sum tells whether any has changed. */
static uint64_t sum_spills(struct weir_plane *plane, const struct weir_ledger *ledger, bool *spilling)
{
	uint64_t sum = 0;

	__atomic_thread_fence(__ATOMIC_ACQUIRE);
	WEIR_EACH(tally, ledger) {
		uint32_t version = __atomic_load_n(&WEIR_PLANE_ARRAY(plane, totals)[tally->writer].spills,
						   __ATOMIC_ACQUIRE);

		*spilling |= version % 2;
		sum += version;
	}
	return sum;
}

static void add_up_piece(struct weir_tally *tally, uint32_t index, const struct weir_piece *piece,
			 const struct weir_big_piece *big)
{
	size_t first = (size_t)index * WEIR_PIECE_CELLS;
	size_t count = weir_min(weir_shape_cells(&tally->shape) - first, WEIR_PIECE_CELLS);

	for (size_t i = 0; i < count; i++)
		tally->cells[first + i] = weir_cell_value(piece->words[i], &big->cells[i]);
}

static int read_piece(struct weir_plane *plane, enum weir_view view, uint32_t index,
		      struct weir_piece *pieces, struct weir_ledger *ledger)
{
	/* Zeroes, in place of pages that would each have to be mapped. */
	static struct weir_big_piece unspilled;
	const struct weir_big_piece *big = weir_plane_array(plane, WEIR_ARRAY_big_src + view);

	for (struct weir_patience patience = {0};;) {
		bool spilling = false;
		uint64_t spills = sum_spills(plane, ledger, &spilling);

		WEIR_TRY(
			plane->backend->read_piece(&plane->stores[WEIR_ARRAY_cms_src + view], index, pieces));
		WEIR_EACH(tally, ledger)
			add_up_piece(tally, index, &pieces[tally->writer],
				     spills ? &big[(size_t)tally->writer * plane->settings.pieces + index]
					    : &unspilled);
		if (sum_spills(plane, ledger, &spilling) == spills && !spilling)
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
