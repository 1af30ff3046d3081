#include "base/keymap.h"

#include <stdlib.h>
#include <string.h>

static struct weir_key key_of(const struct weir_keymap_item *item)
{
	return (struct weir_key){item->high, item->low, item->family_plus_one - 1};
}

static size_t home_of(const struct weir_keymap *map, const struct weir_key *key)
{
	return weir_hash(&map->secret, key) & (map->capacity - 1);
}

/* The key's place, or the free one where it belongs. */
static struct weir_keymap_item *probe(const struct weir_keymap *map, const struct weir_key *key)
{
	for (size_t at = home_of(map, key);; at = (at + 1) & (map->capacity - 1)) {
		struct weir_key there = key_of(&map->places[at]);

		if (!map->places[at].family_plus_one || weir_key_equal(&there, key))
			return &map->places[at];
	}
}

static bool grow(struct weir_keymap *map)
{
	/* Senders choose the keys, so the hash is secret. */
	struct weir_keymap larger = {
		.count = map->count,
		.capacity = map->capacity ? map->capacity * 2 : 64,
		.secret = map->capacity ? map->secret : weir_secret_of(weir_random_seed()),
	};

	larger.places = calloc(larger.capacity, sizeof(*larger.places));
	if (!larger.places)
		return false;
	for (size_t at = 0; at < map->capacity; at++) {
		struct weir_key key = key_of(&map->places[at]);

		if (map->places[at].family_plus_one)
			*probe(&larger, &key) = map->places[at];
	}
	free(map->places);
	*map = larger;
	return true;
}

uint32_t *weir_keymap_find(const struct weir_keymap *map, const struct weir_key *key)
{
	struct weir_keymap_item *item = map->count ? probe(map, key) : NULL;

	return item && item->family_plus_one ? &item->value : NULL;
}

uint32_t *weir_keymap_insert(struct weir_keymap *map, const struct weir_key *key)
{
	if (map->count * 2 >= map->capacity && !grow(map))
		return NULL;
	struct weir_keymap_item *item = probe(map, key);

	if (!item->family_plus_one) {
		*item = (struct weir_keymap_item){key->high, key->low, (uint32_t)key->family + 1, 0};
		map->count++;
	}
	return &item->value;
}

void weir_keymap_remove(struct weir_keymap *map, const struct weir_key *key)
{
	if (!weir_keymap_find(map, key))
		return;
	size_t mask = map->capacity - 1, hole = probe(map, key) - map->places;

	/* Pulls back whatever the hole would cut off from its home. */
	for (size_t at = (hole + 1) & mask; map->places[at].family_plus_one; at = (at + 1) & mask) {
		struct weir_key there = key_of(&map->places[at]);

		if (((at - home_of(map, &there)) & mask) >= ((at - hole) & mask)) {
			map->places[hole] = map->places[at];
			hole = at;
		}
	}
	map->places[hole].family_plus_one = 0;
	map->count--;
}

void weir_keymap_clear(struct weir_keymap *map)
{
	if (map->count)
		memset(map->places, 0, map->capacity * sizeof(*map->places));
	map->count = 0;
}

void weir_keymap_free(struct weir_keymap *map)
{
	free(map->places);
	*map = (struct weir_keymap){0};
}

uint64_t weir_random_seed(void)
{
	uint64_t seed;

	arc4random_buf(&seed, sizeof(seed));
	return seed;
}
