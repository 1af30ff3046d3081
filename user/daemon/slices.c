/*
 * Rows are read one after another, so a packet may fall before a cut in one row and after it in the next.
 * A sum of each slice's least cell would miss it. So the matrices that open a slice are read just before the
 * reading that closes the one before: cells overlap a little, while totals and slots lie end to end.
 */
#include "daemon/slices.h"

#include "base/error.h"
#include "engine/reading.h"
#include "sketch/merge.h"
#include "sketch/shortlist.h"
#include "sketch/store.h"

#define KEPT_CANDIDATES 1024

static struct weir_ledger *ledger_of(struct weir_census *census)
{
	return &census->ledgers[__builtin_ctz(census->tracked)];
}

static void sort_into_buckets(struct weir_tally *tally, const struct weir_candidate *keys, size_t count)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);

	for (size_t i = 0; i < count; i++)
		tally->room = weir_max(tally->room,
				       ++tally->starts[weir_bucket_of(weir_hash(&secret, &keys[i].key))]);
	for (uint32_t home = 1; home <= WEIR_BUCKETS; home++)
		tally->starts[home] += tally->starts[home - 1];
	for (size_t i = 0; i < count; i++)
		tally->candidates[--tally->starts[weir_bucket_of(weir_hash(&secret, &keys[i].key))]] =
			keys[i];
}

/* As one tally with the heaviest keys. The others are left to the matrix. */
static int put_slice(struct weir_census *slice, struct weir_writer *writer)
{
	const struct weir_ledger *ledger = ledger_of(slice);
	WEIR_CLEANUP(weir_tally_free) struct weir_tally sum = {0};
	WEIR_AUTO_FREE struct weir_candidate *keys = weir_calloc(KEPT_CANDIDATES, sizeof(*keys));
	int count = weir_ledger_heaviest(ledger, KEPT_CANDIDATES, keys);
	struct weir_census census = *slice;

	WEIR_TRY(count);
	WEIR_TRY(weir_tally_init(&sum, &slice->shape));
	WEIR_EACH(tally, ledger)
		WEIR_TRY(weir_tally_add_matrix(&sum, tally));
	if (!sum.total.packets)
		return 0;
	WEIR_TRY(weir_tally_reserve(&sum, count));
	sort_into_buckets(&sum, keys, count);
	*ledger_of(&census) = (struct weir_ledger){&sum, 1};
	weir_put_snapshot(writer, &(struct weir_snapshot){&census, 1});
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

/* Gives the earlier matrices the rest of the closing reading. A CPU may have woken between the two. */
static int complete(struct weir_ledger *opening, const struct weir_ledger *closing)
{
	WEIR_EACH(closed, closing) {
		struct weir_tally *tally = tally_of(opening, closed->writer);

		if (!tally) {
			tally = weir_must(weir_ledger_append(opening));
			WEIR_TRY(weir_tally_init(tally, &closed->shape));
			tally->writer = closed->writer;
		}
		tally->total = closed->total;
		WEIR_TRY(weir_tally_copy_candidates(tally, closed));
	}
	return 0;
}

int weir_slice_cut(struct weir_plane *plane, enum weir_view view, struct weir_snapshot *opening,
		   struct weir_writer *writer)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot earlier = *opening, closing = {0};

	*opening = (struct weir_snapshot){0};
	WEIR_TRY(weir_plane_read(plane, 0, opening));
	opening->items->tracked = 1U << view;
	WEIR_TRY(weir_plane_read_matrices(plane, view, ledger_of(opening->items)));
	WEIR_TRY(weir_plane_read(plane, 1U << view, &closing));
	closing.items->tracked = 1U << view;
	WEIR_TRY(complete(ledger_of(opening->items), ledger_of(closing.items)));
	weir_snapshot_subtract(&closing, &earlier);
	return writer ? put_slice(closing.items, writer) : 0;
}

int weir_slices_read(const struct weir_writer *bytes, struct weir_snapshot *snapshot)
{
	struct weir_reader reader = {bytes->bytes, bytes->size};

	while (reader.left && !reader.failed)
		WEIR_TRY(weir_get_snapshot(&reader, snapshot));
	return reader.failed ? weir_fail(EBADMSG, "the history is damaged; restart `weir run`") : 0;
}

int weir_slice_join(struct weir_writer *into, const struct weir_writer *other)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot sum = {0}, more = {0};

	WEIR_TRY(weir_slices_read(into, &sum));
	WEIR_TRY(weir_slices_read(other, &more));
	if (!sum.count || !more.count)
		return weir_fail(EINVAL, "an empty slice of history cannot be joined; restart `weir run`");
	WEIR_TRY(weir_ledger_move(ledger_of(sum.items), ledger_of(more.items)));
	weir_writer_free(into);
	return put_slice(sum.items, into);
}

void weir_slice_put_span(const struct weir_census *like, uint64_t duration, struct weir_writer *writer)
{
	struct weir_census census = *like;

	*ledger_of(&census) = (struct weir_ledger){.duration = duration};
	weir_put_snapshot(writer, &(struct weir_snapshot){&census, 1});
}
