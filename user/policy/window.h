/* Each key's evidence of the last second: a lower bound of what it sent. A zeroed window is empty. */
#pragma once

#include "base/keymap.h"
#include "base/memory.h"
#include "policy/limits.h"

/* The time from the start of one reading to the end of the next. What is new in it arrived within. */
struct weir_stretch {
	uint64_t start, end;
};

struct weir_suspect {
	struct weir_key key;
	struct weir_counts counts;
	uint64_t newest;     /* The number of its last item. Zero while this place is free. */
	uint64_t forgiven;   /* Items up to this number count no longer. */
	uint64_t clean_from; /* What arrived before this time is pardoned, though still in `counts`. */
	const struct weir_limit *limit; /* The owner's, who finds it once. */
	bool limit_known;
};

struct weir_window_item {
	struct weir_counts counts;
	struct weir_stretch stretch;
	uint64_t previous; /* The number of the suspect's item before this one. */
	uint32_t suspect;
};

struct weir_window {
	struct weir_keymap places; /* One more than the index in `suspects`. */
	WEIR_VECTOR(struct weir_suspect) suspects;
	WEIR_VECTOR(uint32_t) free, touched; /* `touched` have had evidence in the newest stretch. */
	struct weir_window_item *ring;
	size_t capacity;
	uint64_t expired, added; /* Items are numbered from 1. */
};

/* Forgets what may have arrived more than a second before `now`. */
void weir_window_expire(struct weir_window *window, uint64_t now);
void weir_window_add(struct weir_window *window, const struct weir_key *key, struct weir_counts counts,
		     struct weir_stretch stretch);
void weir_window_forgive(struct weir_window *window, const struct weir_key *key);
/* The part of the suspect's evidence that arrived after `start`, and is not pardoned. */
struct weir_counts weir_window_since(const struct weir_window *window, const struct weir_suspect *suspect,
				     uint64_t start);
/* When the suspect's present run of stretches above the rate began. */
uint64_t weir_window_onset(const struct weir_window *window, const struct weir_suspect *suspect,
			   struct weir_rate rate);
void weir_window_free(struct weir_window *window);
