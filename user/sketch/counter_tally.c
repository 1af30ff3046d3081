/* Turns a counter into a tally, and back. */
#include "base/error.h"
#include "base/memory.h"
#include "sketch/counter.h"
#include "sketch/text_key.h"

static void list_key(const struct weir_counter *counter, struct weir_key key, struct weir_tally *tally)
{
	tally->candidates[tally->starts[WEIR_BUCKETS]++] = weir_counter_bounds(counter, &key);
}

static void list_bucket(const struct weir_counter *counter, const struct weir_shelf *shelf, uint32_t home,
			struct weir_tally *tally)
{
	for (size_t seat = 0; seat < WEIR_SLOTS; seat++)
		if (shelf->seated[home][seat])
			list_key(counter, weir_slot_key(&shelf->slots[home][seat], 0), tally);
	for (size_t way = 0; way < WEIR_ARCHIVE_WAYS; way++)
		if (shelf->archives[home].ways[way].held.packets)
			list_key(counter, shelf->archives[home].ways[way].key, tally);
}

int weir_counter_read(const struct weir_counter *counter, const char *name, struct weir_snapshot *snapshot)
{
	const struct weir_tally *matrix = &counter->matrix;
	struct weir_census *census = weir_snapshot_append(snapshot);
	struct weir_tally *tally = census ? weir_ledger_append(&census->ledgers[WEIR_VIEW_TEXT]) : NULL;

	if (!tally)
		return weir_out_of_memory();
	snprintf(census->name, sizeof(census->name), "%s", name);
	census->mode = WEIR_MODE_OFFLINE;
	census->shape = matrix->shape;
	census->tracked = 1U << WEIR_VIEW_TEXT;
	census->frames = matrix->total;
	census->distinct = counter->distinct;
	WEIR_TRY(weir_tally_init(tally, &matrix->shape));
	memcpy(tally->cells, matrix->cells, weir_shape_cells(&matrix->shape) * sizeof(*tally->cells));
	tally->conservative = matrix->conservative;
	tally->borrows_texts = true;
	tally->room = matrix->room;
	tally->total = matrix->total;
	WEIR_TRY(weir_tally_reserve(tally, (size_t)WEIR_BUCKETS * matrix->room));
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		for (size_t i = 0; i < counter->shelf_count; i++)
			list_bucket(counter, &counter->shelves[i], home, tally);
		tally->starts[home + 1] = weir_tally_candidate_count(tally);
	}
	return 0;
}

static int compare_heaviest_first(const void *first, const void *second, void *tally)
{
	uint64_t a = weir_tally_evidence(tally, first).packets,
		 b = weir_tally_evidence(tally, second).packets;

	return (a < b) - (a > b);
}

/* Into the first free slot, or else the archive. Returns where its text belongs, or NULL. */
static struct weir_text **place(struct weir_counter *counter, const struct weir_candidate *candidate,
				uint64_t *unseated)
{
	const struct weir_key *key = &candidate->key;
	struct weir_shelf *shelf = weir_counter_shelf(counter, key);
	uint64_t hash = weir_hash(&counter->secret, key), home = weir_bucket_of(hash);
	struct weir_counts held = {candidate->at_least.packets};
	struct weir_counts at_most = {weir_tally_narrow(&counter->matrix, candidate, hash).at_most.packets};

	for (size_t seat = 0; seat < WEIR_SLOTS; seat++) {
		if (shelf->seated[home][seat])
			continue;
		weir_shelf_seat(shelf, seat, key, hash, held, at_most);
		shelf->polls[home].votes[1 + seat] = weir_tally_evidence(&counter->matrix, candidate).packets;
		*unseated = weir_excess(*unseated, held.packets);
		return &shelf->seated[home][seat];
	}
	for (size_t way = 0; way < WEIR_ARCHIVE_WAYS; way++) {
		if (shelf->archived[home][way])
			continue;
		shelf->archives[home].ways[way] = (struct weir_archived){*key, held};
		return &shelf->archived[home][way];
	}
	return NULL;
}

int weir_counter_restore(struct weir_counter *counter, const struct weir_tally *tally,
			 const struct weir_distinct *distinct)
{
	size_t count = weir_tally_candidate_count(tally);
	WEIR_AUTO_FREE struct weir_candidate *sorted = calloc(count + 1, sizeof(*sorted));
	uint64_t unseated = tally->total.packets;

	if (!sorted)
		return weir_out_of_memory();
	WEIR_TRY(weir_counter_init(counter, &tally->shape, weir_tally_ranks(tally), tally->conservative));
	counter->distinct = *distinct;
	counter->matrix.total.packets = tally->total.packets;
	for (size_t i = 0; i < weir_shape_cells(&tally->shape); i++)
		counter->matrix.cells[i].packets = tally->cells[i].packets;
	for (size_t i = 0; i < count; i++)
		sorted[i] = tally->candidates[i];
	qsort_r(sorted, count, sizeof(*sorted), compare_heaviest_first, &counter->matrix);
	for (size_t i = 0; i < count; i++) {
		struct weir_text **text = place(counter, &sorted[i], &unseated);

		if (!text)
			continue;
		*text = weir_text_new(sorted[i].text->bytes, sorted[i].text->length);
		if (!*text)
			return weir_out_of_memory();
		counter->text_bytes += (*text)->length;
	}
	for (size_t i = 0; i < counter->shelf_count; i++)
		for (size_t home = 0; home < WEIR_BUCKETS; home++)
			counter->shelves[i].lobbies[home].unseated.packets = unseated;
	return 0;
}
