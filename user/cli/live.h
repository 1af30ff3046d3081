/* The live screen of `weir top`. */
#pragma once

#include "cli/options.h"

/* Whether stdin and stdout are a terminal that can place its cursor. */
bool weir_live_is_possible(void);
/* Runs until the user quits. Only a fault at the start is returned: later ones show on the screen. */
int weir_live_run(const struct weir_words *interfaces, enum weir_view view,
		  const struct weir_ranking *ranking);
