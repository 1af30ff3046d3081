/* Users' bytes as text that cannot steer a terminal or break a JSON document. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A short string by value, so that a call can stand in a printf: weir_format_count(n).text */
struct weir_label {
	char text[64];
};

enum weir_audience {
	WEIR_FOR_JSON,	   /* Only bytes that are not UTF-8 become \xNN. JSON escapes the rest itself. */
	WEIR_FOR_TERMINAL, /* So do control characters, and those that reorder text. */
};

#define WEIR_ESCAPED_SIZE(length) (4 * (length) + 1)

/* Writes a terminated string to `escaped`, which has WEIR_ESCAPED_SIZE(length) bytes, and returns it. */
char *weir_escape(const char *bytes, size_t length, enum weir_audience audience, char *escaped);

/* Cuts white space from both ends, in place. */
char *weir_trim(char *text);

/* Whether it is digits, and nothing else. */
bool weir_is_number(const char *text);

/* The index of the name that equals `text` in any letter case, or -1. A NULL name equals nothing. */
int weir_find_name(const char *const *names, size_t count, const char *text);
/* Reads names joined by commas into a set, in which bit n stands for names[n]. */
bool weir_scan_names(const char *const *names, size_t count, const char *text, uint32_t *set);
struct weir_label weir_join_names(const char *const *names, size_t count, uint32_t set);

/* Writes up to 20 digits and a NUL, and returns the place of that. For where printf() is too slow. */
char *weir_write_decimal(char *out, uint64_t number);
