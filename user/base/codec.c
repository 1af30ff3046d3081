#include "base/codec.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

#define LONGEST_NUMBER 10

uint8_t *weir_put_space(struct weir_writer *writer, size_t size)
{
	if (!writer->failed && (!writer->bytes || size > writer->capacity - writer->size)) {
		size_t capacity = weir_max(writer->size + size, writer->capacity * 2) + 256;
		uint8_t *bytes = realloc(writer->bytes, capacity);

		writer->failed = !bytes;
		if (bytes) {
			writer->bytes = bytes;
			writer->capacity = capacity;
		}
	}
	if (writer->failed)
		return NULL;
	writer->size += size;
	return writer->bytes + writer->size - size;
}

void weir_put_bytes(struct weir_writer *writer, const void *bytes, size_t size)
{
	uint8_t *space = weir_put_space(writer, size);

	if (space && size)
		memcpy(space, bytes, size);
}

void weir_put_number(struct weir_writer *writer, uint64_t number)
{
	uint8_t *out = weir_put_space(writer, LONGEST_NUMBER);

	if (!out)
		return;
	for (; number >= 0x80; number >>= 7)
		*out++ = (uint8_t)number | 0x80;
	*out++ = (uint8_t)number;
	writer->size = out - writer->bytes;
}

void weir_put_u64s(struct weir_writer *writer, const uint64_t *numbers, size_t count)
{
	uint8_t *space = weir_put_space(writer, count * sizeof(*numbers));

	for (size_t i = 0; space && i < count; i++)
		memcpy(space + i * sizeof(*numbers), &(uint64_t){htole64(numbers[i])}, sizeof(*numbers));
}

void weir_put_u64(struct weir_writer *writer, uint64_t number)
{
	weir_put_u64s(writer, &number, 1);
}

void weir_put_string(struct weir_writer *writer, const char *text)
{
	size_t length = text ? strlen(text) : 0;

	weir_put_number(writer, length);
	weir_put_bytes(writer, text, length);
}

void weir_put_key(struct weir_writer *writer, const struct weir_key *key)
{
	weir_put_number(writer, key->family);
	weir_put_number(writer, key->high >> 32);
	weir_put_number(writer, (uint32_t)key->high);
	weir_put_number(writer, key->low >> 32);
	weir_put_number(writer, (uint32_t)key->low);
}

void weir_put_counts(struct weir_writer *writer, struct weir_counts counts)
{
	weir_put_number(writer, counts.packets);
	weir_put_number(writer, counts.bytes);
}

void weir_writer_free(struct weir_writer *writer)
{
	free(writer->bytes);
	*writer = (struct weir_writer){0};
}

const uint8_t *weir_get_bytes(struct weir_reader *reader, size_t size)
{
	reader->failed |= size > reader->left;
	if (reader->failed)
		return NULL;
	reader->bytes += size;
	reader->left -= size;
	return reader->bytes - size;
}

/* Inlined into the readers of counts and keys, which a snapshot is made of. */
inline uint64_t weir_get_number(struct weir_reader *reader, uint64_t most)
{
	size_t longest = reader->failed ? 0 : weir_min(reader->left, LONGEST_NUMBER);
	uint64_t number = 0;

	for (size_t i = 0; i < longest; i++) {
		uint8_t byte = reader->bytes[i];

		number |= (uint64_t)(byte & 0x7f) << 7 * i;
		if (byte >= 0x80)
			continue;
		if (number > most || (i == LONGEST_NUMBER - 1 && byte > 1))
			break;
		reader->bytes += i + 1;
		reader->left -= i + 1;
		return number;
	}
	reader->failed = true;
	return 0;
}

void weir_get_u64s(struct weir_reader *reader, uint64_t *numbers, size_t count)
{
	const uint8_t *bytes = weir_get_bytes(reader, count * sizeof(*numbers));

	for (size_t i = 0; i < count; i++) {
		uint64_t number = 0;

		if (bytes)
			memcpy(&number, bytes + i * sizeof(number), sizeof(number));
		numbers[i] = le64toh(number);
	}
}

uint64_t weir_get_u64(struct weir_reader *reader)
{
	uint64_t number;

	weir_get_u64s(reader, &number, 1);
	return number;
}

char *weir_get_string(struct weir_reader *reader, size_t longest)
{
	size_t length = weir_get_number(reader, longest);
	const uint8_t *bytes = length ? weir_get_bytes(reader, length) : NULL;
	char *text = bytes ? strndup((const char *)bytes, length) : NULL;

	reader->failed |= length && (!text || strlen(text) < length);
	return text;
}

struct weir_counts weir_get_counts(struct weir_reader *reader, struct weir_counts most)
{
	struct weir_counts counts = {weir_get_number(reader, most.packets)};

	counts.bytes = weir_get_number(reader, most.bytes);
	return counts;
}

struct weir_key weir_get_key(struct weir_reader *reader)
{
	struct weir_key key = {.family = weir_get_number(reader, WEIR_IPV6)};

	key.high = weir_get_number(reader, UINT32_MAX) << 32;
	key.high |= weir_get_number(reader, UINT32_MAX);
	key.low = weir_get_number(reader, UINT32_MAX) << 32;
	key.low |= weir_get_number(reader, UINT32_MAX);
	return key;
}
