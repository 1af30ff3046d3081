/* Reads lists of addresses as people publish and save them. */
#pragma once

#include "policy/book.h"

/* What the lines so far have shown of a list's form. Zero it first. */
struct weir_list_reader {
	struct weir_ranges *ranges;
	bool forced; /* Accepts an entry that covers a whole family. */
	size_t entries;
	size_t column, length_column;
	bool column_known;
	bool headed;	   /* A header row named the column. */
	bool column_pairs; /* The next column holds each range's last address. */
	bool had_metadata;
	bool in_quotes; /* A CSV field goes on in the next line. */
};

/* May change the line. */
int weir_list_read_line(struct weir_list_reader *reader, char *line, size_t length);

/* Fills the decree's ranges and entries, and its name if it has none. Refuses a list without entries. */
int weir_list_read(const char *path, struct weir_decree *decree);
