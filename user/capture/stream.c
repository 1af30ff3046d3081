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
	int got = gzread(stream->source, to, size);

	if (got < 0) {
		stream->cause = errno;
		return -1;
	}
	if (!stream->size)
		memcpy(stream->magic, to, weir_min(got, sizeof(stream->magic)));
	stream->size += got;

	z_off_t offset = stream->progress.size ? gzoffset(stream->source) : -1;

	weir_progress_update(&stream->progress, offset < 0 ? stream->size : (uint64_t)offset);
	return got;
}

int weir_stream_open(struct weir_stream *stream, const char *path)
{
	*stream = (struct weir_stream){.name = weir_input_name(path)};
	if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
		return weir_bad_input("stdin is a terminal; pipe a capture in, or name its file");
	int fd = weir_file_open(path);

	WEIR_TRY(fd);
	weir_progress_start(&stream->progress, stream->name, fd);
	stream->source = weir_must(gzdopen(fd, "rb"));
	/* zlib reads straight into a buffer that is at least twice its own. */
	gzbuffer(stream->source, BUFFER_SIZE / 4);
	stream->buffer = weir_calloc(BUFFER_SIZE, 1);
	stream->file = weir_must(fopencookie(stream, "r", (cookie_io_functions_t){.read = read_some}));
	setvbuf(stream->file, stream->buffer, _IOFBF, BUFFER_SIZE);
	/* libpcap reads twice a record, and the lock would cost as much as the copy. */
	__fsetlocking(stream->file, FSETLOCKING_BYCALLER);
	return 0;
}

static int zlib_code(const struct weir_stream *stream)
{
	int code;

	gzerror(stream->source, &code);
	return code;
}

int weir_stream_check(const struct weir_stream *stream)
{
	int code = zlib_code(stream);

	errno = stream->cause;
	if (code == Z_ERRNO)
		return weir_bad_file("cannot read %s", stream->name);
	if (code != Z_OK && code != Z_BUF_ERROR)
		return weir_bad_input("%s is a damaged gzip file; fetch it again", stream->name);
	return 0;
}

bool weir_stream_ended_early(const struct weir_stream *stream)
{
	return zlib_code(stream) == Z_BUF_ERROR;
}

void weir_stream_close(struct weir_stream *stream)
{
	weir_progress_end(&stream->progress);
	weir_fclose(&stream->file);
	if (stream->source)
		gzclose(stream->source);
	free(stream->buffer);
	*stream = (struct weir_stream){0};
}
