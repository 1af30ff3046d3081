/* Numbered keys in a libweir sketch, with their exact counts beside it. */
#pragma once

#include "weir/weir.h"

struct stream {
	struct weir_sketch *sketch;
	uint64_t *truth;
	size_t keys;
};

/* For a call that takes a key and its length. */
#define NUMBERED(number) &(uint64_t){number}, sizeof(uint64_t)

struct stream stream_open(struct weir_sketch_options options, size_t keys);
void stream_close(struct stream *stream);
void stream_add(struct stream *stream, uint64_t key, uint64_t count);
void stream_add_zipf(struct stream *stream, size_t items, uint64_t seed);

/* Asserts the total, and that every key lies within its bounds. */
void stream_check_bounds(const struct stream *stream);
/* How many of the sketch's top k belong there. Asserts their order and their bounds. */
size_t stream_recall(const struct stream *stream, size_t k);

#define STREAM __attribute__((cleanup(stream_close))) struct stream
