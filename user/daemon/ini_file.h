/* An INI file as people save it: inih, with long lines, quotes, indentation and comments of both kinds. */
#pragma once

#include <stdint.h>

#define WEIR_LONGEST_INI_LINE 4096

struct weir_ini_value {
	const char *text;    /* Without the quotes around the whole of it. */
	const char *written; /* With them. */
};

/* Names are in lower case, with "-" for "_". Each callback returns 0 or an error, which ends the reading. */
struct weir_ini_visitor {
	int (*section)(void *state, const char *name, uint64_t line);
	int (*key)(void *state, const char *name, struct weir_ini_value value, uint64_t line);
	void *state;
	uint64_t blamed; /* A callback may set this, to blame an earlier line. */
};

/* An error names the file and the line. */
int weir_ini_read(const char *path, struct weir_ini_visitor *visitor);
