#include "sketch/shortlist.h"

#include <string.h>

#include "base/address.h"
#include "base/error.h"
#include "base/keymap.h"
#include "base/memory.h"

#define PREFETCH_BYTES 512

/* The sums of the keys in some buckets. */
struct round {
	struct weir_keymap places; /* One more than the index in `items`. */
	struct weir_nominee *items;
	size_t count;
};

static void round_free(struct round *round)
{
	weir_keymap_free(&round->places);
	free(round->items);
}

int weir_break_tie(const struct weir_key *a, const struct weir_text *text_a, const struct weir_key *b,
		   const struct weir_text *text_b)
{
	int order = text_a && text_b ? strcmp(text_a->bytes, text_b->bytes) : 0;

	return order ? order : weir_key_compare(a, b);
}

static int compare_heaviest_first(const void *first, const void *second)
{
	const struct weir_nominee *a = first, *b = second;

	if (a->weight != b->weight)
		return a->weight < b->weight ? 1 : -1;
	return weir_break_tie(&a->candidate->key, a->candidate->text, &b->candidate->key, b->candidate->text);
}

/* A list that has overflowed is a heap, with the lightest at its root. */
static void sift_down(struct weir_shortlist *list, size_t place, struct weir_nominee nominee)
{
	for (size_t child; (child = 2 * place + 1) < list->count; place = child) {
		child += child + 1 < list->count &&
			 compare_heaviest_first(&list->items[child + 1], &list->items[child]) > 0;
		if (compare_heaviest_first(&list->items[child], &nominee) <= 0)
			break;
		list->items[place] = list->items[child];
	}
	list->items[place] = nominee;
}

static void offer(struct weir_shortlist *list, struct weir_nominee *nominee)
{
	nominee->weight = (double)nominee->evidence.packets * list->per_packet +
			  (double)nominee->evidence.bytes * list->per_byte;
	if (list->count < list->most) {
		list->items[list->count++] = *nominee;
		return;
	}
	for (size_t place = list->overflowed ? 0 : list->count / 2; place-- > 0;)
		sift_down(list, place, list->items[place]);
	list->overflowed = true;
	if (compare_heaviest_first(nominee, list->items) < 0)
		sift_down(list, 0, *nominee);
}

static int gather(struct round *round, const struct weir_tally *tally, uint32_t first, uint32_t last,
		  bool alone)
{
	if (!tally->candidates)
		return 0;
	/* For the next round, which comes back here after all the other tallies. */
	weir_prefetch(&tally->candidates[tally->starts[last]], PREFETCH_BYTES);
	for (uint32_t i = tally->starts[first]; i < tally->starts[last]; i++) {
		const struct weir_candidate *candidate = &tally->candidates[i];
		struct weir_counts evidence = weir_tally_evidence(tally, candidate);

		if (!evidence.packets)
			continue;
		uint32_t unseen = 0,
			 *place = alone ? &unseen : weir_keymap_insert(&round->places, &candidate->key);

		if (!place)
			return weir_out_of_memory();
		if (!*place) {
			round->items[round->count++] = (struct weir_nominee){.candidate = candidate};
			*place = (uint32_t)round->count;
		}
		weir_counts_add(&round->items[*place - 1].evidence, evidence);
	}
	return 0;
}

int weir_shortlist_fill(struct weir_shortlist *list, const struct weir_snapshot *snapshot,
			enum weir_view view)
{
	WEIR_CLEANUP(round_free) struct round round = {0};
	const struct weir_tally *any = NULL;
	size_t tallies = 0, candidates = 0;
	/* Under one seed a key has one bucket. A bucket's sums fit the cache, and those of all do not. */
	uint32_t buckets = 1;

	WEIR_EACH(census, snapshot) {
		WEIR_EACH(tally, &census->ledgers[view]) {
			buckets = any && any->shape.seed != tally->shape.seed ? WEIR_BUCKETS : buckets;
			any = tally;
			tallies++;
			candidates += weir_tally_candidate_count(tally);
		}
	}
	list->items = reallocarray(NULL, weir_min(list->most, candidates) + 1, sizeof(*list->items));
	round.items = reallocarray(NULL, candidates + 1, sizeof(*round.items));
	if (!list->items || !round.items)
		return weir_out_of_memory();
	for (uint32_t home = 0; home < WEIR_BUCKETS; home += buckets) {
		round.count = 0;
		weir_keymap_clear(&round.places);
		WEIR_EACH(census, snapshot)
			WEIR_EACH(tally, &census->ledgers[view])
				WEIR_TRY(gather(&round, tally, home, home + buckets, tallies == 1));
		WEIR_EACH(nominee, &round)
			offer(list, nominee);
	}
	return 0;
}

void weir_shortlist_free(struct weir_shortlist *list)
{
	free(list->items);
}

/* The sum of each tally's bounds is tighter than the bound of the summed matrix. */
static void add_bounds(const struct weir_tally *tally, struct weir_candidate *keys, size_t count)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);

	/* In order, all of it comes from memory sooner than the keys' lines would one by one. */
	weir_prefetch(tally->cells,
		      weir_min(weir_shape_cells(&tally->shape), count * 8) * sizeof(*tally->cells));
	weir_prefetch(tally->candidates, weir_tally_candidate_count(tally) * sizeof(*tally->candidates));
	for (struct weir_candidate *sum = keys; sum < keys + count; sum++) {
		struct weir_candidate own =
			weir_tally_bounds(tally, &sum->key, weir_hash(&secret, &sum->key));

		weir_counts_add(&sum->at_least, own.at_least);
		weir_counts_add(&sum->at_most, own.at_most);
	}
}

int weir_ledger_heaviest(const struct weir_ledger *ledger, size_t most, struct weir_candidate *keys)
{
	struct weir_counts total = weir_ledger_total(ledger);
	WEIR_CLEANUP(weir_shortlist_free)
	struct weir_shortlist list = {most, 1 / (double)(total.packets + 1), 1 / (double)(total.bytes + 1)};
	int count = 0;

	WEIR_TRY(weir_shortlist_fill(
		&list, &(struct weir_snapshot){&(struct weir_census){.ledgers = {*ledger}}, 1}, 0));
	qsort(list.items, list.count, sizeof(*list.items), compare_heaviest_first);
	/* Where not all keys fit, those of one packet are a flood's strays, and not worth their bytes. */
	WEIR_EACH(nominee, &list)
		if (!list.overflowed || nominee->evidence.packets > 1)
			keys[count++] = (struct weir_candidate){nominee->candidate->key};
	WEIR_EACH(tally, ledger)
		add_bounds(tally, keys, count);
	return count;
}
