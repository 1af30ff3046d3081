/* The steps of an attach that change nothing, to learn whether one would succeed. */
#pragma once

#include "engine/plane.h"

/* Every CPU that could come online has its own counts. Returns their number, or -errno. */
int weir_possible_cpus(void);
/* Whether the kernel compiles BPF. It says so in the first network namespace only; elsewhere, true. */
bool weir_kernel_has_jit(void);
/* The capabilities that attach needs and this process lacks, by name, or NULL. */
const char *weir_lacking_capabilities(void);
/* Has the kernel verify the program for these wishes, and discards it. */
int weir_trial_load(const struct weir_wishes *wishes);
