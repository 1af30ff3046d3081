/* What a snapshot says about the keys of one view. */
#pragma once

#include "sketch/snapshot.h"

/* at_least <= truth <= at_most, always. */
struct weir_estimate {
	struct weir_key key;
	struct weir_counts at_least, likely, at_most;
	const struct weir_text *text; /* In the text view, the key itself. Borrowed. */
};

struct weir_report {
	enum weir_view view;
	uint32_t net_lengths[WEIR_FAMILIES];
	uint64_t duration;
	struct weir_counts total;
	/* A key's at_most.packets is further than this above the truth with probability at most delta. */
	uint64_t error_packets;
	double delta;
	uint64_t distinct; /* In the text view, about how many keys there are. */
	struct weir_estimate *items;
	size_t count;
};

struct weir_ranking {
	size_t keys; /* At most this many. */
	bool by_bytes;
	bool keys_given; /* `keys` is the user's choice, not a default. */
	double over;	 /* Only keys that may have this share of the total. */
};

/* Fills in all but the keys. Fails unless every census tracks the view. */
int weir_report_init(struct weir_report *report, const struct weir_snapshot *snapshot, enum weir_view view);
/* Estimates the keys that the caller has put in the report's items, which the report then owns. */
int weir_report_estimate(struct weir_report *report, const struct weir_snapshot *snapshot);
/* Finds the heaviest keys, and estimates them. */
int weir_report_rank(struct weir_report *report, const struct weir_snapshot *snapshot,
		     const struct weir_ranking *ranking);
void weir_report_free(struct weir_report *report);

static inline uint64_t weir_counts_measure(struct weir_counts counts, bool by_bytes)
{
	return by_bytes ? counts.bytes : counts.packets;
}

/* `least` plus `more`, kept between the bounds. */
uint64_t weir_between(uint64_t least, double more, uint64_t most);
/* The median of a key's cells, less the mean of the other cells in a row. Sorts `cells`, one a row. */
double weir_count_mean_min(uint64_t *cells, const struct weir_shape *shape, uint64_t total);
