/* The bounds of keys, and the best guess between them. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "sketch/report.h"

/* The median of d cells strays by about 1.25 deviations / sqrt(d). Four times that is rarely chance. */
#define SIGNIFICANCE (4 * 1.25)

struct amounts {
	double packets, bytes;
};

/* A tally without what its candidates hold for certain. That takes most of the noise out of a guess. */
struct remainder {
	struct weir_counts *cells;
	struct weir_counts total;
	struct amounts doubt; /* The square of the largest guess that noise alone explains. */
};

/* What a key probably has beyond its lower bound. */
struct guess {
	struct amounts more, doubt;
};

/* fmin() and fmax() are calls, for the sake of a NaN that cannot come here. */
static double lesser(double a, double b)
{
	return a < b ? a : b;
}

static double positive(double x)
{
	return x > 0 ? x : 0;
}

static double square(double x)
{
	return x * x;
}

static struct amounts mean_cell(const struct weir_shape *shape, struct weir_counts total)
{
	double width = (double)weir_shape_width(shape);

	return (struct amounts){(double)total.packets / width, (double)total.bytes / width};
}

/* From the mean deviation of a row, which one heavy key that is no candidate hardly moves. */
static struct amounts find_doubt(const struct weir_shape *shape, const struct remainder *rest)
{
	struct amounts mean = mean_cell(shape, rest->total), strays = {0};
	double width = (double)weir_shape_width(shape),
	       scale = M_PI_2 * square(SIGNIFICANCE / width) / shape->depth;

	for (size_t column = 0; column < weir_shape_width(shape); column++) {
		strays.packets += fabs((double)rest->cells[column].packets - mean.packets);
		strays.bytes += fabs((double)rest->cells[column].bytes - mean.bytes);
	}
	return (struct amounts){square(strays.packets) * scale, square(strays.bytes) * scale};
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
			weir_shape_columns(&tally->shape, weir_hash(secret, &candidate->key));

		rest->total = weir_counts_excess(rest->total, candidate->at_least);
		for (size_t row = 0; row < tally->shape.depth; row++) {
			struct weir_counts *cell = &cells[weir_shape_cell(&tally->shape, row, &columns)];

			*cell = weir_counts_excess(*cell, candidate->at_least);
		}
	}
	struct amounts mean = mean_cell(&tally->shape, rest->total);

	rest->doubt = tally->conservative ? (struct amounts){square(mean.packets), square(mean.bytes)}
					  : find_doubt(&tally->shape, rest);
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

	return lesser(median - ((double)total - median) / (double)(weir_shape_width(shape) - 1),
		      (double)cells[0]);
}

/* A negative share offsets another tally's noise. */
static struct amounts guess_more(const struct weir_tally *tally, const struct remainder *rest, uint64_t hash,
				 struct weir_counts room)
{
	struct weir_columns columns = weir_shape_columns(&tally->shape, hash);
	uint64_t packets[WEIR_MAX_DEPTH] = {0}, bytes[WEIR_MAX_DEPTH] = {0};

	/* Such cells are no sums, but the light keys have raised them all to less than the mean. */
	if (tally->conservative) {
		struct amounts mean = mean_cell(&tally->shape, rest->total);

		return (struct amounts){(double)room.packets - mean.packets, (double)room.bytes - mean.bytes};
	}
	for (size_t row = 0; row < tally->shape.depth; row++) {
		const struct weir_counts *cell = &rest->cells[weir_shape_cell(&tally->shape, row, &columns)];

		packets[row] = cell->packets;
		bytes[row] = cell->bytes;
	}
	return (struct amounts){
		lesser(weir_count_mean_min(packets, &tally->shape, rest->total.packets),
		       (double)room.packets),
		lesser(weir_count_mean_min(bytes, &tally->shape, rest->total.bytes), (double)room.bytes),
	};
}

static void add_amounts(struct amounts *sum, struct amounts more)
{
	sum->packets += more.packets;
	sum->bytes += more.bytes;
}

static int add_tally(struct weir_report *report, const struct weir_tally *tally, struct remainder *rest,
		     struct guess *guesses)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);

	WEIR_TRY(find_remainder(tally, &secret, rest));
	for (size_t i = 0; i < report->count; i++) {
		struct weir_estimate *estimate = &report->items[i];
		uint64_t hash = weir_hash(&secret, &estimate->key);
		struct weir_candidate bounds = weir_tally_bounds(tally, &estimate->key, hash);
		struct weir_counts room = weir_counts_since(bounds.at_most, bounds.at_least);

		weir_counts_add(&estimate->at_least, bounds.at_least);
		weir_counts_add(&estimate->at_most, bounds.at_most);
		if (!room.packets)
			continue;
		add_amounts(&guesses[i].more, guess_more(tally, rest, hash, room));
		add_amounts(&guesses[i].doubt, rest->doubt);
	}
	return 0;
}

uint64_t weir_between(uint64_t least, double more, uint64_t most)
{
	return more >= (double)(most - least) ? most : least + (uint64_t)round(positive(more));
}

/*
 * A key that does not stand out from the noise gets no guess, which would lift strays above keys that are
 * known to be heavier. One that does needs it, since it sent for a while before it won its slot.
 */
static uint64_t best_guess(uint64_t least, double more, double doubt, uint64_t most)
{
	return square((double)least + positive(more)) > doubt ? weir_between(least, more, most) : least;
}

int weir_report_estimate(struct weir_report *report, const struct weir_snapshot *snapshot)
{
	WEIR_AUTO_FREE struct guess *guesses = calloc(report->count + 1, sizeof(*guesses));
	struct remainder rest = {0};
	int error = guesses ? 0 : weir_out_of_memory();

	WEIR_EACH(estimate, report)
		*estimate = (struct weir_estimate){.key = estimate->key, .text = estimate->text};
	/* Tally by tally, so that each matrix passes through the cache once. */
	WEIR_EACH(census, snapshot)
		WEIR_EACH(tally, &census->ledgers[report->view])
			if (!error && tally->total.packets)
				error = add_tally(report, tally, &rest, guesses);
	free(rest.cells);
	for (size_t i = 0; !error && i < report->count; i++) {
		struct weir_estimate *estimate = &report->items[i];

		estimate->likely.packets = best_guess(estimate->at_least.packets, guesses[i].more.packets,
						      guesses[i].doubt.packets, estimate->at_most.packets);
		estimate->likely.bytes = best_guess(estimate->at_least.bytes, guesses[i].more.bytes,
						    guesses[i].doubt.bytes, estimate->at_most.bytes);
	}
	return error;
}
