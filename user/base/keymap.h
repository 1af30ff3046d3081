/* A hash map from keys to numbers. A zeroed one is empty. */
#pragma once

#include "weir/hash.h"

struct weir_keymap_item {
	uint64_t high, low;
	uint32_t family_plus_one; /* Zero where the place is free. */
	uint32_t value;
};

struct weir_keymap {
	struct weir_keymap_item *places;
	size_t count, capacity;
	struct weir_secret secret;
};

/* Both results hold until the map changes. */
uint32_t *weir_keymap_find(const struct weir_keymap *map, const struct weir_key *key);
/* A new key's value is zero. Returns NULL when memory runs out. */
uint32_t *weir_keymap_insert(struct weir_keymap *map, const struct weir_key *key);
void weir_keymap_remove(struct weir_keymap *map, const struct weir_key *key);
/* Empties it, and keeps its room. */
void weir_keymap_clear(struct weir_keymap *map);
void weir_keymap_free(struct weir_keymap *map);

uint64_t weir_random_seed(void);
