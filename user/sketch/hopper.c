#include "sketch/hopper.h"

#include <endian.h>

/* The cache is judged by this many keys at a time. */
#define TRIAL_KEYS (4U << WEIR_HOPPER_BITS)
#define IDLE_BATCHES (16 * TRIAL_KEYS / WEIR_HOPPER_BATCH)

/* Not as each arrives: a load that spans the NUL just written after a line would wait for that store. */
static struct weir_short_key key_of(const struct weir_occurrence *occurrence)
{
	static const uint8_t masks[2 * WEIR_HOPPER_READS] = {[0 ... WEIR_HOPPER_READS - 1] = 0xff};
	uint64_t words[2], mask[2];

	memcpy(words, occurrence->bytes, sizeof(words));
	memcpy(mask, masks + WEIR_HOPPER_READS - occurrence->length, sizeof(mask));
	return (struct weir_short_key){
		{words[0] & mask[0], (words[1] & mask[1]) | htobe64(occurrence->length)},
		{1, occurrence->size}};
}

/* Keys that collide only lose the gain, so this hash need not be strong. */
static struct weir_short_key *place_of(struct weir_hopper *hopper, const struct weir_short_key *key)
{
	uint64_t hash = (key->words[0] ^ key->words[0] >> 32) * WEIR_GOLDEN +
			(key->words[1] ^ key->words[1] >> 32) * 0xbf58476d1ce4e5b9ULL;

	return &hopper->cache[hash >> (64 - WEIR_HOPPER_BITS)];
}

/* Returns how many lost their place. Whether a key is in the cache is a toss, and takes no branch. */
static size_t pass_through_cache(struct weir_hopper *hopper)
{
	struct weir_short_key keys[WEIR_HOPPER_BATCH], *places[WEIR_HOPPER_BATCH];
	size_t count = hopper->waiting_count, evicted = 0;

	for (size_t i = 0; i < count; i++) {
		keys[i] = key_of(&hopper->waiting[i]);
		places[i] = place_of(hopper, &keys[i]);
		__builtin_prefetch(places[i]);
	}
	for (size_t i = 0; i < count; i++) {
		struct weir_short_key key = keys[i], old = *places[i];
		uint64_t same =
			-(uint64_t)(((old.words[0] ^ key.words[0]) | (old.words[1] ^ key.words[1])) == 0);

		key.counts.packets += old.counts.packets & same;
		key.counts.bytes += old.counts.bytes & same;
		*places[i] = key;
		hopper->evicted[evicted] = old;
		evicted += same + 1;
	}
	return evicted;
}

static int count_keys(struct weir_hopper *hopper, const struct weir_short_key *keys, size_t count)
{
	for (const struct weir_short_key *key = keys; key < keys + count; key++)
		WEIR_TRY(weir_hopper_add(hopper, key->words, (uint8_t)be64toh(key->words[1]), key->counts));
	weir_counter_commit(hopper->counter, hopper->entries, hopper->entry_count);
	hopper->entry_count = 0;
	return 0;
}

int weir_hopper_commit(struct weir_hopper *hopper)
{
	size_t evicted = pass_through_cache(hopper);

	hopper->idle_batches -= hopper->idle_batches > 0;
	hopper->tried += hopper->waiting_count;
	hopper->missed += evicted;
	hopper->waiting_count = 0;
	if (hopper->tried >= TRIAL_KEYS) {
		hopper->idle_batches = hopper->missed > hopper->tried / 4 * 3 ? IDLE_BATCHES : 0;
		hopper->tried = hopper->missed = 0;
	}
	return count_keys(hopper, hopper->evicted, evicted);
}

int weir_hopper_drain(struct weir_hopper *hopper)
{
	for (size_t first = 0; first < WEIR_LENGTH(hopper->cache); first += WEIR_HOPPER_BATCH)
		WEIR_TRY(count_keys(hopper, &hopper->cache[first], WEIR_HOPPER_BATCH));
	return 0;
}
