/* What the settings need of the host: a start, a reload and `weir check` all refuse the same. */
#pragma once

#include "daemon/settings.h"

/* Changes nothing. On failure, `blamed` is the name of the setting at fault. */
int weir_run_settings_vet(const struct weir_run_settings *settings, const char **blamed);
/* Whether reading it uses it up, as with a pipe. */
bool weir_path_is_stream(const char *path);
