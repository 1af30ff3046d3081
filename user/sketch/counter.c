#include "sketch/counter.h"

#include <sys/mman.h>

#include "sketch/cells.h"

#define FEWEST_SHELVES 2
/* Texts have room for this many of the longest keys: for each key to rank, and at the least. */
#define TEXTS_A_RANK 16
#define FEWEST_TEXTS 1536
#define PREFETCH_DISTANCE 4
#define TAG_LANES 0x0001000100010001ULL

int weir_counter_init(struct weir_counter *counter, const struct weir_shape *shape, size_t top,
		      bool conservative)
{
	*counter =
		(struct weir_counter){.secret = weir_secret_of(shape->seed), .shelf_count = FEWEST_SHELVES};
	while (counter->shelf_count * WEIR_BUCKETS < weir_min(top, WEIR_MOST_TOP_KEYS))
		counter->shelf_count *= 2;
	counter->text_room =
		weir_max(weir_min(top, WEIR_MOST_TOP_KEYS) * TEXTS_A_RANK, FEWEST_TEXTS) * WEIR_LONGEST_TEXT;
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
		if (weir_key_equal(&shelf->archives[home].ways[way].key, key))
			return way;
	return -1;
}

/* Empties the key's archive entry, and returns what it held. */
static struct weir_counts recall(struct weir_shelf *shelf, uint64_t home, const struct weir_key *key)
{
	int way = find_archived(shelf, home, key);

	if (way < 0)
		return (struct weir_counts){0};
	struct weir_counts held = shelf->archives[home].ways[way].held;

	shelf->archives[home].ways[way] = (struct weir_archived){0};
	return held;
}

WEIR_INLINE uint64_t tag_of(uint64_t hash)
{
	return (hash & 0x3fff) | 0x4000;
}

void weir_shelf_seat(struct weir_shelf *shelf, uint64_t seat, const struct weir_key *key, uint64_t hash,
		     struct weir_counts held, struct weir_counts at_most)
{
	uint64_t home = weir_bucket_of(hash), *tags = &shelf->polls[home].tags;

	*tags = (*tags & ~(0xffffULL << seat * 16)) | tag_of(hash) << seat * 16;
	shelf->slots[home][seat] =
		(struct weir_slot){key->high, key->low, {held}, weir_counts_since(at_most, held)};
}

/* The lobby's key takes a seat, with all that is known to be its own. */
static void admit(struct weir_counter *counter, uint64_t seat, const struct weir_entry *entry,
		  struct weir_text *text, uint64_t evidence)
{
	struct weir_shelf *shelf = weir_counter_shelf(counter, &entry->key);
	uint64_t home = weir_bucket_of(entry->hash);
	struct weir_lobby *lobby = &shelf->lobbies[home];
	struct weir_poll *poll = &shelf->polls[home];
	const struct weir_slot *slot = &shelf->slots[home][seat];
	struct weir_archived leaver = {{slot->high, slot->low}, weir_slot_held(slot)};
	struct weir_counts held = weir_counts_sum(lobby->streak, recall(shelf, home, &entry->key));

	/* The archive weighs a key by its packets, at the largest scale that cannot overflow. */
	if (weir_archive_wants(leaver.held))
		weir_archive_keep(&shelf->archives[home], &leaver, WEIR_MOST_COUNTED / entry->total, 0);
	weir_shelf_seat(
		shelf, seat, &entry->key, entry->hash, held,
		weir_counts_lesser(weir_tally_least_cell(&counter->matrix, entry->hash), lobby->unseated));
	lobby->unseated = weir_counts_sum(weir_counts_since(lobby->unseated, held), leaver.held);
	lobby->streak = (struct weir_counts){0};
	poll->votes[0] = 0;
	poll->votes[1 + seat] = weir_max(evidence, held.packets);

	struct weir_text **old = &shelf->seated[home][seat];
	int way = *old ? find_archived(shelf, home, &leaver.key) : -1;

	weir_counter_free_text(counter, way < 0 ? old : &shelf->archived[home][way]);
	if (way >= 0)
		shelf->archived[home][way] = *old;
	*old = text;
	counter->text_bytes += text->length;
	if (counter->text_bytes > counter->text_room)
		weir_counter_prune(counter);
}

static bool outweighs(const struct weir_poll *poll, uint64_t evidence)
{
	return weir_max(evidence, poll->votes[0] / WEIR_OUTVOTE_FACTOR) > poll->due;
}

static __attribute__((noinline)) void contest(struct weir_counter *counter, const struct weir_entry *entry,
					      uint64_t evidence)
{
	struct weir_poll *poll =
		&weir_counter_shelf(counter, &entry->key)->polls[weir_bucket_of(entry->hash)];
	uint64_t weakest = 0;

	for (uint64_t seat = 1; seat < WEIR_SLOTS; seat++)
		weakest = poll->votes[1 + seat] < poll->votes[1 + weakest] ? seat : weakest;
	poll->due = poll->votes[1 + weakest];
	if (!outweighs(poll, evidence))
		return;
	struct weir_text *text = weir_text_new(entry->bytes, entry->length);

	/* Without memory for its text the key stays in the lobby, and every bound still holds. */
	if (text)
		admit(counter, weakest, entry, text, evidence);
}

