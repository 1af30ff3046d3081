#include "sketch/report.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/view.h"

static int refuse_untracked(const struct weir_census *census, enum weir_view view)
{
	if (census->mode == WEIR_MODE_OFFLINE || view == WEIR_VIEW_TEXT)
		return weir_bad_input("%s has no %s view; choose from %s with --view", census->name,
				      weir_view_name(view), weir_format_views(census->tracked).text);
	return weir_bad_input("%s does not track the %s view; add it with `weir attach %s --track %s`",
			      census->name, weir_view_name(view), census->name,
			      weir_format_views(census->tracked | 1U << view).text);
}

static int add_total(struct weir_counts *sum, struct weir_counts more)
{
	if (__builtin_add_overflow(sum->packets, more.packets, &sum->packets) ||
	    __builtin_add_overflow(sum->bytes, more.bytes, &sum->bytes))
		return weir_fail(EOVERFLOW,
				 "the counts add up to more than 64 bits hold; look at them one by one");
	return 0;
}

int weir_report_init(struct weir_report *report, const struct weir_snapshot *snapshot, enum weir_view view)
{
	double error = 0;

	*report = (struct weir_report){.view = view};
	WEIR_EACH(census, snapshot) {
		const struct weir_ledger *ledger = &census->ledgers[view];

		if (!(census->tracked >> view & 1))
			return refuse_untracked(census, view);
		if (view == WEIR_VIEW_NET && census != snapshot->items &&
		    memcmp(report->net_lengths, census->net_lengths, sizeof(report->net_lengths)) != 0)
			return weir_bad_input(
				"%s and %s count networks of different lengths; look at one at a time",
				snapshot->items->name, census->name);
		memcpy(report->net_lengths, census->net_lengths, sizeof(report->net_lengths));
		report->duration = weir_max(report->duration, ledger->duration);
		report->delta = fmax(report->delta, exp(-(double)census->shape.depth));
		WEIR_EACH(tally, ledger) {
			WEIR_TRY(add_total(&report->total, tally->total));
			error += (double)tally->total.packets / (double)weir_shape_width(&tally->shape);
		}
	}
	report->error_packets = (uint64_t)fmin(ceil(M_E * error), 0x1p63);
	return 0;
}

void weir_report_free(struct weir_report *report)
{
	free(report->items);
	*report = (struct weir_report){0};
}

/* A tally without what its candidates hold for certain. That takes most of the noise out of a guess. */
struct remainder {
	struct weir_counts *cells;
	struct weir_counts total;
};

struct guess {
	double packets, bytes;
};

static void take_out(struct weir_counts *from, struct weir_counts part)
{
	*from = (struct weir_counts){weir_excess(from->packets, part.packets),
				     weir_excess(from->bytes, part.bytes)};
}

static int find_remainder(const struct weir_tally *tally, const struct weir_secret *secret,
			  struct remainder *rest)
{
	size_t size = weir_shape_cells(&tally->shape) * sizeof(*rest->cells);
	struct weir_counts *cells = realloc(rest->cells, size);

	if (!cells)
		return weir_out_of_memory();
	*rest = (struct remainder){memcpy(cells, tally->cells, size), tally->total};
	for (size_t i = 0; i < weir_tally_candidate_count(tally); i++) {
		const struct weir_candidate *candidate = &tally->candidates[i];
		struct weir_columns columns =
			weir_columns_of(weir_hash(secret, &candidate->key), tally->shape.width_bits);

		take_out(&rest->total, candidate->at_least);
		for (size_t row = 0; row < tally->shape.depth; row++)
			take_out(&cells[row << tally->shape.width_bits | weir_columns_next(&columns)],
				 candidate->at_least);
	}
	return 0;
}

double weir_count_mean_min(uint64_t *cells, const struct weir_shape *shape, uint64_t total)
{
	for (size_t sorted = 1; sorted < shape->depth; sorted++) {
		for (size_t i = sorted; i > 0; i--) {
			uint64_t smaller = weir_min(cells[i - 1], cells[i]);

			cells[i] = weir_max(cells[i - 1], cells[i]);
			cells[i - 1] = smaller;
		}
	}
	size_t below = (shape->depth - 1) / 2, above = shape->depth / 2;
	double median = ((double)cells[below] + (double)cells[above]) / 2;

	return fmin(median - ((double)total - median) / (double)(weir_shape_width(shape) - 1),
		    (double)cells[0]);
}

/* Adds what the key probably has beyond its lower bound. A negative share offsets another tally's noise. */
static void add_guess(const struct weir_tally *tally, const struct remainder *rest, uint64_t hash,
		      struct weir_counts room, struct guess *guess)
{
	struct weir_columns columns = weir_columns_of(hash, tally->shape.width_bits);
	uint64_t packets[WEIR_MAX_DEPTH] = {0}, bytes[WEIR_MAX_DEPTH] = {0};

	for (size_t row = 0; row < tally->shape.depth; row++) {
		const struct weir_counts *cell =
			&rest->cells[row << tally->shape.width_bits | weir_columns_next(&columns)];

		packets[row] = cell->packets;
		bytes[row] = cell->bytes;
	}
	guess->packets +=
		fmin(weir_count_mean_min(packets, &tally->shape, rest->total.packets), (double)room.packets);
	guess->bytes +=
		fmin(weir_count_mean_min(bytes, &tally->shape, rest->total.bytes), (double)room.bytes);
}

static int add_tally(struct weir_report *report, const struct weir_tally *tally, struct remainder *rest,
		     struct guess *guesses)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);

	if (!tally->conservative)
		WEIR_TRY(find_remainder(tally, &secret, rest));
	for (size_t i = 0; i < report->count; i++) {
		struct weir_estimate *estimate = &report->items[i];
		uint64_t hash = weir_hash(&secret, &estimate->key);
		struct weir_candidate bounds = weir_tally_bounds(tally, &estimate->key, hash);
		struct weir_counts room = weir_counts_since(bounds.at_most, bounds.at_least);

		weir_counts_add(&estimate->at_least, bounds.at_least);
		weir_counts_add(&estimate->at_most, bounds.at_most);
		if (room.packets && !tally->conservative)
			add_guess(tally, rest, hash, room, &guesses[i]);
	}
	return 0;
}

static uint64_t between(uint64_t least, double more, uint64_t most)
{
	return more >= (double)(most - least) ? most : least + (uint64_t)round(fmax(more, 0));
}

int weir_report_estimate(struct weir_report *report, const struct weir_snapshot *snapshot)
{
	WEIR_AUTO_FREE struct guess *guesses = calloc(report->count + 1, sizeof(*guesses));
	struct remainder rest = {0};
	int error = guesses ? 0 : weir_out_of_memory();

	WEIR_EACH(estimate, report)
		*estimate = (struct weir_estimate){.key = estimate->key};
	/* Tally by tally, so that each matrix passes through the cache once. */
	WEIR_EACH(census, snapshot)
		WEIR_EACH(tally, &census->ledgers[report->view])
			if (!error && tally->total.packets)
				error = add_tally(report, tally, &rest, guesses);
	free(rest.cells);
	for (size_t i = 0; !error && i < report->count; i++) {
		struct weir_estimate *estimate = &report->items[i];

		estimate->likely.packets =
			between(estimate->at_least.packets, guesses[i].packets, estimate->at_most.packets);
		estimate->likely.bytes =
			between(estimate->at_least.bytes, guesses[i].bytes, estimate->at_most.bytes);
	}
	return error;
}
