#include <string.h>

#include "base/lines.h"
#include "base/service.h"
#include "base/view.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/source.h"
#include "policy/list_row.h"
#include "sketch/text_key.h"

#define MOST_LINES 2000000
#define MOST_MEGABYTES 100

struct asking {
	struct weir_report report;
	size_t capacity;
};

static void asking_free(struct asking *asking)
{
	WEIR_EACH(estimate, &asking->report)
		free((void *)estimate->text);
	weir_report_free(&asking->report);
}

static int add_key(struct asking *asking, const char *text, size_t length)
{
	struct weir_report *report = &asking->report;
	struct weir_estimate estimate = {0};

	if (report->view != WEIR_VIEW_TEXT)
		WEIR_TRY(weir_parse_key(text, report->view, report->net_lengths, &estimate.key));
	else if (length > WEIR_LONGEST_TEXT)
		return weir_refuse_text(length);
	else
		estimate = (struct weir_estimate){weir_key_of_text(text, length),
						  .text = weir_must(weir_text_new(text, length))};
	if (report->count == asking->capacity)
		report->items = weir_grow(report->items, &asking->capacity, sizeof(*report->items));
	report->items[report->count++] = estimate;
	return 0;
}

static int read_keys(struct asking *asking, const struct weir_words *operands)
{
	WEIR_CLEANUP(weir_lines_close) struct weir_lines lines = {0};
	/* A text key is taken as count took it: with its spaces, and perhaps a hashtag. */
	bool verbatim = asking->report.view == WEIR_VIEW_TEXT;
	size_t length;
	char *line;
	int more;

	if (operands->count > 1 || (operands->count == 1 && strcmp(operands->items[0], "-") != 0)) {
		WEIR_EACH(operand, operands)
			WEIR_TRY(add_key(asking, *operand, strlen(*operand)));
		return 0;
	}
	WEIR_TRY(weir_lines_open(&lines, "-"));
	lines.carriage_returns |= !verbatim;
	lines.most_lines = MOST_LINES;
	lines.most_megabytes = MOST_MEGABYTES;
	while ((more = weir_lines_next(&lines, &line, &length)) > 0) {
		if (!verbatim && memchr(line, '\0', length))
			return weir_lines_blame(
				&lines, weir_bad_input("this is not text; give one key a line, in UTF-8"));
		line = verbatim ? line : weir_trim(weir_row_clean(line));
		if (verbatim ? length : *line && *line != '#')
			WEIR_TRY(weir_lines_blame(&lines, add_key(asking, line, length)));
	}
	return more;
}

/* In a rule "tcp" is the whole protocol, so its zero here would mislead. */
static void remark_on_portless(const struct weir_report *report)
{
	if (report->view != WEIR_VIEW_SPORT && report->view != WEIR_VIEW_DPORT)
		return;
	WEIR_EACH(estimate, report) {
		uint32_t service = estimate->key.high >> 32;

		if (weir_has_ports(service >> 24) && !(service << 8)) {
			weir_note("the key %s holds only packets that end before their ports; give a port, "
				  "or list them with `weir top --view %s`",
				  weir_format_service(service).text, weir_view_name(report->view));
			return;
		}
	}
}

int weir_command_query(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_source_free) struct weir_source source = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(asking_free) struct asking asking = {0};
	enum weir_view view = WEIR_VIEW_SRC;
	struct weir_words keys;
	bool json = false;
	struct weir_syntax syntax = {
		"[KEY...]",
		"Without a key, this reads one a line from stdin. It reports all the time since attach or "
		"reset.",
		{{&weir_view_option, &view},
		 {&weir_source_options, &source},
		 {&weir_last_option, &source},
		 {&weir_json_option, &json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &keys));
	if (!keys.count && source.file && strcmp(source.file, "-") == 0)
		return weir_bad_input(
			"stdin cannot hold both the snapshot and the keys; give the keys as arguments");
	WEIR_TRY(weir_source_read(&source, 1U << view, &snapshot));
	weir_source_default_view(&snapshot, &view);
	WEIR_TRY(weir_report_init(&asking.report, &snapshot, view));
	WEIR_TRY(read_keys(&asking, &keys));
	remark_on_portless(&asking.report);
	WEIR_TRY(weir_report_estimate(&asking.report, &snapshot));
	weir_print_report(&asking.report, false, json);
	return 0;
}
