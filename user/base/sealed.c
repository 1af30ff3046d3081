#include "base/sealed.h"

#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"

/* The magic, the version and the body's size come first, and a CRC-32 of all the rest last. */
#define HEAD_SIZE (WEIR_MAGIC_SIZE + 2 * sizeof(uint64_t))
#define TAIL_SIZE sizeof(uint64_t)
/* Deflate spends at least two bits on 258 bytes. */
#define BEST_RATIO 1032

int weir_sealed_damaged(const struct weir_format *format, const char *name, const char *symptom)
{
	return weir_bad_input("%s is a damaged %s (%s); copy it or save it again", name, format->noun,
			      symptom);
}

static int refuse_size(const struct weir_format *format, const char *name)
{
	return weir_bad_input("%s is over the %zu MB that a %s may unpack to here; use a smaller one", name,
			      format->largest / 1000000, format->noun);
}

int weir_seal(const struct weir_format *format, const struct weir_writer *body, struct weir_writer *sealed)
{
	uLongf room = compressBound(body->size), used = room;
	size_t start = sealed->size;

	if (body->size > format->largest)
		return refuse_size(format, "the result");
	weir_put_bytes(sealed, format->magic, WEIR_MAGIC_SIZE);
	weir_put_u64(sealed, format->version);
	weir_put_u64(sealed, body->size);
	uint8_t *space = weir_put_space(sealed, room);

	if (body->failed || !space || compress2(space, &used, body->bytes, body->size, Z_BEST_SPEED) != Z_OK)
		return weir_out_of_memory();
	sealed->size -= room - used;
	weir_put_u64(sealed, crc32_z(0, sealed->bytes + start, sealed->size - start));
	return sealed->failed ? weir_out_of_memory() : 0;
}

static int check_magic(const struct weir_format *format, const char *name, const void *bytes, size_t size)
{
	if (!size)
		return weir_bad_input("%s is empty, not a weir %s; save it again", name, format->noun);
	if (memcmp(bytes, format->magic, weir_min(size, WEIR_MAGIC_SIZE)) != 0)
		return weir_bad_input("%s is not a weir %s; check that it is the right file, and unpacked",
				      name, format->noun);
	return 0;
}

int weir_unseal(const struct weir_format *format, const char *name, const void *bytes, size_t size,
		struct weir_writer *body)
{
	struct weir_reader reader = {bytes, size};

	WEIR_TRY(check_magic(format, name, bytes, size));
	if (size < HEAD_SIZE + TAIL_SIZE)
		return weir_sealed_damaged(format, name, "cut short");
	weir_get_bytes(&reader, WEIR_MAGIC_SIZE);
	uint64_t version = weir_get_u64(&reader), body_size = weir_get_u64(&reader);
	uLong packed_size = reader.left - TAIL_SIZE, read = packed_size;
	const uint8_t *packed = weir_get_bytes(&reader, packed_size);

	/* First, so that a flipped bit is not taken for a newer version. */
	if (weir_get_u64(&reader) != crc32_z(0, bytes, size - TAIL_SIZE))
		return weir_sealed_damaged(format, name, "cut short or changed: its checksum is wrong");
	if (version > format->version)
		return weir_bad_input("%s is a %s of version %ju, and this weir reads up to %u; upgrade weir",
				      name, format->noun, (uintmax_t)version, format->version);
	if (!version || body_size / BEST_RATIO > packed_size)
		return weir_sealed_damaged(format, name, "its header is wrong");
	if (body_size > format->largest)
		return refuse_size(format, name);
	uLongf written = body_size;
	uint8_t *space = weir_put_space(body, body_size);
	int code = space ? uncompress2(space, &written, packed, &read) : Z_MEM_ERROR;

	if (code == Z_MEM_ERROR)
		return weir_out_of_memory();
	if (code != Z_OK || written != body_size || read != packed_size)
		return weir_sealed_damaged(format, name, "it does not unpack");
	return (int)version;
}

int weir_sealed_save(const struct weir_format *format, const struct weir_writer *body, const char *path)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer sealed = {0};

	WEIR_TRY(weir_seal(format, body, &sealed));
	return weir_file_write(path, sealed.bytes, sealed.size);
}

int weir_sealed_load(const struct weir_format *format, const char *path, struct weir_writer *body)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer sealed = {0};
	WEIR_AUTO_CLOSE int fd = weir_file_open(path);
	size_t longest = HEAD_SIZE + compressBound(format->largest) + TAIL_SIZE;
	const char *name = weir_input_name(path);

	WEIR_TRY(fd);
	/* A foreign file may be huge, or endless. */
	WEIR_TRY(weir_file_read(fd, path, WEIR_MAGIC_SIZE, &sealed));
	WEIR_TRY(check_magic(format, name, sealed.bytes, sealed.size));
	WEIR_TRY(weir_file_read(fd, path, longest + 1, &sealed));
	if (sealed.size > longest)
		return refuse_size(format, name);
	return weir_unseal(format, name, sealed.bytes, sealed.size, body);
}
