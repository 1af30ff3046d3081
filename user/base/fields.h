/* Cuts a field out of a line of any bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct weir_slice {
	char *bytes;
	size_t length;
};

struct weir_splitting {
	char delimiter; /* Zero for runs of spaces and tabs, as in awk. */
	bool quotes;	/* As in CSV: a field in double quotes may hold delimiters and doubled quotes. */
};

/*
 * Takes the next field off the front of `rest`, and unquotes it in place. Returns 1, or 0 when
 * there is none. `rest` keeps all that follows the field's delimiter.
 */
int weir_next_field(const struct weir_splitting *splitting, struct weir_slice *rest,
		    struct weir_slice *field);
