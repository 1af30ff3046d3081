/* The keys of the live screen, in as many columns as fit. */
#pragma once

#include "cli/live_feed.h"

/* Takes `height` lines from `line` on, its headings included. */
void weir_live_draw_table(const struct weir_feed *feed, int line, int height);
