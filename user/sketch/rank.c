/* Finds the heaviest keys of a snapshot. */
#include "base/error.h"
#include "base/memory.h"
#include "sketch/report.h"
#include "sketch/shortlist.h"

/* A full estimate costs a lookup in every tally, so only the keys with the best evidence get one. */
#define SHORTLIST_FACTOR 4
#define SHORTEST_SHORTLIST 512

/* Never by the upper bound: in a flood that is mostly noise. */
static int compare_heaviest_first(const void *first, const void *second, void *by_bytes)
{
	const struct weir_estimate *a = first, *b = second;
	uint64_t weight_a = weir_counts_measure(a->likely, *(bool *)by_bytes);
	uint64_t weight_b = weir_counts_measure(b->likely, *(bool *)by_bytes);

	if (weight_a != weight_b)
		return (weight_a < weight_b) - (weight_a > weight_b);
	return weir_break_tie(&a->key, a->text, &b->key, b->text);
}

/* Keeps every key that may have the share, unless that is twice its likely count: then it is noise. */
static void keep_over(struct weir_report *report, const struct weir_ranking *ranking)
{
	/* The product can round up past a key that has exactly the share. */
	double threshold =
		ranking->over * (double)weir_counts_measure(report->total, ranking->by_bytes) * (1 - 1e-12);
	size_t kept = 0;

	WEIR_EACH(estimate, report)
		if ((double)weir_counts_measure(estimate->at_most, ranking->by_bytes) >= threshold &&
		    (double)weir_counts_measure(estimate->likely, ranking->by_bytes) >= threshold / 2)
			report->items[kept++] = *estimate;
	report->count = kept;
}

int weir_report_rank(struct weir_report *report, const struct weir_snapshot *snapshot,
		     const struct weir_ranking *ranking)
{
	size_t wanted = weir_min(ranking->keys, UINT32_MAX);
	bool by_bytes = ranking->by_bytes;

	if (ranking->over * (double)wanted > 2)
		wanted = (size_t)(2 / ranking->over);

	WEIR_CLEANUP(weir_shortlist_free)
	struct weir_shortlist list = {weir_max(wanted * SHORTLIST_FACTOR, SHORTEST_SHORTLIST), !by_bytes,
				      by_bytes};

	WEIR_TRY(weir_shortlist_fill(&list, snapshot, report->view));
	free(report->items);
	report->count = 0;
	report->items = calloc(list.count + 1, sizeof(*report->items));
	if (!report->items)
		return weir_out_of_memory();
	WEIR_EACH(nominee, &list)
		report->items[report->count++] =
			(struct weir_estimate){nominee->candidate->key, .text = nominee->candidate->text};
	WEIR_TRY(weir_report_estimate(report, snapshot));
	keep_over(report, ranking);
	qsort_r(report->items, report->count, sizeof(*report->items), compare_heaviest_first, &by_bytes);
	report->count = weir_min(report->count, ranking->keys);
	return 0;
}
