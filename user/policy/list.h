/* Reads lists of addresses as people publish and save them. */
#pragma once

#include "policy/book.h"
#include "policy/list_row.h"

/* What the lines so far have shown of a list's form. Zero it first. */
struct weir_list_reader {
	struct weir_ranges *ranges;
	bool forced; /* Accepts entries that are too wide to be likely. */
	size_t entries;
	struct weir_layout layout;
	bool layout_known;
	bool had_metadata;
	bool in_quotes; /* A CSV field goes on in the next line. */
};

/* May change the line. */
int weir_list_read_line(struct weir_list_reader *reader, char *line, size_t length);

/* Fills the decree's ranges and entries, and its name if it has none. Refuses a list without entries. */
int weir_list_read(const char *path, struct weir_decree *decree);
