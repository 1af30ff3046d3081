#include "base/input.h"

#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "weir/compiler.h"

#define PACKED_SIZE (32 << 10)
#define GZIP_MAGIC "\x1f\x8b"
#define GZIP_ONLY (16 + MAX_WBITS)

static int read_file(struct weir_input *input, void *to, int size)
{
	int got = weir_file_fill(input->fd, input->name, to, size);

	WEIR_TRY(got);
	input->offset += got;
	return got;
}

static int read_ahead(struct weir_input *input, int size)
{
	int got = read_file(input, input->packed, size);

	WEIR_TRY(got);
	input->zlib.next_in = input->packed;
	input->zlib.avail_in = got;
	return 0;
}

int weir_input_open(struct weir_input *input, const char *path)
{
	*input = (struct weir_input){weir_input_name(path), weir_file_open(path)};
	WEIR_TRY(input->fd);
	input->packed = weir_calloc(PACKED_SIZE, 1);
	WEIR_TRY(read_ahead(input, strlen(GZIP_MAGIC)));
	input->gzipped = memcmp(input->packed, GZIP_MAGIC, strlen(GZIP_MAGIC)) == 0;
	return input->gzipped && inflateInit2(&input->zlib, GZIP_ONLY) != Z_OK ? weir_out_of_memory() : 0;
}

static int copy(struct weir_input *input, uint8_t *to, int size)
{
	int ahead = (int)weir_min(input->zlib.avail_in, size);

	memcpy(to, input->zlib.next_in, ahead);
	input->zlib.next_in += ahead;
	input->zlib.avail_in -= ahead;

	int got = read_file(input, to + ahead, size - ahead);

	return got < 0 ? got : ahead + got;
}

/* Members may follow one another, and zeros may pad them. */
static int inflate_some(struct weir_input *input)
{
	z_stream *zlib = &input->zlib;

	if (!input->in_member && !*zlib->next_in) {
		zlib->next_in++;
		zlib->avail_in--;
		return 0;
	}
	if (!input->in_member && *zlib->next_in != *GZIP_MAGIC)
		return weir_bad_input("%s goes on after its gzip data; give each file on its own, or join "
				      "them with `zcat -f`",
				      input->name);
	int code = inflate(zlib, Z_NO_FLUSH);

	input->in_member = code != Z_STREAM_END;
	if (code == Z_STREAM_END)
		code = inflateReset(zlib);
	if (code == Z_MEM_ERROR)
		return weir_out_of_memory();
	return code == Z_OK ? 0
			    : weir_bad_input("%s is a damaged gzip file (%s); fetch it again", input->name,
					     zlib->msg);
}

static int unpack(struct weir_input *input, uint8_t *to, int size)
{
	z_stream *zlib = &input->zlib;

	zlib->next_out = to;
	for (zlib->avail_out = size; zlib->avail_out;) {
		if (!zlib->avail_in)
			WEIR_TRY(read_ahead(input, PACKED_SIZE));
		if (!zlib->avail_in)
			break;
		WEIR_TRY(inflate_some(input));
	}
	return size - (int)zlib->avail_out;
}

int weir_input_read(struct weir_input *input, void *to, int size)
{
	int got = input->gzipped ? unpack(input, to, size) : copy(input, to, size);

	WEIR_TRY(got);
	input->size += got;
	return got;
}

void weir_input_close(struct weir_input *input)
{
	if (input->gzipped)
		inflateEnd(&input->zlib);
	if (input->packed)
		close(input->fd);
	free(input->packed);
	*input = (struct weir_input){0};
}
