/* The options that run and replay share. */
#pragma once

#include "cli/options.h"
#include "policy/limits.h"

extern const struct argp weir_limit_options; /* struct weir_policy, from weir_policy_default(), to free */
