/* Reads a file line by line in fixed memory, gzipped or not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/input.h"

#define WEIR_LONGEST_LINE 65536
/* This many bytes after a line may be read. */
#define WEIR_LINE_SLACK 16

struct weir_lines {
	struct weir_input input;
	uint64_t number;       /* Of the line last returned. */
	bool carriage_returns; /* Set this to end lines at a lone CR too. */
	/* Set these where the input must have an end. weir_lines_next() checks them. */
	uint64_t most_lines, most_megabytes;
	bool ended;
	char *buffer, *next, *end;
};

/*
 * "-" is stdin. A UTF-8 byte-order mark is skipped at the start of any line, and UTF-16 and other packers
 * are refused by name. In a file without any LF, lines end at a CR.
 */
int weir_lines_open(struct weir_lines *lines, const char *path);
/* Returns 1 with a terminated line that lacks its LF or CRLF and may be changed, or 0 at the end. */
int weir_lines_next(struct weir_lines *lines, char **line, size_t *length);
/* The same, but 0 where that would take a read. So the lines before it stay in place. */
int weir_lines_next_buffered(struct weir_lines *lines, char **line, size_t *length);
/* Puts the file and the line before the current error, and returns `error`. */
int weir_lines_blame(const struct weir_lines *lines, int error);
void weir_lines_close(struct weir_lines *lines);
