/* The part of a snapshot file that a command asks about. */
#pragma once

#include "cli/options.h"

/* Leaves out, with a note, the sketches that cannot join the others in a report on `views`. */
int weir_stored_read(const char *path, const struct weir_words *names, uint32_t views,
		     struct weir_snapshot *snapshot);
