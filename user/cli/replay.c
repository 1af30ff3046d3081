#include "capture/replay.h"

#include <string.h>

#include "base/units.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "engine/reading.h"

struct request {
	struct weir_captures captures;
	struct weir_wishes wishes;
	struct weir_ranking ranking;
	enum weir_view view;
	bool total, json;
};

enum {
	TOTAL = WEIR_LONG_OPTION,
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
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp replay_options = {
	(const struct argp_option[]){
		{"total", TOTAL, NULL, 0, "Report the whole capture (the default)"},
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
	/* A view that nothing will read is not worth its time. */
	request->wishes.views = 1U << request->view;
	return 0;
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

int weir_command_replay(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_replay_free) struct weir_replay replay = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	struct request request = {0};

	WEIR_TRY(parse_request(line, &request));
	WEIR_TRY(weir_replay_init(&replay, basename(request.captures.paths[0]), &request.wishes));
	WEIR_TRY(weir_replay_play(&replay, &request.captures));
	WEIR_TRY(weir_plane_read(&replay.plane, WEIR_ALL_VIEWS, WEIR_CLOSING, &snapshot));
	WEIR_TRY(weir_report_init(&report, &snapshot, request.view));
	WEIR_TRY(weir_report_rank(&report, &snapshot, &request.ranking));
	if (snapshot.items->malformed)
		weir_note("frames with a broken or cut-off IP header are in no view (%s of them); a snap "
			  "length "
			  "of 128 keeps the headers",
			  weir_format_count(snapshot.items->malformed).text);
	if (request.json) {
		weir_print_report_json(&report, census_json(snapshot.items));
		return 0;
	}
	weir_print_report_table(&report, request.ranking.by_bytes);
	print_census(snapshot.items);
	return 0;
}
