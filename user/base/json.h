/* The few things that weir adds to jansson. */
#pragma once

#include <jansson.h>
#include <stdint.h>

/* jansson's integers are signed, so a count stops at 2^63 - 1. Goes with json_pack's "I". */
static inline json_int_t weir_json_count(uint64_t count)
{
	return count > INT64_MAX ? INT64_MAX : (json_int_t)count;
}

/* Any bytes as a string; NULL as null. */
json_t *weir_json_text(const char *text);
/* Nanoseconds as seconds, to the microsecond. */
json_t *weir_json_seconds(uint64_t duration);
/* One line, without its end. Takes the value over. */
char *weir_json_line(json_t *value);
/* Prints that line to stdout. */
void weir_json_print(json_t *value);
