#include "capture/replay.h"
#include "base/file.h"

#include <string.h>

#include "base/clocks.h"
#include "base/units.h"
#include "base/view.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/limit_options.h"
#include "cli/print.h"
#include "cli/table.h"
#include "engine/reading.h"
#include "sketch/store.h"

#define MOST_TRIGGERS_SHOWN 20

struct request {
	struct weir_captures captures;
	struct weir_wishes wishes;
	struct weir_ranking ranking;
	struct weir_policy policy;
	const char *save;
	enum weir_view view;
	bool total, json;
};

enum {
	TOTAL = WEIR_LONG_OPTION,
	SAVE,
};

static error_t parse_replay(int key, char *argument, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->captures;
		state->child_inputs[1] = &request->wishes;
		return 0;
	case TOTAL:
		request->total = true;
		return 0;
	case SAVE:
		request->save = argument;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp replay_options = {
	(const struct argp_option[]){
		{"total", TOTAL, NULL, 0, "Report the whole capture (the default)"},
		{"save", SAVE, "FILE", 0, "Also write a snapshot of the tracked views"},
		{0},
	},
	parse_replay,
	.children = (const struct argp_child[]){{&weir_capture_options}, {&weir_mode_option}, {0}},
};

static int parse_request(const struct weir_command_line *line, struct request *request)
{
	struct weir_words paths;
	struct weir_syntax syntax = {
		"CAPTURE...",
		"A CAPTURE is pcap or pcapng, gzipped or not, or - for stdin. Several are played in the "
		"order "
		"given. --mode generic counts a frame above 1500 bytes as the segments that it stands for.",
		{{&weir_ranking_options, &request->ranking},
		 {&weir_view_option, &request->view},
		 {&weir_track_options, &request->wishes},
		 {&weir_size_options, &request->wishes},
		 {&weir_limit_options, &request->policy},
		 {&replay_options, request},
		 {&weir_json_option, &request->json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &paths));
	if (!paths.count)
		return weir_bad_input("replay needs a capture file, or - for stdin");
	if (request->total && request->captures.interval)
		return weir_bad_input("give --interval or --total, not both");
	if (request->view == WEIR_VIEW_TEXT)
		return weir_bad_input("a capture has no text view; `weir count` counts text");
	request->captures.paths = paths.items;
	request->captures.count = paths.count;
	request->wishes.more_views = 1U << request->view;
	if (request->save && strcmp(request->save, "-") == 0)
		return weir_bad_input("the report takes stdout; give --save a file");
	if (request->save)
		return weir_file_check_output(request->save, paths.items, paths.count, "capture");
	/* A view that nothing will read is not worth its time. */
	request->wishes.views = request->wishes.more_views;
	return 0;
}

static void request_free(struct request *request)
{
	weir_policy_free(&request->policy);
}

static json_t *limits_json(const struct weir_replay *replay, const struct weir_census *census)
{
	json_t *events = json_array(), *peaks = json_array();

	WEIR_EACH(kept, &replay->events)
		json_array_append_new(events, weir_event_json(&kept->event, kept->event.time));
	WEIR_EACH_VIEW(view)
		if (replay->warden.peaks[view].counts.packets)
			json_array_append_new(peaks, weir_peak_json(&replay->warden.peaks[view], view,
								    census->net_lengths));
	return json_pack("{sI so so}", "dropped", weir_json_count(weir_census_dropped(census)), "events",
			 events, "peaks", peaks);
}

static void add_trigger(struct weir_table *table, const struct weir_event *event)
{
	const struct weir_conviction *conviction = event->conviction;

	if (!table->cells.size)
		weir_table_add_headings(table, "TRIGGERED\tKEY\tLIMIT");
	weir_table_add(table, weir_format_time(event->time).text);
	weir_table_addf(table, "%s %s", weir_view_name(conviction->view),
			weir_conviction_key(conviction).text);
	weir_table_add(table, event->kind == WEIR_EVENT_FULL ? "none: --max-rules is reached"
							     : weir_format_rate(conviction->rate).text);
}

static void print_limits(const struct weir_replay *replay, const struct weir_census *census)
{
	struct weir_table table = {"lll"};
	uint64_t dropped = weir_census_dropped(census), triggers = 0;

	WEIR_EACH(kept, &replay->events)
		if ((kept->event.kind == WEIR_EVENT_TRIGGER || kept->event.kind == WEIR_EVENT_FULL) &&
		    ++triggers <= MOST_TRIGGERS_SHOWN)
			add_trigger(&table, &kept->event);
	printf("\nThe limits would have dropped %s packets (%.1f%%).\n", weir_format_count(dropped).text,
	       100 * (double)dropped / (double)weir_max(census->frames.packets, 1));
	WEIR_EACH_VIEW(view) {
		const struct weir_peak *peak = &replay->warden.peaks[view];

		if (peak->counts.packets)
			printf("The busiest %s, %s, reached at least %s.\n", weir_view_name(view),
			       weir_format_key(&peak->packets_key, view, census->net_lengths).text,
			       weir_format_metric((double)peak->counts.packets, "pps").text);
	}
	if (!triggers)
		return;
	putchar('\n');
	weir_table_print(&table);
	if (triggers > MOST_TRIGGERS_SHOWN)
		printf("and %s more, which --json lists\n",
		       weir_format_count(triggers - MOST_TRIGGERS_SHOWN).text);
}

static json_t *census_json(const struct weir_census *census)
{
	return json_pack("{sI sI sI sI sI}", "frames", weir_json_count(census->frames.packets), "frame_bytes",
			 weir_json_count(census->frames.bytes), "not_ip", weir_json_count(census->not_ip),
			 "malformed", weir_json_count(census->malformed), "distinct",
			 weir_json_count(weir_distinct_estimate(&census->distinct)));
}

static void print_census(const struct weir_census *census)
{
	printf("\nDistinct sources: about %s.",
	       weir_format_count(weir_distinct_estimate(&census->distinct)).text);
	if (census->not_ip)
		printf(" Frames that are not IP: %s.", weir_format_count(census->not_ip).text);
	putchar('\n');
}

static void remark_on_learning(const struct weir_warden *warden)
{
	WEIR_EACH(normal, &warden->normals) {
		if (*normal && !weir_normal_is_learned(*normal)) {
			weir_note("a limit like 10x learns for %d calm seconds before it triggers, and the "
				  "capture ends sooner; give a rate, or a longer capture",
				  WEIR_LEARNING_SECONDS);
			return;
		}
	}
}

int weir_command_replay(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_replay_free) struct weir_replay replay = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	WEIR_CLEANUP(request_free) struct request request = {.policy = weir_policy_default()};

	WEIR_TRY(parse_request(line, &request));
	WEIR_TRY(weir_replay_init(&replay, basename(request.captures.paths[0]), &request.wishes));
	if (request.policy.limits.count)
		WEIR_TRY(weir_replay_limit(&replay, &request.policy));
	WEIR_TRY(weir_replay_play(&replay, &request.captures));
	WEIR_TRY(weir_plane_read(&replay.plane, WEIR_ALL_VIEWS, &snapshot));
	if (request.save)
		WEIR_TRY(weir_snapshot_save(&snapshot, request.save));
	WEIR_TRY(weir_report_init(&report, &snapshot, request.view));
	WEIR_TRY(weir_report_rank(&report, &snapshot, &request.ranking));
	if (snapshot.items->malformed)
		weir_note("frames with a broken or cut-off IP header are in no view (%s of them); a snap "
			  "length "
			  "of 128 keeps the headers",
			  weir_format_count(snapshot.items->malformed).text);
	remark_on_learning(&replay.warden);
	if (request.json) {
		json_t *more = census_json(snapshot.items);

		if (replay.limited)
			json_object_update_new(more, limits_json(&replay, snapshot.items));
		weir_print_report_json(&report, more);
		return 0;
	}
	weir_print_report_table(&report, request.ranking.by_bytes);
	print_census(snapshot.items);
	if (replay.limited)
		print_limits(&replay, snapshot.items);
	return 0;
}
