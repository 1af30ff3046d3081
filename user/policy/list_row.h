/* One line of a list as fields, however they are separated. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEIR_MOST_COLUMNS 64
#define WEIR_DELIMITERS ",;\t|"

struct weir_row {
	char *fields[WEIR_MOST_COLUMNS];
	size_t count;	 /* Zero for an empty row. */
	uint64_t quoted; /* A bit for each field. */
	bool unclosed;	 /* The last field's double quote is still open at the end of the line. */
	char delimiters[sizeof(WEIR_DELIMITERS)]; /* Those that ended a field. */
};

static inline char *weir_row_field(const struct weir_row *row, size_t column)
{
	return column < row->count ? row->fields[column] : "";
}

/* A column that may make a network of an address. */
struct weir_companion {
	bool exists, sure;
	size_t column;
};

/* What a list's first row shows of the others. */
struct weir_layout {
	size_t headings; /* Zero without a header. */
	size_t column;	 /* Of the addresses. */
	bool pairs;	 /* Each row is a range. */
	struct weir_companion end, length;
	uint64_t rivals; /* A bit for each column that, if it holds an address, may be the one meant. */
	char delimiters[sizeof(WEIR_DELIMITERS)]; /* None where the rows are read as words. */
};

/* Turns the invisible characters and dashes of pasted text into plain ones, and trims the line. */
char *weir_row_clean(char *line);
/* Cuts the line at these delimiters. With none, at any delimiter or space, and up to a comment. */
void weir_row_split(char *line, const char *delimiters, struct weir_row *row);
/* Whether the line starts as a comment does. */
bool weir_row_is_marked(const char *line);
/* Whether a line that starts inside a quoted field ends inside one too. */
bool weir_row_stays_open(const char *line);
/* Whether the text starts as an address does. */
bool weir_row_has_address(const char *text);
/* Returns false for a line that is no row, such as a comment. */
bool weir_row_find_layout(const char *line, struct weir_layout *layout);
