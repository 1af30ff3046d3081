/* The keys of the text view: any bytes, known to the sketch by their 128-bit hash. */
#pragma once

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/error.h"
#include "sketch/tally.h"

static inline int weir_refuse_text(size_t length)
{
	return weir_bad_input("a key of %zu bytes is over the limit of %d; count a shorter part of it",
			      length, WEIR_LONGEST_TEXT);
}

/* Unseeded, so that sketches of any seed agree on which key is which. */
static inline struct weir_key weir_key_of_text(const void *bytes, size_t length)
{
	XXH128_hash_t hash = XXH3_128bits(bytes, length);

	return (struct weir_key){hash.high64, hash.low64};
}

/* Returns a copy to free, or NULL when memory runs out. */
static inline struct weir_text *weir_text_new(const void *bytes, size_t length)
{
	struct weir_text *text = malloc(sizeof(*text) + length + 1);

	if (text) {
		text->length = length;
		*(char *)mempcpy(text->bytes, length ? bytes : "", length) = '\0';
	}
	return text;
}
