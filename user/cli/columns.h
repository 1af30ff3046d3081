/* Which part of a line is its key, and which its weight. */
#pragma once

#include "base/fields.h"
#include "base/lines.h"
#include "cli/options.h"

struct weir_columns_wanted {
	struct weir_splitting splitting;
	uint64_t key, weight; /* Numbers of fields, from 1. Zero for the whole line, and for a weight of 1. */
	bool header;	      /* Each file's first line of text is no data. */
};

extern const struct argp weir_column_options; /* struct weir_columns_wanted */

/* As weir_lines_next(), at a file's start: passes over the heading and a spreadsheet's `sep=,`. */
int weir_first_record(const struct weir_columns_wanted *wanted, struct weir_lines *lines,
		      struct weir_slice *line);
/* Narrows `line` to its key, which is empty if the line has none. */
int weir_pick_columns(const struct weir_columns_wanted *wanted, struct weir_slice *line, uint64_t *weight);
