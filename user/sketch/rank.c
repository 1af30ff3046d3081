/* Finds the heaviest keys of a snapshot. */
#include <string.h>

#include "base/address.h"
#include "base/error.h"
#include "base/keymap.h"
#include "base/memory.h"
#include "sketch/report.h"

/* A full estimate costs a lookup in every tally, so only the keys with the best evidence get one. */
#define SHORTLIST_FACTOR 4
#define SHORTEST_SHORTLIST 512

struct gathering {
	struct weir_keymap positions; /* One more than the index in the report. */
	size_t capacity;
};

static void gathering_free(struct gathering *gathering)
{
	weir_keymap_free(&gathering->positions);
}

static int gather(struct weir_report *report, struct gathering *gathering,
		  const struct weir_candidate *candidate, struct weir_counts evidence)
{
	if (!evidence.packets)
		return 0;
	uint32_t *position = weir_keymap_insert(&gathering->positions, &candidate->key);

	if (!position)
		return weir_out_of_memory();
	if (!*position) {
		if (report->count == gathering->capacity) {
			gathering->capacity = 2 * gathering->capacity + 4096;
			struct weir_estimate *items =
				reallocarray(report->items, gathering->capacity, sizeof(*items));

			if (!items)
				return weir_out_of_memory();
			report->items = items;
		}
		report->items[report->count++] =
			(struct weir_estimate){.key = candidate->key, .text = candidate->text};
		*position = (uint32_t)report->count;
	}
	weir_counts_add(&report->items[*position - 1].likely, evidence);
	return 0;
}

/* Never by the upper bound: in a flood that is mostly noise. */
static int compare_heaviest_first(const void *first, const void *second, void *by_bytes)
{
	const struct weir_estimate *a = first, *b = second;
	uint64_t weight_a = weir_counts_measure(a->likely, *(bool *)by_bytes);
	uint64_t weight_b = weir_counts_measure(b->likely, *(bool *)by_bytes);

	if (weight_a != weight_b)
		return (weight_a < weight_b) - (weight_a > weight_b);
	int order = a->text ? strcmp(a->text->bytes, b->text->bytes) : 0;

	return order ? order : weir_key_compare(&a->key, &b->key);
}

/* Drops, without sorting, the keys whose weight has fewer bits than that of the last one kept. */
static void drop_light(struct weir_report *report, size_t keep, bool by_bytes)
{
	size_t with_bits[64] = {0}, heavier = 0, kept = 0;
	int bits = 63;

	WEIR_EACH(estimate, report)
		with_bits[63 - __builtin_clzll(weir_counts_measure(estimate->likely, by_bytes) | 1)]++;
	while (bits > 0 && (heavier += with_bits[bits]) < keep)
		bits--;
	WEIR_EACH(estimate, report)
		if ((weir_counts_measure(estimate->likely, by_bytes) | 1) >> bits)
			report->items[kept++] = *estimate;
	report->count = kept;
}

static void keep_heaviest(struct weir_report *report, size_t keep, bool by_bytes)
{
	drop_light(report, keep, by_bytes);
	if (report->count)
		qsort_r(report->items, report->count, sizeof(*report->items), compare_heaviest_first,
			&by_bytes);
	report->count = weir_min(report->count, keep);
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
	WEIR_CLEANUP(gathering_free) struct gathering gathering = {0};
	size_t wanted = weir_min(ranking->keys, UINT32_MAX);

	if (ranking->over * (double)wanted > 2)
		wanted = (size_t)(2 / ranking->over);
	report->count = 0;
	WEIR_EACH(census, snapshot)
		WEIR_EACH(tally, &census->ledgers[report->view])
			for (size_t i = 0; i < weir_tally_candidate_count(tally); i++)
				WEIR_TRY(gather(report, &gathering, &tally->candidates[i],
						weir_tally_evidence(tally, &tally->candidates[i])));
	keep_heaviest(report, weir_max(wanted * SHORTLIST_FACTOR, SHORTEST_SHORTLIST), ranking->by_bytes);
	WEIR_TRY(weir_report_estimate(report, snapshot));
	keep_over(report, ranking);
	keep_heaviest(report, ranking->keys, ranking->by_bytes);
	return 0;
}
