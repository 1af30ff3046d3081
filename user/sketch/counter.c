#include "sketch/counter.h"

#include <sys/mman.h>

#define FEWEST_SHELVES 2
#define PREFETCH_DISTANCE 4

int weir_counter_init(struct weir_counter *counter, const struct weir_shape *shape, size_t top,
		      bool conservative)
{
	*counter =
		(struct weir_counter){.secret = weir_secret_of(shape->seed), .shelf_count = FEWEST_SHELVES};
	while (counter->shelf_count * WEIR_BUCKETS < weir_min(top, WEIR_MOST_TOP_KEYS))
		counter->shelf_count *= 2;
	WEIR_TRY(weir_tally_init(&counter->matrix, shape));
	counter->matrix.conservative = conservative;
	counter->matrix.room = counter->shelf_count * (WEIR_SLOTS + WEIR_ARCHIVE_WAYS);

	/* Zeroed, aligned to cache lines, and paid for only where it is touched. */
	void *shelves = mmap(NULL, counter->shelf_count * sizeof(*counter->shelves), PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (shelves == MAP_FAILED)
		return weir_out_of_memory();
	counter->shelves = shelves;
	return 0;
}

void weir_counter_free(struct weir_counter *counter)
{
	for (size_t i = 0; counter->shelves && i < counter->shelf_count; i++) {
		for (size_t home = 0; home < WEIR_BUCKETS; home++) {
			for (size_t seat = 0; seat < WEIR_SLOTS; seat++)
				free(counter->shelves[i].seated[home][seat]);
			for (size_t way = 0; way < WEIR_ARCHIVE_WAYS; way++)
				free(counter->shelves[i].archived[home][way]);
		}
	}
	if (counter->shelves)
		munmap(counter->shelves, counter->shelf_count * sizeof(*counter->shelves));
	weir_tally_free(&counter->matrix);
	*counter = (struct weir_counter){0};
}

static int find_archived(const struct weir_shelf *shelf, uint64_t home, const struct weir_key *key)
{
	for (int way = 0; way < WEIR_ARCHIVE_WAYS; way++)
		if (weir_key_equal(&shelf->table.archive[home][way].key, key))
			return way;
	return -1;
}

/* Empties the key's archive entry, and returns what it held. */
static struct weir_counts recall(struct weir_shelf *shelf, uint64_t home, const struct weir_key *key)
{
	int way = find_archived(shelf, home, key);

	if (way < 0)
		return (struct weir_counts){0};
	struct weir_counts held = shelf->table.archive[home][way].held;

	shelf->table.archive[home][way] = (struct weir_archived){0};
	return held;
}

/* The lobby's key takes a seat, with all that is known to be its own. */
static void admit(struct weir_shelf *shelf, uint64_t seat, struct weir_arrival *arrival,
		  struct weir_text *text, uint64_t evidence)
{
	uint64_t home = weir_bucket_of(arrival->hash);
	struct weir_lobby *lobby = &shelf->lobbies[home];
	struct weir_bucket *bucket = &shelf->table.buckets[home];
	struct weir_slot *slot = &shelf->table.slots[weir_slot_index(home, seat)];
	struct weir_key leaver = {slot->high, slot->low};

	arrival->counts = weir_counts_sum(lobby->streak, recall(shelf, home, &arrival->key));
	arrival->estimate = weir_counts_lesser(arrival->estimate, lobby->unseated);
	lobby->unseated =
		weir_counts_sum(weir_counts_since(lobby->unseated, arrival->counts), weir_slot_held(slot));
	lobby->streak = (struct weir_counts){0};
	weir_candidates_admit(&shelf->table, home, seat, arrival);
	slot->held[WEIR_EVIDENCE] = arrival->counts;
	bucket->votes[0] = 0;
	bucket->votes[1 + seat] = weir_max(evidence, arrival->counts.packets);

	struct weir_text **old = &shelf->seated[home][seat];
	int way = *old ? find_archived(shelf, home, &leaver) : -1;

	free(way < 0 ? *old : shelf->archived[home][way]);
	if (way >= 0)
		shelf->archived[home][way] = *old;
	*old = text;
}

static bool outweighs(const struct weir_bucket *bucket, uint64_t evidence)
{
	return weir_max(evidence, bucket->votes[0] / WEIR_OUTVOTE_FACTOR) > bucket->due;
}

/* `due` is the weakest holder's votes at the last contest, so most arrivals need none. */
static __attribute__((noinline)) void contest(const struct weir_counter *counter,
					      const struct weir_entry *entry, uint64_t evidence)
{
	struct weir_arrival arrival = {entry->key, entry->hash};
	struct weir_shelf *shelf = weir_counter_shelf(counter, &arrival.key);
	struct weir_bucket *bucket = &shelf->table.buckets[weir_bucket_of(arrival.hash)];
	uint64_t weakest = 0;

	for (uint64_t seat = 1; seat < WEIR_SLOTS; seat++)
		weakest = bucket->votes[1 + seat] < bucket->votes[1 + weakest] ? seat : weakest;
	bucket->due = bucket->votes[1 + weakest];
	if (!outweighs(bucket, evidence))
		return;
	struct weir_text *text = weir_text_new(entry->bytes, entry->length);

	arrival.estimate = weir_tally_least_cell(&counter->matrix, arrival.hash);
	/* The archive weighs a key by its packets, at the largest scale that cannot overflow. */
	arrival.typical_length = WEIR_MOST_COUNTED / entry->total;
	/* Without memory for its text the key stays in the lobby, and every bound still holds. */
	if (text)
		admit(shelf, weakest, &arrival, text, evidence);
}

WEIR_INLINE struct weir_counts *next_cell(const struct weir_tally *matrix, size_t row,
					  struct weir_columns *columns)
{
	return &matrix->cells[row << columns->width_bits | weir_columns_next(columns)];
}

static __attribute__((noinline)) uint64_t raise_cells(const struct weir_tally *matrix, uint64_t hash,
						      struct weir_counts counts)
{
	struct weir_columns columns = weir_columns_of(hash, matrix->shape.width_bits);
	struct weir_counts *cells[WEIR_MAX_DEPTH], least = WEIR_UNBOUNDED;
	size_t depth = matrix->shape.depth;

	for (size_t row = 0; row < depth; row++) {
		cells[row] = next_cell(matrix, row, &columns);
		least = weir_counts_lesser(least, *cells[row]);
	}
	weir_counts_add(&least, counts);
	for (size_t row = 0; row < depth; row++)
		*cells[row] = (struct weir_counts){weir_max(cells[row]->packets, least.packets),
						   weir_max(cells[row]->bytes, least.bytes)};
	return least.packets;
}

WEIR_INLINE uint64_t add_to_rows(const struct weir_tally *matrix, uint32_t width_bits, size_t depth,
				 uint64_t hash, struct weir_counts counts)
{
	struct weir_columns columns = weir_columns_of(hash, width_bits);
	uint64_t least = UINT64_MAX;

	WEIR_UNROLL
	for (size_t row = 0; row < depth; row++) {
		struct weir_counts *cell = next_cell(matrix, row, &columns);

		weir_counts_add(cell, counts);
		least = weir_min(least, cell->packets);
	}
	return least;
}

/* Returns the key's new estimate. */
WEIR_INLINE uint64_t add_to_cells(const struct weir_tally *matrix, uint64_t hash, struct weir_counts counts)
{
	const struct weir_shape *shape = &matrix->shape;

	if (matrix->conservative)
		return raise_cells(matrix, hash, counts);
	if (shape->width_bits == WEIR_DEFAULT_WIDTH_BITS && shape->depth == WEIR_DEFAULT_DEPTH)
		return add_to_rows(matrix, WEIR_DEFAULT_WIDTH_BITS, WEIR_DEFAULT_DEPTH, hash, counts);
	return add_to_rows(matrix, shape->width_bits, shape->depth, hash, counts);
}

/* One unpredictable branch, where weir_candidates_find() has four. */
WEIR_INLINE int find_seat(const struct weir_candidates *table, const struct weir_arrival *arrival)
{
	uint64_t home = weir_bucket_of(arrival->hash);
	uint64_t differences = table->buckets[home].tags ^ weir_tag_of(arrival) * WEIR_TAG_LANES;

	for (uint64_t equal = (WEIR_TAG_LANES * 0x8000 - differences) & WEIR_TAG_LANES * 0x8000; equal;
	     equal &= equal - 1) {
		int seat = __builtin_ctzll(equal) / 16;
		const struct weir_slot *slot = &table->slots[weir_slot_index(home, seat)];

		if (WEIR_LIKELY(slot->high == arrival->key.high && slot->low == arrival->key.low))
			return seat;
	}
	return -1;
}

WEIR_INLINE void count_entry(struct weir_counter *counter, const struct weir_entry *entry)
{
	const struct weir_tally *matrix = &counter->matrix;
	struct weir_arrival arrival = {{entry->key.high, entry->key.low}, entry->hash};
	struct weir_counts counts = entry->counts;
	struct weir_shelf *shelf = weir_counter_shelf(counter, &arrival.key);
	uint64_t home = weir_bucket_of(arrival.hash), estimate = add_to_cells(matrix, arrival.hash, counts);
	struct weir_bucket *bucket = &shelf->table.buckets[home];
	struct weir_lobby *lobby = &shelf->lobbies[home];
	int seat = find_seat(&shelf->table, &arrival);

	if (seat >= 0) {
		weir_counts_add(&shelf->table.slots[weir_slot_index(home, seat)].held[WEIR_EVIDENCE], counts);
		bucket->votes[1 + seat] += counts.packets;
		return;
	}
	weir_distinct_add(&counter->distinct, &arrival.key);
	if (lobby->high != arrival.key.high || lobby->low != arrival.key.low)
		*lobby = (struct weir_lobby){arrival.key.high, arrival.key.low, .unseated = lobby->unseated};
	weir_counts_add(&lobby->streak, counts);
	weir_counts_add(&lobby->unseated, counts);
	bucket->votes[0] += counts.packets;

	uint64_t evidence = weir_max(lobby->streak.packets,
				     weir_excess(estimate, weir_shape_error(&matrix->shape, entry->total)));

	if (WEIR_UNLIKELY(outweighs(bucket, evidence)))
		contest(counter, entry, evidence);
}

WEIR_INLINE void prefetch(const struct weir_counter *counter, const struct weir_entry *entry)
{
	const struct weir_shelf *shelf = weir_counter_shelf(counter, &entry->key);
	uint64_t home = weir_bucket_of(entry->hash);

	__builtin_prefetch(&shelf->table.buckets[home]);
	__builtin_prefetch(&shelf->lobbies[home]);
	WEIR_UNROLL
	for (int seat = 0; seat < WEIR_SLOTS; seat++)
		__builtin_prefetch(&shelf->table.slots[weir_slot_index(home, seat)]);
}

void weir_counter_commit(struct weir_counter *counter, const struct weir_entry *entries, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (i + PREFETCH_DISTANCE < count)
			prefetch(counter, &entries[i + PREFETCH_DISTANCE]);
		count_entry(counter, &entries[i]);
	}
}

