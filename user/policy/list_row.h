/* One line of a list as fields, however they are separated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define WEIR_MOST_COLUMNS 64

struct weir_row {
	char *fields[WEIR_MOST_COLUMNS];
	size_t count;	/* Zero for a comment or an empty row. */
	bool unclosed;	/* The last field's double quote is still open at the end of the line. */
	bool delimited; /* By commas, semicolons, tabs or bars, not by spaces. */
};

/* Turns the invisible characters that come with pasted text into spaces, and trims the line. */
char *weir_row_clean(char *line);
/* Cuts the line up. Unless `spaces_within`, a space ends a field even in a row that has delimiters. */
void weir_row_split(char *line, bool spaces_within, struct weir_row *row);
/* Whether a line that starts inside a quoted field ends inside one too. */
bool weir_row_stays_open(const char *line);
/* Whether the text starts as an address does. */
bool weir_row_has_address(const char *text);
/* Finds the addresses' column from a list's first row. Returns true if that row is a header. */
bool weir_row_find_column(const struct weir_row *row, size_t *column, bool *pairs);
/* The later column of a header that may hold each entry's prefix length or netmask, or 0. */
size_t weir_row_find_length_column(const struct weir_row *header, size_t addresses);
