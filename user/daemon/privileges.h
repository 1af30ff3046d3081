/* Capabilities belong to a thread, and a new thread or program gets at most those of its maker. */
#pragma once

#include "daemon/settings.h"

/* Keeps only what `run` needs from here on. Call it before any thread starts. */
int weir_privileges_reduce(const struct weir_run_settings *settings);
/* Leaves this thread none. */
int weir_privileges_drop(void);
