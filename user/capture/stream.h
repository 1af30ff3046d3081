/* A capture's bytes as the FILE that libpcap wants: from a path or stdin, gzipped or not. */
#pragma once

#include <stdio.h>
#include <zlib.h>

#include "base/file.h"
#include "base/progress.h"

struct weir_stream {
	const char *name; /* For messages. */
	FILE *file;	  /* Whoever takes it over sets this to NULL. */
	gzFile source;
	char *buffer;
	uint8_t magic[WEIR_PACKER_BYTES]; /* The first bytes, unzipped. */
	uint64_t size;			  /* Of what has been read, unzipped. */
	int cause;			  /* The errno of a failed read. */
	struct weir_progress progress;
};

/* "-" is stdin. The stream must not move while it is open. */
int weir_stream_open(struct weir_stream *stream, const char *path);
/* Fails if a read has. Gzip data that merely ends early is no failure. */
int weir_stream_check(const struct weir_stream *stream);
bool weir_stream_ended_early(const struct weir_stream *stream);
/* Close the FILE first, if it was taken over. */
void weir_stream_close(struct weir_stream *stream);
