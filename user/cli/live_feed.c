#include "cli/live_feed.h"

#include <string.h>

#include "base/clocks.h"
#include "base/view.h"
#include "dataplane/dataplane.h"
#include "engine/reading.h"
#include "policy/explain.h"

/* Enough that a key keeps its trend while it is off the screen for a few intervals of a flood. */
#define MOST_TRAILS (8 * (size_t)WEIR_MOST_LIVE_ROWS)
#define UNKNOWN (-1.0F)

/* One plane's totals when the interval opened. */
struct weir_odometer {
	uint32_t identity;
	struct weir_counts frames;
	uint64_t dropped;
};

struct weir_trail {
	enum weir_view view;
	struct weir_key key;
	uint64_t listed; /* The number of the last interval that had the key in a row. */
	struct weir_trend trend;
};

static void shift(struct weir_trend *trend, size_t intervals)
{
	for (size_t i = WEIR_TREND_LENGTH; i-- > 0;) {
		trend->packets[i] = i >= intervals ? trend->packets[i - intervals] : UNKNOWN;
		trend->bits[i] = i >= intervals ? trend->bits[i - intervals] : UNKNOWN;
	}
}

static void add_rate(struct weir_trend *trend, struct weir_counts counts, uint64_t duration)
{
	float per_second = duration ? (float)WEIR_SECOND / (float)duration : 0;

	trend->packets[0] += (float)counts.packets * per_second;
	trend->bits[0] += 8 * (float)counts.bytes * per_second;
}

static void clear_newest(struct weir_trend *trend)
{
	trend->packets[0] = trend->bits[0] = 0;
}

static struct weir_odometer odometer_of(const struct weir_feed *feed, const struct weir_snapshot *snapshot,
					size_t index)
{
	return (struct weir_odometer){feed->planes.items[index].stores[WEIR_ARRAY_totals].identity,
				      snapshot->items[index].frames,
				      weir_census_dropped(&snapshot->items[index])};
}

/* Every view is read, so that a change of view shows at once, also during a pause. */
static int read_planes(struct weir_feed *feed, struct weir_snapshot *reading)
{
	weir_planes_close(&feed->planes);
	WEIR_TRY(weir_planes_open(&feed->planes, feed->interfaces->items, feed->interfaces->count,
				  WEIR_OPEN_ATTACHED));
	return weir_planes_read(&feed->planes, WEIR_ALL_VIEWS, reading);
}

static void open_interval(struct weir_feed *feed)
{
	feed->opened = weir_monotonic_time();
	feed->odometers.count = 0;
	feed->tracked = WEIR_ALL_VIEWS;
	for (size_t i = 0; i < feed->planes.count; i++) {
		*WEIR_PUSH(&feed->odometers) = odometer_of(feed, &feed->opening, i);
		feed->tracked &= feed->opening.items[i].tracked;
	}
}

static void add_totals(struct weir_feed *feed)
{
	uint64_t elapsed = weir_monotonic_time() - feed->opened;

	clear_newest(&feed->arrived);
	clear_newest(&feed->dropped);
	feed->age = 0;
	for (size_t i = 0; i < feed->interval.count; i++) {
		const struct weir_census *census = &feed->interval.items[i];
		struct weir_odometer now = odometer_of(feed, &feed->interval, i), before = {0};

		WEIR_EACH(odometer, &feed->odometers)
			if (odometer->identity == now.identity)
				before = *odometer;
		/* Totals that are new have counted since their attach or reset. */
		uint64_t duration = before.identity ? elapsed : census->duration;

		add_rate(&feed->arrived, weir_counts_since(now.frames, before.frames), duration);
		add_rate(&feed->dropped, (struct weir_counts){now.dropped - before.dropped}, duration);
		feed->age = weir_max(feed->age, census->duration);
	}
	feed->sources = weir_snapshot_distinct(&feed->interval);
}

