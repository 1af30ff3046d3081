/* Little-endian encoding for what weir stores or sends. A fault sticks, so check once at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "weir/key.h"

struct weir_writer {
	uint8_t *bytes;
	size_t size, capacity;
	bool failed; /* Memory ran out. */
};

/* Returns `size` new bytes at the end, or NULL. */
uint8_t *weir_put_space(struct weir_writer *writer, size_t size);
void weir_put_bytes(struct weir_writer *writer, const void *bytes, size_t size);
/* LEB128: seven bits a byte, the lowest first. */
void weir_put_number(struct weir_writer *writer, uint64_t number);
void weir_put_u64(struct weir_writer *writer, uint64_t number);
void weir_put_u64s(struct weir_writer *writer, const uint64_t *numbers, size_t count);
/* Its length as a number, then its bytes. NULL is the empty string. */
void weir_put_string(struct weir_writer *writer, const char *text);
/* Its family as a number, then its four 32-bit words as numbers, the highest first. */
void weir_put_key(struct weir_writer *writer, const struct weir_key *key);
void weir_put_counts(struct weir_writer *writer, struct weir_counts counts);
void weir_writer_free(struct weir_writer *writer);

struct weir_reader {
	const uint8_t *bytes;
	size_t left;
	bool failed; /* The input ended early, or held a value out of range. Every result is zero then. */
};

const uint8_t *weir_get_bytes(struct weir_reader *reader, size_t size);
uint64_t weir_get_number(struct weir_reader *reader, uint64_t most);
uint64_t weir_get_u64(struct weir_reader *reader);
void weir_get_u64s(struct weir_reader *reader, uint64_t *numbers, size_t count);
/* Returns a copy to free, or NULL for the empty string. */
char *weir_get_string(struct weir_reader *reader, size_t longest);
struct weir_counts weir_get_counts(struct weir_reader *reader, struct weir_counts most);
struct weir_key weir_get_key(struct weir_reader *reader);
