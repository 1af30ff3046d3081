/* A capture's bytes as the FILE that libpcap wants: from a path or stdin, gzipped or not. */
#pragma once

#include <stdio.h>

#include "base/file.h"
#include "base/input.h"
#include "base/progress.h"

struct weir_stream {
	struct weir_input input;
	FILE *file; /* Whoever takes it over sets this to NULL. */
	char *buffer;
	uint8_t magic[WEIR_PACKER_BYTES]; /* The first bytes, unzipped. */
	int error;			  /* Of a failed read. Gzip data that merely ends early is none. */
	struct weir_progress progress;
};

/* "-" is stdin. The stream must not move while it is open. */
int weir_stream_open(struct weir_stream *stream, const char *path);
/* Close the FILE first, if it was taken over. */
void weir_stream_close(struct weir_stream *stream);
