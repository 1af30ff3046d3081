/* Everything that `run` is told. */
#pragma once

#include "engine/plane.h"
#include "policy/limits.h"

struct weir_run_settings {
	WEIR_VECTOR(char *) interfaces; /* None: those that weir is attached to at the start. */
	struct weir_wishes wishes;
	struct weir_policy policy;
};

void weir_run_settings_free(struct weir_run_settings *settings);
