/* Plays captures through the packet path, on the heap and by their own clock. */
#pragma once

#include "capture/capture.h"

struct weir_replay {
	struct weir_plane plane;
};

/* Without a seed in `wishes` it takes the fixed one. Generic mode splits aggregates, as on a link. */
int weir_replay_init(struct weir_replay *replay, const char *name, const struct weir_wishes *wishes);
int weir_replay_play(struct weir_replay *replay, const struct weir_captures *captures);
void weir_replay_free(struct weir_replay *replay);
