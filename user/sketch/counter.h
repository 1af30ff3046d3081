/*
 * The sketch that counts text: the kernel's hash, columns, slots and archive, with each key's bytes.
 *
 * On a link, votes fade with time. Text has no clock and may be sorted, so here they never fade, and
 * a key also takes a slot as soon as it is known to outweigh the weakest holder: by an unbroken
 * streak in its bucket, or by an estimate that is further above that holder than the error bound.
 */
#pragma once

#include "sketch/merge.h"
#include "sketch/text_key.h"

/* A table finds one of the heaviest keys a bucket. Its other places are the margin. */
#define WEIR_MOST_TOP_KEYS (WEIR_BUCKETS * WEIR_MOST_ROOM / (WEIR_SLOTS + WEIR_ARCHIVE_WAYS))

/* What a bucket knows of the keys that hold none of its slots. */
struct weir_lobby {
	uint64_t high, low; /* The last of them to arrive. */
	struct weir_counts streak;
	struct weir_counts unseated; /* At least all that they have, together. */
};

/* A bucket's votes. Text may weigh up to 2^63, which no ballot holds. */
struct weir_poll {
	_Alignas(64) uint64_t tags;	/* 16 bits a seat; zero while it is vacant. */
	uint64_t votes[1 + WEIR_SLOTS]; /* [1 + n] is seat n's, and [0] those against. */
	uint64_t due;			/* The weakest holder's at the last contest. */
};

struct weir_shelf {
	struct weir_poll polls[WEIR_BUCKETS];
	struct weir_slot slots[WEIR_BUCKETS][WEIR_SLOTS];
	struct weir_archive archives[WEIR_BUCKETS];
	struct weir_lobby lobbies[WEIR_BUCKETS];
	struct weir_text *seated[WEIR_BUCKETS][WEIR_SLOTS], *archived[WEIR_BUCKETS][WEIR_ARCHIVE_WAYS];
};

struct weir_counter {
	struct weir_tally matrix; /* Without candidates. Its room is that of all shelves together. */
	struct weir_secret secret;
	struct weir_shelf *shelves;
	size_t shelf_count; /* A power of two. */
	struct weir_distinct distinct;
	size_t text_bytes, text_room;
};

static inline size_t weir_tally_ranks(const struct weir_tally *tally)
{
	return (size_t)WEIR_BUCKETS * tally->room / (WEIR_SLOTS + WEIR_ARCHIVE_WAYS);
}

/* With room to rank `top` keys. */
int weir_counter_init(struct weir_counter *counter, const struct weir_shape *shape, size_t top,
		      bool conservative);
void weir_counter_free(struct weir_counter *counter);

static inline struct weir_shelf *weir_counter_shelf(const struct weir_counter *counter,
						    const struct weir_key *key)
{
	return &counter->shelves[key->low & (counter->shelf_count - 1)];
}

/* Puts a key in a seat. `at_most` includes what it holds. */
void weir_shelf_seat(struct weir_shelf *shelf, uint64_t seat, const struct weir_key *key, uint64_t hash,
		     struct weir_counts held, struct weir_counts at_most);

/* A key on its way into a counter. Hashing many before counting them hides the wait for each. */
struct weir_entry {
	struct weir_counts counts;
	struct weir_key key;
	uint64_t hash;
	uint64_t total; /* The counter's, with this entry. */
	const void *bytes;
	size_t length;
};

/* Adds to the total. Returns 1 if it made an entry, which must be committed while its bytes last. */
WEIR_INLINE int weir_counter_prepare(struct weir_counter *counter, const void *bytes, size_t length,
				     struct weir_counts counts, struct weir_entry *entry)
{
	if (WEIR_UNLIKELY(length > WEIR_LONGEST_TEXT))
		return weir_refuse_text(length);
	if (WEIR_UNLIKELY(!counts.packets))
		return 0;
	WEIR_TRY(weir_counts_add_checked(&counter->matrix.total, counts));

	struct weir_key key = weir_key_of_text(bytes, length);

	*entry = (struct weir_entry){
		counts, key, weir_hash(&counter->secret, &key), counter->matrix.total.packets, bytes, length};
	return 1;
}

void weir_counter_commit(struct weir_counter *counter, const struct weir_entry *entries, size_t count);

/* Each changes nothing if it fails. */
int weir_counter_add(struct weir_counter *counter, const void *bytes, size_t length,
		     struct weir_counts counts);
/* For a counter without bytes that is not conservative. The key must have been added that often. */
int weir_counter_remove(struct weir_counter *counter, const struct weir_key *key, uint64_t count);

/* Frees a text of the counter's, if there is one. */
void weir_counter_free_text(struct weir_counter *counter, struct weir_text **text);
/* Forgets the lightest keys, until the texts take three quarters of their room. */
void weir_counter_prune(struct weir_counter *counter);

struct weir_candidate weir_counter_bounds(const struct weir_counter *counter, const struct weir_key *key);

/* Appends a census, which borrows the counter's texts: free it before the counter changes. */
int weir_counter_read(const struct weir_counter *counter, const char *name, struct weir_snapshot *snapshot);
/* Starts a counter from the packets of a tally of the text view. */
int weir_counter_restore(struct weir_counter *counter, const struct weir_tally *tally,
			 const struct weir_distinct *distinct);
