/* What the live screen shows: the last interval, and the trends that led to it. */
#pragma once

#include "base/text.h"
#include "cli/options.h"

#define WEIR_TREND_LENGTH 120
#define WEIR_MOST_LIVE_ROWS 200

/* A second's worth for each interval, the newest first. Where there was no figure, it is negative. */
struct weir_trend {
	float packets[WEIR_TREND_LENGTH], bits[WEIR_TREND_LENGTH];
};

struct weir_live_row {
	const struct weir_estimate *estimate;
	const struct weir_trend *trend;
	struct weir_label key;
	enum weir_action action;
	bool watched; /* Over its limit, while `run` only observes. */
};

struct weir_feed {
	const struct weir_words *interfaces;
	enum weir_view view;
	struct weir_ranking ranking;

	struct weir_planes planes;
	struct weir_snapshot opening, interval;
	WEIR_VECTOR(struct weir_odometer) odometers;
	WEIR_VECTOR(struct weir_trail) trails;
	uint64_t opened; /* On the monotonic clock. */
	uint64_t intervals;

	uint32_t tracked;
	uint64_t sources, age; /* Since attach or reset. */
	struct weir_trend arrived, dropped;
	struct weir_report report;
	WEIR_VECTOR(struct weir_live_row) rows;
};

/* Opens the first interval. */
int weir_feed_start(struct weir_feed *feed);
/* Closes the interval and opens the next, on whatever is attached by now. */
int weir_feed_advance(struct weir_feed *feed);
/* Makes the rows of the last interval. Call it again after a change of view or ranking. */
int weir_feed_rank(struct weir_feed *feed);
void weir_feed_free(struct weir_feed *feed);
