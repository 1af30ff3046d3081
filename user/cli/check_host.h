/* Whether this kernel and this process can run weir. */
#pragma once

#include "cli/findings.h"
#include "engine/plane.h"
#include "policy/limits.h"

/* Returns whether the kernel took the program, which shows that the process may look at others too. */
bool weir_check_host(struct weir_findings *findings, const struct weir_wishes *wishes,
		     const struct weir_policy *policy);
