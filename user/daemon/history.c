#include "daemon/history.h"

#include <string.h>

#include "base/error.h"
#include "daemon/slices.h"

static void slice_free(struct weir_slice *slice)
{
	WEIR_EACH(part, &slice->parts)
		weir_writer_free(&part->bytes);
	free(slice->parts.items);
}

static void remove_slice(struct weir_history *history, struct weir_slice *slice)
{
	slice_free(slice);
	memmove(slice, slice + 1, (history->slices.items + --history->slices.count - slice) * sizeof(*slice));
}

static struct weir_part *part_of(const struct weir_slice *slice, uint64_t identity)
{
	WEIR_EACH(part, &slice->parts)
		if (part->identity == identity)
			return part;
	return NULL;
}

static struct weir_series *series_of(struct weir_history *history, uint64_t identity)
{
	WEIR_EACH(series, &history->series)
		if (series->identity == identity)
			return series;
	return NULL;
}

static bool was_sampled(const struct weir_history *history, const struct weir_plane *plane)
{
	WEIR_EACH(series, &history->series)
		if (strcmp(series->opening.items->name, plane->name) == 0)
			return true;
	return false;
}

static uint64_t frames_of(struct weir_plane *plane)
{
	uint64_t frames = 0;

	for (uint32_t cpu = 0; cpu < plane->cpus; cpu++)
		frames += WEIR_READ(WEIR_PLANE_ARRAY(plane, totals)[cpu].frames.packets);
	return frames;
}

static int sample_view(struct weir_history *history, struct weir_plane *plane, enum weir_view view,
		       bool followed, struct weir_slice *slice)
{
	struct weir_part part = {plane->stores[WEIR_ARRAY_cms_src + view].identity};
	struct weir_series *series = series_of(history, part.identity);
	uint64_t frames = frames_of(plane), started = plane->settings.view_started[view];
	/* Of a plane that is older than the slice and new to it, nobody knows when the counts came. */
	bool counts = series || followed || started >= slice->start;
	bool quiet = series && series->frames == frames;

	if (!series) {
		series = WEIR_PUSH(&history->series);
		*series = (struct weir_series){part.identity, view, .since = counts ? started : slice->end};
	}
	series->seen = true;
	if (quiet && series->settled)
		return 0;
	series->settled = quiet;
	series->frames = frames;

	int error = weir_slice_cut(plane, view, &series->opening, counts ? &part.bytes : NULL);

	if (part.bytes.size)
		*WEIR_PUSH(&slice->parts) = part;
	return error;
}

static void forget_unseen(struct weir_history *history)
{
	for (size_t i = history->series.count; i-- > 0;) {
		struct weir_series *series = &history->series.items[i];

		if (series->seen) {
			series->seen = false;
			continue;
		}
		WEIR_EACH(slice, &history->slices) {
			struct weir_part *part = part_of(slice, series->identity);

			if (part) {
				weir_writer_free(&part->bytes);
				*part = slice->parts.items[--slice->parts.count];
			}
		}
		weir_snapshot_free(&series->opening);
		*series = history->series.items[--history->series.count];
	}
}

/* A window that ends inside a slice gets all of it, so this joins the two that are shortest for their age. */
static int coarsen(struct weir_history *history)
{
	struct weir_slice *slices = history->slices.items, *best = slices;
	double least = -1;

	for (struct weir_slice *older = slices; older + 1 < slices + history->slices.count; older++) {
		double excess = (double)(older[1].end - older->start) /
				(double)(weir_excess(history->sampled, older[1].end) + WEIR_SECOND);

		if (least < 0 || excess < least) {
			least = excess;
			best = older;
		}
	}
	WEIR_EACH(part, &best[1].parts) {
		struct weir_part *into = part_of(best, part->identity);

		if (into) {
			WEIR_TRY(weir_slice_join(&into->bytes, &part->bytes));
		} else {
			*WEIR_PUSH(&best->parts) = *part;
			part->bytes = (struct weir_writer){0};
		}
	}
	best->end = best[1].end;
	remove_slice(history, best + 1);
	return 0;
}

static int sample(struct weir_history *history, struct weir_planes *planes)
{
	uint64_t now = weir_plane_now(planes->items);
	struct weir_slice *slice = WEIR_PUSH(&history->slices);

	*slice = (struct weir_slice){history->sampled ? history->sampled : now, now};
	history->sampled = now;
	WEIR_EACH(plane, planes) {
		bool followed = was_sampled(history, plane);

		WEIR_EACH_VIEW(view)
			if (plane->settings.features >> view & 1)
				WEIR_TRY(sample_view(history, plane, view, followed, slice));
	}
	/* A slice holds what came while it was read, too. */
	slice->end = weir_plane_now(planes->items);
	forget_unseen(history);
	while (history->slices.items->end + history->reach < now)
		remove_slice(history, history->slices.items);
	while (history->slices.count > WEIR_MOST_SLICES || (history->slices.count > WEIR_FEWEST_SLICES &&
							    weir_history_size(history) > WEIR_HISTORY_BYTES))
		WEIR_TRY(coarsen(history));
	return 0;
}

int weir_history_sample(struct weir_history *history, struct weir_planes *planes)
{
	int error = planes->count ? sample(history, planes) : 0;

	if (error || !planes->count)
		weir_history_free(history);
	return error;
}

void weir_history_write(const struct weir_history *history, enum weir_view view, uint64_t duration,
			struct weir_writer *writer)
{
	if (!history->slices.count)
		return;
	const struct weir_slice *last = &history->slices.items[history->slices.count - 1], *first = last;

	while (first > history->slices.items && last->end - first->start < duration)
		first--;
	WEIR_EACH(series, &history->series) {
		if (series->view != view)
			continue;
		weir_slice_put_span(series->opening.items, last->end - weir_max(first->start, series->since),
				    writer);
		for (const struct weir_slice *slice = first; slice <= last; slice++) {
			const struct weir_part *part = part_of(slice, series->identity);

			if (part)
				weir_put_bytes(writer, part->bytes.bytes, part->bytes.size);
		}
	}
}

size_t weir_history_size(const struct weir_history *history)
{
	size_t size = 0;

	WEIR_EACH(slice, &history->slices)
		WEIR_EACH(part, &slice->parts)
			size += part->bytes.capacity;
	return size;
}

void weir_history_free(struct weir_history *history)
{
	WEIR_EACH(series, &history->series)
		weir_snapshot_free(&series->opening);
	WEIR_EACH(slice, &history->slices)
		slice_free(slice);
	free(history->series.items);
	free(history->slices.items);
	*history = (struct weir_history){.reach = history->reach};
}
