#include "base/fields.h"

#include <string.h>

#include "base/error.h"

static bool is_blank(char character)
{
	return character == ' ' || character == '\t';
}

/* After the last field `rest` is NULL, and so differs from the empty field after a delimiter. */
static int cut(struct weir_slice *rest, const char *delimiter)
{
	size_t taken = delimiter ? delimiter + 1 - rest->bytes : 0;

	*rest = delimiter ? (struct weir_slice){rest->bytes + taken, rest->length - taken}
			  : (struct weir_slice){0};
	return 1;
}

static int next_word(struct weir_slice *rest, struct weir_slice *field)
{
	char *at = rest->bytes, *end = at + rest->length;

	while (at < end && is_blank(*at))
		at++;
	if (at == end)
		return 0;
	field->bytes = at;
	while (at < end && !is_blank(*at))
		at++;
	field->length = at - field->bytes;
	return cut(rest, at < end ? at : NULL);
}

static int next_quoted(char delimiter, struct weir_slice *rest, struct weir_slice *field)
{
	char *end = rest->bytes + rest->length;

	*field = (struct weir_slice){rest->bytes};
	for (char *at = rest->bytes + 1; at < end; at++) {
		if (*at == '"' && (++at == end || *at == delimiter))
			return cut(rest, at < end ? at : NULL);
		field->bytes[field->length++] = *at;
	}
	return weir_bad_input("a quoted field does not end on this line; join its lines first");
}

int weir_next_field(const struct weir_splitting *splitting, struct weir_slice *rest, struct weir_slice *field)
{
	if (!rest->bytes)
		return 0;
	if (!splitting->delimiter)
		return next_word(rest, field);
	if (splitting->quotes && rest->length && *rest->bytes == '"')
		return next_quoted(splitting->delimiter, rest, field);
	char *delimiter = memchr(rest->bytes, splitting->delimiter, rest->length);

	*field = (struct weir_slice){rest->bytes,
				     delimiter ? (size_t)(delimiter - rest->bytes) : rest->length};
	return cut(rest, delimiter);
}