WEIR_INLINE int find_seat(const struct weir_shelf *shelf, const struct weir_key *key, uint64_t hash)
{
	uint64_t home = weir_bucket_of(hash),
		 differences = shelf->polls[home].tags ^ tag_of(hash) * TAG_LANES;

	for (uint64_t equal = (TAG_LANES * 0x8000 - differences) & TAG_LANES * 0x8000; equal;
	     equal &= equal - 1) {
		int seat = __builtin_ctzll(equal) / 16;
		const struct weir_slot *slot = &shelf->slots[home][seat];

		if (WEIR_LIKELY(slot->high == key->high && slot->low == key->low))
			return seat;
	}
	return -1;
}

WEIR_INLINE void count_entry(struct weir_counter *counter, const struct weir_entry *entry)
{
	const struct weir_tally *matrix = &counter->matrix;
	const struct weir_key key = {entry->key.high, entry->key.low};
	uint64_t hash = entry->hash;
	struct weir_counts counts = entry->counts;
	struct weir_shelf *shelf = weir_counter_shelf(counter, &key);
	uint64_t home = weir_bucket_of(hash), estimate = weir_add_to_cells(matrix, hash, counts);
	struct weir_poll *poll = &shelf->polls[home];
	struct weir_lobby *lobby = &shelf->lobbies[home];
	int seat = find_seat(shelf, &key, hash);

	if (seat >= 0) {
		weir_counts_add(&shelf->slots[home][seat].held[WEIR_EVIDENCE], counts);
		poll->votes[1 + seat] += counts.packets;
		return;
	}
	weir_distinct_add(&counter->distinct, &key);
	if (lobby->high != key.high || lobby->low != key.low)
		*lobby = (struct weir_lobby){key.high, key.low, .unseated = lobby->unseated};
	weir_counts_add(&lobby->streak, counts);
	weir_counts_add(&lobby->unseated, counts);
	poll->votes[0] += counts.packets;

	uint64_t evidence = weir_max(lobby->streak.packets,
				     weir_excess(estimate, weir_shape_error(&matrix->shape, entry->total)));

	if (WEIR_UNLIKELY(outweighs(poll, evidence)))
		contest(counter, entry, evidence);
}

WEIR_INLINE void prefetch(const struct weir_counter *counter, const struct weir_entry *entry)
{
	const struct weir_shelf *shelf = weir_counter_shelf(counter, &entry->key);
	uint64_t home = weir_bucket_of(entry->hash);

	__builtin_prefetch(&shelf->polls[home]);
	__builtin_prefetch(&shelf->lobbies[home]);
	WEIR_UNROLL
	for (int seat = 0; seat < WEIR_SLOTS; seat++)
		__builtin_prefetch(&shelf->slots[home][seat]);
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
	uint64_t hash = weir_hash(&counter->secret, key);
	struct weir_shelf *shelf = weir_counter_shelf(counter, key);
	uint64_t home = weir_bucket_of(hash);
	struct weir_lobby *lobby = &shelf->lobbies[home];
	struct weir_poll *poll = &shelf->polls[home];
	int seat = find_seat(shelf, key, hash), way = find_archived(shelf, home, key);

	if (count >
	    weir_min(weir_counter_bounds(counter, key).at_most.packets, counter->matrix.total.packets))
		return weir_fail(ERANGE, "the key was not added that often; remove only what was added");
	weir_add_to_cells(&counter->matrix, hash, (struct weir_counts){-count});
	counter->matrix.total.packets -= count;
	if (seat >= 0) {
		struct weir_slot *slot = &shelf->slots[home][seat];
		uint64_t *held = &slot->held[WEIR_EVIDENCE].packets;

		slot->base.packets -= weir_excess(count, *held);
		*held = weir_excess(*held, count);
		poll->votes[1 + seat] = weir_excess(poll->votes[1 + seat], count);
		poll->due = 0;
	}
	if (way >= 0) {
		uint64_t *held = &shelf->archives[home].ways[way].held.packets;

		*held = weir_excess(*held, count);
	}
	if (lobby->high == key->high && lobby->low == key->low)
		lobby->streak.packets = weir_excess(lobby->streak.packets, count);
	return 0;
}

struct weir_candidate weir_counter_bounds(const struct weir_counter *counter, const struct weir_key *key)
{
	uint64_t hash = weir_hash(&counter->secret, key);
	const struct weir_shelf *shelf = weir_counter_shelf(counter, key);
	uint64_t home = weir_bucket_of(hash);
	int seat = find_seat(shelf, key, hash), way = seat < 0 ? find_archived(shelf, home, key) : -1;
	struct weir_candidate known = {*key, .at_most = WEIR_UNBOUNDED};

	if (seat >= 0) {
		const struct weir_slot *slot = &shelf->slots[home][seat];

		known.at_least = weir_slot_held(slot);
		known.at_most = weir_counts_sum(slot->base, known.at_least);
		known.text = shelf->seated[home][seat];
	} else if (way >= 0 && shelf->archives[home].ways[way].held.packets) {
		known.at_least = shelf->archives[home].ways[way].held;
		known.at_most = shelf->lobbies[home].unseated;
		known.text = shelf->archived[home][way];
	}
	return weir_tally_narrow(&counter->matrix, &known, hash);
}
