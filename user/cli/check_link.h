/* What an interface's profile means for weir. It asks the kernel nothing. */
#pragma once

#include "cli/findings.h"
#include "dataplane/survey.h"

/* `profile` is one of the survey's, with its driver's answers. `wished` may be WEIR_MODE_UNSET. */
void weir_check_link(struct weir_findings *findings, const struct weir_survey *survey,
		     const struct weir_profile *profile, enum weir_mode wished, uint32_t online_cpus);
