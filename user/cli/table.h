/* Aligned columns for people. Every cell is escaped for a terminal. */
#pragma once

#include "base/codec.h"
#include "base/error.h"
#include "base/memory.h"

struct weir_table {
	const char *alignments;	  /* An 'l' or an 'r' for each column. */
	struct weir_writer cells; /* Each ends in a NUL. */
};

/* Cells fill the rows from left to right. */
void weir_table_add(struct weir_table *table, const char *text);
void weir_table_addf(struct weir_table *table, const char *format, ...) WEIR_PRINTF(2);
/* Adds cells that are joined by tabs. */
void weir_table_add_headings(struct weir_table *table, const char *headings);
/* Prints the table to stdout, and frees it. */
void weir_table_print(struct weir_table *table);
