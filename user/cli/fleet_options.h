/* --fleet, for the commands that read a fleet or change its rules. */
#pragma once

#include "cli/options.h"
#include "fleet/url.h"

struct weir_fleet_choice {
	bool given;
	struct weir_url url;
	char *text; /* Only while the options are parsed. */
	const char *password_file;
};

extern const struct argp weir_fleet_options; /* struct weir_fleet_choice */
