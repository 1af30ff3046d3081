#include "capture/stream.h"

#include <stdio_ext.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "weir/compiler.h"

/* Large enough to make system calls rare, and small enough to stay in the cache. */
#define BUFFER_SIZE ((size_t)128 << 10)

static ssize_t read_some(void *cookie, char *to, size_t size)
{
	struct weir_stream *stream = cookie;
	int got = weir_input_read(&stream->input, to, (int)weir_min(size, BUFFER_SIZE));

	if (got < 0) {
		stream->error = got;
		return -1;
	}
	if (stream->input.size == (uint64_t)got)
		memcpy(stream->magic, to, weir_min(got, sizeof(stream->magic)));
	weir_progress_update(&stream->progress, stream->input.offset);
	return got;
}

int weir_stream_open(struct weir_stream *stream, const char *path)
{
	*stream = (struct weir_stream){0};
	if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
		return weir_bad_input("stdin is a terminal; pipe a capture in, or name its file");
	WEIR_TRY(weir_input_open(&stream->input, path));
	weir_progress_start(&stream->progress, stream->input.name, stream->input.fd);
	stream->buffer = weir_calloc(BUFFER_SIZE, 1);
	stream->file = weir_must(fopencookie(stream, "r", (cookie_io_functions_t){.read = read_some}));
	setvbuf(stream->file, stream->buffer, _IOFBF, BUFFER_SIZE);
	/* libpcap reads twice a record, and the lock would cost as much as the copy. */
	__fsetlocking(stream->file, FSETLOCKING_BYCALLER);
	return 0;
}

void weir_stream_close(struct weir_stream *stream)
{
	weir_progress_end(&stream->progress);
	weir_fclose(&stream->file);
	weir_input_close(&stream->input);
	free(stream->buffer);
	*stream = (struct weir_stream){0};
}
