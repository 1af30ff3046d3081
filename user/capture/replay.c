#include "capture/replay.h"

/* Far from zero, which means "never" in the packet path's tables. */
#define CLOCK_START (1ULL << 50)

int weir_replay_init(struct weir_replay *replay, const char *name, const struct weir_wishes *wishes)
{
	struct weir_wishes offline = *wishes;

	offline.mode = WEIR_MODE_OFFLINE;
	offline.seeded = true;
	if (!wishes->seeded)
		offline.shape.seed = WEIR_FIXED_SEED;
	weir_heap_plane_init(&replay->plane, name, 1, CLOCK_START);
	if (wishes->mode == WEIR_MODE_GENERIC)
		replay->plane.settings.features |= WEIR_AGGREGATES;
	return weir_plane_configure(&replay->plane, &offline);
}

static int play_record(void *context, const struct weir_record *record)
{
	struct weir_replay *replay = context;

	replay->plane.clock = CLOCK_START + record->elapsed;
	weir_heap_plane_drops(&replay->plane, &record->frame);
	return 0;
}

int weir_replay_play(struct weir_replay *replay, const struct weir_captures *captures)
{
	return weir_captures_read(captures, play_record, replay);
}

void weir_replay_free(struct weir_replay *replay)
{
	weir_plane_close(&replay->plane);
}
