/*
 * A cut reads the matrices, the slots, and the matrices again. The slots' windows then lie end to end, and
 * each inside its matrices', so both bounds can be summed over slices. The matrices' windows overlap a
 * little, so a slice's exact total travels apart from its tally's: in `frames`.
 */
#include "daemon/slices.h"

#include <string.h>

#include "base/error.h"
#include "engine/reading.h"
#include "sketch/merge.h"
#include "sketch/store.h"

#define KEPT_CANDIDATES 1024
/* While the CPUs are being added up, a key that is light on each must be able to stay. */
#define FOLDED_CANDIDATES 4096

static struct weir_ledger *ledger_of(struct weir_census *census)
{
	return &census->ledgers[__builtin_ctz(census->tracked)];
}

static double weight_of(const struct weir_tally *tally, const struct weir_candidate *candidate)
{
	return (double)candidate->at_least.packets / (double)(tally->total.packets + 1) +
	       (double)candidate->at_least.bytes / (double)(tally->total.bytes + 1);
}

static int compare_heaviest_first(const void *a, const void *b)
{
	return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

/* Keeps the keys that are heavier than the one at place `most`. The others are left to the matrix. */
static void keep_heaviest(struct weir_tally *tally, size_t most)
{
	size_t count = weir_tally_candidate_count(tally), weighed = 0;
	WEIR_AUTO_FREE double *weights = weir_calloc(count, sizeof(*weights));
	uint32_t kept = 0, next = 0;

	for (size_t i = 0; i < count; i++)
		if (tally->candidates[i].at_least.packets)
			weights[weighed++] = weight_of(tally, &tally->candidates[i]);
	if (weighed > most)
		qsort(weights, weighed, sizeof(*weights), compare_heaviest_first);

	double bar = weighed > most ? weights[most] : 0;
	size_t ties = 0;

	/* A flood's strays tie at one packet, and are not worth the room. Real keys that tie fill it. */
	while (weighed > most && ties < most && weights[most - 1 - ties] == bar)
		ties++;
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		for (; next < tally->starts[home + 1]; next++) {
			const struct weir_candidate *candidate = &tally->candidates[next];
			double weight = weight_of(tally, candidate);
			bool tied = weight == bar && ties && candidate->at_least.packets > 1;

			ties -= tied;
			if (candidate->at_least.packets && (weight > bar || tied))
				tally->candidates[kept++] = *candidate;
		}
		tally->starts[home + 1] = kept;
	}
}

static int put_slice(struct weir_snapshot *slice, struct weir_writer *writer)
{
	struct weir_ledger *ledger = ledger_of(slice->items);

	WEIR_EACH(tally, ledger)
		keep_heaviest(tally, FOLDED_CANDIDATES);
	WEIR_TRY(weir_snapshot_fold(slice));
	if (!ledger->count || !ledger->items->total.packets)
		return 0;
	keep_heaviest(ledger->items, KEPT_CANDIDATES);
	ledger->duration = 0;
	weir_put_snapshot(writer, slice);
	if (writer->failed)
		return weir_out_of_memory();
	writer->bytes = weir_must(realloc(writer->bytes, writer->size));
	writer->capacity = writer->size;
	return 0;
}

static struct weir_tally *tally_of(struct weir_ledger *ledger, uint32_t writer)
{
	WEIR_EACH(tally, ledger)
		if (tally->writer == writer)
			return tally;
	return NULL;
}

/* Gives the earlier matrices the slots of the closing reading. A CPU may have woken between the two. */
static int share_slots(struct weir_ledger *opening, const struct weir_ledger *closing)
{
	WEIR_EACH(closed, closing) {
		struct weir_tally *tally = tally_of(opening, closed->writer);
		size_t count = weir_tally_candidate_count(closed);

		if (!tally) {
			tally = weir_must(weir_ledger_append(opening));
			WEIR_TRY(weir_tally_init(tally, &closed->shape));
			tally->writer = closed->writer;
		}
		WEIR_TRY(weir_tally_reserve(tally, count));
		memcpy(tally->candidates, closed->candidates, count * sizeof(*tally->candidates));
		memcpy(tally->starts, closed->starts, sizeof(tally->starts));
	}
	return 0;
}

static int read_view(struct weir_plane *plane, enum weir_view view, enum weir_edge edge,
		     struct weir_snapshot *reading)
{
	WEIR_TRY(weir_plane_read(plane, 1U << view, edge, reading));
	reading->items->tracked = 1U << view;
	reading->items->frames = (struct weir_counts){0};
	WEIR_EACH(tally, ledger_of(reading->items))
		weir_counts_add(&reading->items->frames, tally->total);
	return 0;
}

int weir_slice_cut(struct weir_plane *plane, enum weir_view view, struct weir_snapshot *opening,
		   struct weir_writer *writer)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot earlier = *opening, closing = {0};

	*opening = (struct weir_snapshot){0};
	WEIR_TRY(read_view(plane, view, WEIR_OPENING, opening));
	WEIR_TRY(read_view(plane, view, WEIR_CLOSING, &closing));
	WEIR_TRY(share_slots(ledger_of(opening->items), ledger_of(closing.items)));
	opening->items->frames = closing.items->frames;
	if (!writer)
		return 0;
	weir_snapshot_subtract(&closing, &earlier);
	if (earlier.count)
		closing.items->frames = weir_counts_since(closing.items->frames, earlier.items->frames);
	weir_snapshot_free(&earlier);
	return put_slice(&closing, writer);
}

static int get_slices(const struct weir_writer *bytes, struct weir_snapshot *snapshot)
{
	struct weir_reader reader = {bytes->bytes, bytes->size};

	while (reader.left && !reader.failed)
		WEIR_TRY(weir_get_snapshot(&reader, snapshot));
	return reader.failed ? weir_fail(EBADMSG, "the history is damaged; restart `weir run`") : 0;
}

int weir_slice_join(struct weir_writer *into, const struct weir_writer *other)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot sum = {0}, more = {0};

	WEIR_TRY(get_slices(into, &sum));
	WEIR_TRY(get_slices(other, &more));
	WEIR_TRY(weir_snapshot_merge(&sum, &more));
	weir_writer_free(into);
	return put_slice(&sum, into);
}

void weir_slice_put_span(const struct weir_census *like, uint64_t duration, struct weir_writer *writer)
{
	struct weir_census census = *like;

	census.frames = (struct weir_counts){0};
	*ledger_of(&census) = (struct weir_ledger){.duration = duration};
	weir_put_snapshot(writer, &(struct weir_snapshot){&census, 1});
}

int weir_slices_read(const struct weir_writer *bytes, struct weir_snapshot *snapshot)
{
	WEIR_TRY(get_slices(bytes, snapshot));
	WEIR_EACH(census, snapshot)
		WEIR_EACH_VIEW(view)
			WEIR_EACH(tally, &census->ledgers[view])
				tally->total = census->frames;
	return 0;
}
