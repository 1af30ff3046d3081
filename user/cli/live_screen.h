/* One frame of the live screen. */
#pragma once

#include "cli/live_feed.h"

/* A `fault` takes the place of the keys. It may be NULL. */
void weir_live_draw(const struct weir_feed *feed, bool paused, const char *fault);
