#include "base/units.h"
#include "cli/commands.h"
#include "cli/live.h"
#include "cli/print.h"
#include "cli/source.h"

struct span {
	uint64_t interval;
	bool total;
};

enum {
	INTERVAL = WEIR_LONG_OPTION,
	TOTAL,
};

static error_t parse_span(int key, char *argument, struct argp_state *state)
{
	struct span *span = state->input;

	switch (key) {
	case INTERVAL:
		return weir_parse_duration(argument, &span->interval);
	case TOTAL:
		span->total = true;
		return 0;
	case ARGP_KEY_END:
		return span->total && span->interval ? weir_bad_input("give --interval or --total, not both")
						     : 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp span_options = {
	(const struct argp_option[]){
		{"interval", INTERVAL, "DURATION", 0, "Watch for this long (1s)"},
		{"total", TOTAL, NULL, 0, "Report all the time since attach or reset"},
		{0},
	},
	parse_span,
};

int weir_command_top(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_source_free) struct weir_source source = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	enum weir_view view = WEIR_VIEW_SRC;
	struct weir_ranking ranking = {0};
	struct span span = {0};
	bool json = false;
	struct weir_syntax syntax = {
		.notes = "Each count is the best guess. CERTAINTY says how far the truth can be from it. "
			 "On a terminal, with neither --interval nor --total, this is a live screen.",
		.groups = {{&weir_ranking_options, &ranking},
			   {&weir_view_option, &view},
			   {&span_options, &span},
			   {&weir_source_options, &source},
			   {&weir_last_option, &source},
			   {&weir_json_option, &json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, NULL));
	if (source.last && (span.total || span.interval))
		return weir_bad_input("give one of --last, --interval and --total");
	span.total |= source.last != 0;
	if (!span.total && !span.interval && !source.file && !source.fleet.given && !json &&
	    weir_live_is_possible())
		return weir_live_run(&source.interfaces, view, &ranking);
	if (span.total || (source.file && !span.interval))
		WEIR_TRY(weir_source_read(&source, 1U << view, &snapshot));
	else
		WEIR_TRY(weir_source_read_interval(&source, view, span.interval, &snapshot));
	weir_source_default_view(&snapshot, &view);
	WEIR_TRY(weir_report_init(&report, &snapshot, view));
	WEIR_TRY(weir_report_rank(&report, &snapshot, &ranking));
	weir_print_report(&report, ranking.by_bytes, json);
	return 0;
}
