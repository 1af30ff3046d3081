#include "base/text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* Returns the character's length, or 0 for bytes that are not UTF-8. mbrtowc() would need a locale. */
static size_t decode(const uint8_t *bytes, size_t available, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	size_t length = bytes[0] < 0x80	  ? 1
			: bytes[0] < 0xc0 ? 0
			: bytes[0] < 0xe0 ? 2
			: bytes[0] < 0xf0 ? 3
					  : 4;

	if (length == 0 || length > available || bytes[0] > 0xf4)
		return 0;
	*character = length == 1 ? bytes[0] : bytes[0] & (0x7fU >> length);
	for (size_t i = 1; i < length; i++) {
		if (bytes[i] >> 6 != 2)
			return 0;
		*character = *character << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *character >= 0xd800 && *character <= 0xdfff;

	return *character < smallest[length] || *character > 0x10ffff || surrogate ? 0 : length;
}

static bool steers_terminal(uint32_t character)
{
	return character < 0x20 || (character >= 0x7f && character <= 0x9f) ||
	       (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
}

char *weir_escape(const char *bytes, size_t length, enum weir_audience audience, char *escaped)
{
	char *out = escaped;

	for (size_t at = 0; at < length;) {
		if (bytes[at] >= ' ' && bytes[at] <= '~') {
			*out++ = bytes[at++];
			continue;
		}
		uint32_t character = 0;
		size_t size = decode((const uint8_t *)bytes + at, length - at, &character);

		if (size == 0 || character == 0 ||
		    (audience == WEIR_FOR_TERMINAL && steers_terminal(character))) {
			out += snprintf(out, 5, "\\x%02x", (uint8_t)bytes[at++]);
		} else {
			out = mempcpy(out, bytes + at, size);
			at += size;
		}
	}
	*out = '\0';
	return escaped;
}

char *weir_write_decimal(char *out, uint64_t number)
{
	char *end = out + 1;

	for (uint64_t rest = number; rest >= 10; rest /= 10)
		end++;
	*end = '\0';
	for (char *digit = end; digit-- > out; number /= 10)
		*digit = (char)('0' + number % 10);
	return end;
}

char *weir_trim(char *text)
{
	size_t length = strlen(text);

	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

bool weir_is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

int weir_find_name(const char *const *names, size_t count, const char *text)
{
	for (size_t i = 0; i < count; i++)
		if (names[i] && strcasecmp(names[i], text) == 0)
			return (int)i;
	return -1;
}

bool weir_scan_names(const char *const *names, size_t count, const char *text, uint32_t *set)
{
	*set = 0;
	do {
		struct weir_label word;
		size_t length = strcspn(text, ",");

		snprintf(word.text, sizeof(word.text), "%.*s", (int)length, text);
		int index = weir_find_name(names, count, weir_trim(word.text));

		if (index < 0)
			return false;
		*set |= 1U << index;
		text += length;
	} while (*text++);
	return true;
}

struct weir_label weir_join_names(const char *const *names, size_t count, uint32_t set)
{
	struct weir_label label = {0};

	for (size_t i = 0; i < count; i++) {
		size_t used = strlen(label.text);

		if (set >> i & 1)
			snprintf(label.text + used, sizeof(label.text) - used, "%s%s", used ? "," : "",
				 names[i]);
	}
	return label;
}
