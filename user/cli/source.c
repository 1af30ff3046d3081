#include "cli/source.h"

#include "base/units.h"
#include "dataplane/dataplane.h"
#include "engine/reading.h"

static error_t parse_source(int key, char *argument, struct argp_state *state)
{
	struct weir_source *source = state->input;

	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &source->interfaces;
	return 0;
}

const struct argp weir_source_options = {
	.parser = parse_source,
	.children = (const struct argp_child[]){{&weir_interface_option}, {0}},
};

void weir_source_free(struct weir_source *source)
{
	weir_words_free(&source->interfaces);
}

static int read_planes(const struct weir_source *source, uint32_t views, enum weir_edge edge,
		       struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};

	if (!views && !source->interfaces.count)
		WEIR_TRY(weir_planes_open_all(&planes, WEIR_OPEN_ATTACHED));
	else
		WEIR_TRY(weir_planes_open(&planes, source->interfaces.items, source->interfaces.count,
					  WEIR_OPEN_ATTACHED));
	return weir_planes_read(&planes, views, edge, snapshot);
}

int weir_source_read(const struct weir_source *source, uint32_t views, struct weir_snapshot *snapshot)
{
	return read_planes(source, views, WEIR_CLOSING, snapshot);
}

int weir_source_read_interval(const struct weir_source *source, enum weir_view view, uint64_t interval,
			      struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot opening = {0};
	uint64_t end = weir_monotonic_time() + interval;
	struct weir_report trial;

	WEIR_TRY(read_planes(source, 1U << view, WEIR_OPENING, &opening));
	/* A view that is not tracked is refused now, not after the wait. */
	WEIR_TRY(weir_report_init(&trial, &opening, view));
	weir_sleep_until(end);
	WEIR_TRY(read_planes(source, 1U << view, WEIR_CLOSING, snapshot));
	weir_snapshot_subtract(snapshot, &opening);
	return 0;
}