/* The reading that closes an interval opens the next. */
static int close_interval(struct weir_feed *feed)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot earlier = feed->opening;

	feed->opening = (struct weir_snapshot){0};
	WEIR_TRY(read_planes(feed, &feed->opening));
	WEIR_TRY(weir_snapshot_copy(&feed->interval, &feed->opening));
	weir_snapshot_subtract(&feed->interval, &earlier);
	return 0;
}

int weir_feed_start(struct weir_feed *feed)
{
	struct weir_report trial;

	shift(&feed->arrived, WEIR_TREND_LENGTH);
	shift(&feed->dropped, WEIR_TREND_LENGTH);
	WEIR_TRY(read_planes(feed, &feed->opening));
	open_interval(feed);
	return weir_report_init(&trial, &feed->opening, feed->view);
}

int weir_feed_advance(struct weir_feed *feed)
{
	feed->intervals++;
	feed->rows.count = 0;
	shift(&feed->arrived, 1);
	shift(&feed->dropped, 1);
	weir_snapshot_free(&feed->interval);

	int error = close_interval(feed);

	if (error) {
		feed->odometers.count = 0;
		weir_snapshot_free(&feed->opening);
		weir_snapshot_free(&feed->interval);
		weir_planes_close(&feed->planes);
		return error;
	}
	add_totals(feed);
	open_interval(feed);
	return 0;
}

/* The key's trail, or else a blank one, for which the key that was listed longest ago may give way. */
static struct weir_trail *find_trail(struct weir_feed *feed, const struct weir_key *key)
{
	struct weir_trail *stalest = feed->trails.items;

	WEIR_EACH(trail, &feed->trails) {
		if (trail->view == feed->view && weir_key_equal(&trail->key, key))
			return trail;
		if (trail->listed < stalest->listed)
			stalest = trail;
	}
	if (feed->trails.count < MOST_TRAILS)
		stalest = &feed->trails.items[feed->trails.count++];
	*stalest = (struct weir_trail){feed->view, *key, feed->intervals};
	shift(&stalest->trend, WEIR_TREND_LENGTH);
	return stalest;
}

static void add_row(struct weir_feed *feed, const struct weir_estimate *estimate)
{
	struct weir_trail *trail = find_trail(feed, &estimate->key);
	struct weir_live_row row = {estimate, &trail->trend,
				    weir_format_key(&estimate->key, feed->view, feed->report.net_lengths)};

	shift(&trail->trend, feed->intervals - trail->listed);
	trail->listed = feed->intervals;
	clear_newest(&trail->trend);
	add_rate(&trail->trend, estimate->likely, feed->report.duration);
	WEIR_EACH(plane, &feed->planes) {
		struct weir_explanation explanation = weir_explain(plane, feed->view, &estimate->key);

		row.action = weir_max(row.action, explanation.action);
		row.watched |= explanation.observed != NULL;
	}
	*WEIR_PUSH(&feed->rows) = row;
}

int weir_feed_rank(struct weir_feed *feed)
{
	/* Rows point at trails, so those never move. */
	if (!feed->trails.items)
		feed->trails.items = weir_calloc(MOST_TRAILS, sizeof(*feed->trails.items));
	feed->rows.count = 0;
	weir_report_free(&feed->report);
	WEIR_TRY(weir_report_init(&feed->report, &feed->interval, feed->view));
	WEIR_TRY(weir_report_rank(&feed->report, &feed->interval, &feed->ranking));
	WEIR_EACH(estimate, &feed->report)
		add_row(feed, estimate);
	return 0;
}

void weir_feed_free(struct weir_feed *feed)
{
	weir_planes_close(&feed->planes);
	weir_snapshot_free(&feed->opening);
	weir_snapshot_free(&feed->interval);
	weir_report_free(&feed->report);
	free(feed->odometers.items);
	free(feed->trails.items);
	free(feed->rows.items);
}
