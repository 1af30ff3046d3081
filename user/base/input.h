/* The bytes of a file or of stdin, gzipped or not. gzread() would drop what follows gzip data, unsaid. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <zlib.h>

struct weir_input {
	const char *name; /* For messages. */
	int fd;
	uint64_t offset, size; /* What has been read of the file, and what that unpacked to. */
	bool gzipped;
	bool in_member; /* At the end, this says that the gzip data is cut off. */
	uint8_t *packed;
	z_stream zlib;
};

/* "-" is stdin. The input must not move while it is open. */
int weir_input_open(struct weir_input *input, const char *path);
/* Returns how many bytes it stored, which is less than `size` only at the end. */
int weir_input_read(struct weir_input *input, void *to, int size);
/* A zeroed input is fine. */
void weir_input_close(struct weir_input *input);