int weir_counter_add(struct weir_counter *counter, const void *bytes, size_t length,
		     struct weir_counts counts)
{
	struct weir_entry entry;
	int made = weir_counter_prepare(counter, bytes, length, counts, &entry);

	if (made <= 0)
		return made;
	count_entry(counter, &entry);
	return 0;
}

int weir_counter_remove(struct weir_counter *counter, const struct weir_key *key, uint64_t count)
{
	struct weir_arrival arrival = {*key, weir_hash(&counter->secret, key)};
	struct weir_shelf *shelf = weir_counter_shelf(counter, key);
	uint64_t home = weir_bucket_of(arrival.hash);
	struct weir_lobby *lobby = &shelf->lobbies[home];
	struct weir_bucket *bucket = &shelf->table.buckets[home];
	int seat = find_seat(&shelf->table, &arrival), way = find_archived(shelf, home, key);

	if (count >
	    weir_min(weir_counter_bounds(counter, key).at_most.packets, counter->matrix.total.packets))
		return weir_fail(ERANGE, "the key was not added that often; remove only what was added");
	add_to_cells(&counter->matrix, arrival.hash, (struct weir_counts){-count});
	counter->matrix.total.packets -= count;
	if (seat >= 0) {
		struct weir_slot *slot = &shelf->table.slots[weir_slot_index(home, seat)];
		uint64_t *held = &slot->held[WEIR_EVIDENCE].packets;

		slot->base.packets -= weir_excess(count, *held);
		*held = weir_excess(*held, count);
		bucket->votes[1 + seat] = weir_excess(bucket->votes[1 + seat], count);
		bucket->due = 0;
	}
	if (way >= 0) {
		uint64_t *held = &shelf->table.archive[home][way].held.packets;

		*held = weir_excess(*held, count);
	}
	if (lobby->high == key->high && lobby->low == key->low)
		lobby->streak.packets = weir_excess(lobby->streak.packets, count);
	return 0;
}

struct weir_candidate weir_counter_bounds(const struct weir_counter *counter, const struct weir_key *key)
{
	struct weir_arrival arrival = {*key, weir_hash(&counter->secret, key)};
	const struct weir_shelf *shelf = weir_counter_shelf(counter, key);
	uint64_t home = weir_bucket_of(arrival.hash);
	int seat = find_seat(&shelf->table, &arrival), way = seat < 0 ? find_archived(shelf, home, key) : -1;
	struct weir_candidate known = {*key, .at_most = WEIR_UNBOUNDED};

	if (seat >= 0) {
		const struct weir_slot *slot = &shelf->table.slots[weir_slot_index(home, seat)];

		known.at_least = weir_slot_held(slot);
		known.at_most = weir_counts_sum(slot->base, known.at_least);
		known.text = shelf->seated[home][seat];
	} else if (way >= 0 && shelf->table.archive[home][way].held.packets) {
		known.at_least = shelf->table.archive[home][way].held;
		known.at_most = shelf->lobbies[home].unseated;
		known.text = shelf->archived[home][way];
	}
	return weir_tally_narrow(&counter->matrix, &known, arrival.hash);
}
