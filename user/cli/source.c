#include "cli/source.h"

#include "base/clocks.h"
#include "base/units.h"
#include "cli/stored.h"
#include "daemon/history_socket.h"
#include "dataplane/dataplane.h"
#include "engine/reading.h"
#include "fleet/muster.h"

enum {
	FROM = WEIR_LONG_OPTION,
};

static error_t parse_source(int key, char *argument, struct argp_state *state)
{
	struct weir_source *source = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &source->interfaces;
		state->child_inputs[1] = &source->fleet;
		return 0;
	case ARGP_KEY_END:
		return source->file && source->fleet.given
			       ? weir_bad_input("give --from or --fleet, not both")
			       : 0;
	case FROM:
		if (source->file)
			return weir_bad_input("--from takes one snapshot; join several with `weir merge`");
		source->file = argument;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp weir_source_options = {
	.options =
		(const struct argp_option[]){
			{"from", FROM, "FILE", 0, "Read a snapshot's totals, and no interface"},
			{0},
		},
	.parser = parse_source,
	.children = (const struct argp_child[]){{&weir_interface_option}, {&weir_fleet_options}, {0}},
};

static error_t parse_last(int key, char *argument, struct argp_state *state)
{
	struct weir_source *source = state->input;

	if (key == ARGP_KEY_END && source->last && (source->file || source->fleet.given))
		return weir_bad_input(
			"--last reads the history of this host's `weir run`, and no other source");
	return key == WEIR_LONG_OPTION ? weir_parse_duration(argument, &source->last) : ARGP_ERR_UNKNOWN;
}

const struct argp weir_last_option = {
	(const struct argp_option[]){
		{"last", WEIR_LONG_OPTION, "DURATION", 0,
		 "Report the time up to now, such as 5m. It needs `weir run`"},
		{0},
	},
	parse_last,
};

void weir_source_free(struct weir_source *source)
{
	weir_words_free(&source->interfaces);
}

void weir_source_default_view(const struct weir_snapshot *snapshot, enum weir_view *view)
{
	if (*view == WEIR_VIEW_SRC && snapshot->count && snapshot->items->tracked >> WEIR_VIEW_TEXT & 1)
		*view = WEIR_VIEW_TEXT;
}

static int read_planes(const struct weir_source *source, uint32_t views, struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};

	if (!views && !source->interfaces.count)
		WEIR_TRY(weir_planes_open_all(&planes, WEIR_OPEN_ATTACHED));
	else
		WEIR_TRY(weir_planes_open(&planes, source->interfaces.items, source->interfaces.count,
					  WEIR_OPEN_ATTACHED));
	if (source->last)
		return weir_history_ask(&planes, __builtin_ctz(views), source->last, snapshot);
	return weir_planes_read(&planes, views, snapshot);
}

/* Without an interval, the totals. */
static int read_fleet(const struct weir_source *source, enum weir_view view, const uint64_t *interval,
		      struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&source->fleet.url};
	WEIR_CLEANUP(weir_roster_free) struct weir_roster roster = {0};

	if (view == WEIR_VIEW_TEXT)
		return weir_bad_input(
			"a fleet counts packets, and has no text view; choose another with --view");
	WEIR_TRY(weir_roster_read(&redis, source->interfaces.items, source->interfaces.count, &roster));
	return interval ? weir_muster_interval(&redis, &roster, view, *interval, snapshot)
			: weir_muster_total(&redis, &roster, view, snapshot);
}

int weir_source_read(const struct weir_source *source, uint32_t views, struct weir_snapshot *snapshot)
{
	if (source->fleet.given)
		return read_fleet(source, __builtin_ctz(views), NULL, snapshot);
	if (source->file)
		return weir_stored_read(source->file, &source->interfaces, views, snapshot);
	return read_planes(source, views, snapshot);
}

int weir_source_read_interval(const struct weir_source *source, enum weir_view view, uint64_t interval,
			      struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot opening = {0};
	uint64_t end = weir_monotonic_time() + (interval ? interval : WEIR_SECOND);
	struct weir_report trial;

	if (source->fleet.given)
		return read_fleet(source, view, &interval, snapshot);
	if (source->file)
		return weir_bad_input("a snapshot holds totals and no intervals; leave out --interval");
	WEIR_TRY(read_planes(source, 1U << view, &opening));
	/* A view that is not tracked is refused now, not after the wait. */
	WEIR_TRY(weir_report_init(&trial, &opening, view));
	weir_sleep_until(end);
	WEIR_TRY(read_planes(source, 1U << view, snapshot));
	weir_snapshot_subtract(snapshot, &opening);
	return 0;
}
