#include "capture/replay.h"

#include "base/error.h"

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

static void keep_event(void *state, const struct weir_event *event)
{
	struct weir_replay *replay = state;
	struct weir_replay_event *kept = WEIR_PUSH(&replay->events);

	*kept = (struct weir_replay_event){*event, *event->conviction};
	kept->event.time += replay->wall_offset;
}

int weir_replay_limit(struct weir_replay *replay, const struct weir_policy *policy)
{
	struct weir_policy enforced = *policy;

	enforced.enforce = true;
	WEIR_TRY(weir_policy_equip(&enforced, &replay->plane));
	replay->planes = (struct weir_planes){&replay->plane, 1};
	replay->limited = true;
	weir_warden_init(&replay->warden, &enforced, &replay->planes, keep_event, replay);
	return 0;
}

bool weir_replay_drops(struct weir_replay *replay, const struct weir_record *record)
{
	uint64_t now = CLOCK_START + record->elapsed;

	if (replay->limited)
		weir_warden_advance(&replay->warden, now);
	replay->plane.clock = now;
	replay->wall_offset = record->stamp - now;
	return weir_heap_plane_drops(&replay->plane, &record->frame);
}

static int play_record(void *replay, const struct weir_record *record)
{
	weir_replay_drops(replay, record);
	return 0;
}

int weir_replay_play(struct weir_replay *replay, const struct weir_captures *captures)
{
	WEIR_TRY(weir_captures_read(captures, play_record, replay));
	/* The packets since the last tick may hold a conviction too. */
	if (replay->limited)
		weir_warden_tick(&replay->warden);
	WEIR_EACH(kept, &replay->events)
		kept->event.conviction = &kept->conviction;
	return 0;
}

void weir_replay_free(struct weir_replay *replay)
{
	weir_warden_free(&replay->warden);
	weir_plane_close(&replay->plane);
	free(replay->events.items);
}
