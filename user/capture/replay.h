/* Plays captures through the packet path and the automatic limits, on the heap and by their own clock. */
#pragma once

#include "capture/capture.h"
#include "policy/warden.h"

struct weir_replay_event {
	struct weir_event event; /* Its time is the capture's wall time. Its conviction is the one below. */
	struct weir_conviction conviction;
};

/* It must stay where it is from weir_replay_init() on. */
struct weir_replay {
	struct weir_plane plane;
	struct weir_planes planes; /* Just that one. */
	bool limited;
	struct weir_warden warden;
	uint64_t wall_offset; /* From the plane's clock to the capture's. */
	WEIR_VECTOR(struct weir_replay_event) events;
};

/* Without a seed in `wishes` it takes the fixed one. Generic mode splits aggregates, as on a link. */
int weir_replay_init(struct weir_replay *replay, const char *name, const struct weir_wishes *wishes);
/* Has it do what `run --enforce` would. Call this before playing. */
int weir_replay_limit(struct weir_replay *replay, const struct weir_policy *policy);
/* Plays one record. Returns true if the limits drop it. */
bool weir_replay_drops(struct weir_replay *replay, const struct weir_record *record);
int weir_replay_play(struct weir_replay *replay, const struct weir_captures *captures);
void weir_replay_free(struct weir_replay *replay);
