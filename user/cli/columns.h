/* Which part of a line is its key, and which its weight. */
#pragma once

#include "base/fields.h"
#include "cli/options.h"

struct weir_columns_wanted {
	struct weir_splitting splitting;
	uint64_t key, weight; /* Numbers of fields, from 1. Zero for the whole line, and for a weight of 1. */
	bool header;	      /* Each file's first line is no data. */
};

extern const struct argp weir_column_options; /* struct weir_columns_wanted */

/* Narrows `line` to its key, which is empty if the line has none. */
int weir_pick_columns(const struct weir_columns_wanted *wanted, struct weir_slice *line, uint64_t *weight);
