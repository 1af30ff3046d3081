/* The envelope of all that weir stores or sends: named, versioned, compressed and checksummed. */
#pragma once

#include "base/codec.h"

#define WEIR_MAGIC_SIZE 8

struct weir_format {
	char magic[WEIR_MAGIC_SIZE + 1];
	const char *noun; /* "snapshot", as in "x is not a weir snapshot". */
	uint32_t version; /* The one that is written. Every earlier one is unsealed too. */
	size_t largest;	  /* The most bytes that a body may have. */
};

/* Appends to `sealed`. Fails if `body` has. */
int weir_seal(const struct weir_format *format, const struct weir_writer *body, struct weir_writer *sealed);
/* Fills an empty `body`, and returns its version. `name` says in a message where the bytes are from. */
int weir_unseal(const struct weir_format *format, const char *name, const void *bytes, size_t size,
		struct weir_writer *body);

/* The same through a file, as base/file.h writes it. A missing file is -ENOENT. */
int weir_sealed_save(const struct weir_format *format, const struct weir_writer *body, const char *path);
int weir_sealed_load(const struct weir_format *format, const char *path, struct weir_writer *body);

/* The error for a body that does not decode. */
int weir_sealed_damaged(const struct weir_format *format, const char *name, const char *symptom);
