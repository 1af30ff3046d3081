/* The configuration file of `run`, and the flags that override it. docs/service.md gives the format. */
#pragma once

#include "daemon/settings.h"

struct weir_flag {
	const char *name, *value; /* The name is that of a setting. */
};

/* Where the settings come from. A reload reads the same again. */
struct weir_config {
	const char *path; /* Or NULL. */
	WEIR_VECTOR(struct weir_flag) flags;
	bool text_only; /* Each list stays empty, and nothing is vetted. */
};

/*
 * Fills zeroed settings, which need freeing after a failure too. It reads the file and its lists, vets
 * the result, and changes nothing. An error names the file and the line.
 */
int weir_config_load(const struct weir_config *config, struct weir_run_settings *settings);
