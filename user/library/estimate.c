/* What a sketch can tell. */
#include <math.h>

#include "library/sketch.h"
#include "sketch/report.h"
#include "sketch/text_key.h"

static struct weir_candidate bounds_of(const struct weir_sketch *sketch, const void *key, size_t length)
{
	struct weir_candidate sum = {weir_key_of_text(key, length)};

	WEIR_EACH(pane, sketch) {
		struct weir_candidate bounds = weir_counter_bounds(pane, &sum.key);

		weir_counts_add(&sum.at_least, bounds.at_least);
		weir_counts_add(&sum.at_most, bounds.at_most);
	}
	return sum;
}

uint64_t weir_sketch_estimate(const struct weir_sketch *sketch, const void *key, size_t length)
{
	return bounds_of(sketch, key, length).at_most.packets;
}

uint64_t weir_sketch_lower_bound(const struct weir_sketch *sketch, const void *key, size_t length)
{
	return bounds_of(sketch, key, length).at_least.packets;
}

uint64_t weir_sketch_count_mean_min(const struct weir_sketch *sketch, const void *key, size_t length)
{
	struct weir_candidate bounds = bounds_of(sketch, key, length);
	const struct weir_shape *shape = &sketch->items->matrix.shape;
	uint64_t hash = weir_hash(&sketch->items->secret, &bounds.key), cells[WEIR_MAX_DEPTH] = {0};

	WEIR_EACH(pane, sketch) {
		struct weir_columns columns = weir_columns_of(hash, shape->width_bits);

		/* Conservative Update has left the noise out already. */
		if (pane->matrix.conservative)
			return bounds.at_most.packets;
		for (size_t row = 0; row < shape->depth; row++)
			cells[row] +=
				pane->matrix.cells[row << shape->width_bits | weir_columns_next(&columns)]
					.packets;
	}
	return weir_between(bounds.at_least.packets,
			    weir_count_mean_min(cells, shape, weir_sketch_total(sketch)) -
				    (double)bounds.at_least.packets,
			    bounds.at_most.packets);
}

static int list_hitters(const struct weir_sketch *sketch, const struct weir_ranking *ranking,
			struct weir_hitter **hitters, size_t *count)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	size_t size = 1;

	WEIR_TRY(weir_sketch_read(sketch, &snapshot));
	WEIR_TRY(weir_report_init(&report, &snapshot, WEIR_VIEW_TEXT));
	WEIR_TRY(weir_report_rank(&report, &snapshot, ranking));
	WEIR_EACH(estimate, &report)
		size += sizeof(**hitters) + estimate->text->length + 1;

	struct weir_hitter *next = malloc(size);

	if (!next)
		return weir_out_of_memory();
	char *keys = (char *)(next + report.count);

	*hitters = next;
	*count = report.count;
	WEIR_EACH(estimate, &report) {
		*next++ = (struct weir_hitter){keys, estimate->text->length, estimate->at_least.packets,
					       estimate->likely.packets, estimate->at_most.packets};
		keys = mempcpy(keys, estimate->text->bytes, estimate->text->length + 1);
	}
	return 0;
}

int weir_sketch_top(const struct weir_sketch *sketch, size_t k, struct weir_hitter **hitters, size_t *count)
{
	return list_hitters(sketch, &(struct weir_ranking){.keys = k}, hitters, count);
}

int weir_sketch_heavy_hitters(const struct weir_sketch *sketch, double share, struct weir_hitter **hitters,
			      size_t *count)
{
	if (!(share > 0 && share <= 1))
		return weir_bad_input("a share of %g is out of range; give more than 0 and at most 1", share);
	return list_hitters(sketch, &(struct weir_ranking){.keys = SIZE_MAX, .over = share}, hitters, count);
}

uint64_t weir_sketch_total(const struct weir_sketch *sketch)
{
	return sketch->closed_total + weir_sketch_newest(sketch)->matrix.total.packets;
}

uint64_t weir_sketch_error(const struct weir_sketch *sketch)
{
	return (uint64_t)ceil(M_E * (double)weir_sketch_total(sketch) / weir_sketch_width(sketch));
}

uint64_t weir_sketch_distinct(const struct weir_sketch *sketch)
{
	struct weir_distinct distinct = {0};

	WEIR_EACH(pane, sketch)
		weir_distinct_unite(&distinct, &pane->distinct);
	return weir_distinct_estimate(&distinct);
}

uint32_t weir_sketch_width(const struct weir_sketch *sketch)
{
	return weir_shape_width(&sketch->items->matrix.shape);
}

uint32_t weir_sketch_depth(const struct weir_sketch *sketch)
{
	return sketch->items->matrix.shape.depth;
}
