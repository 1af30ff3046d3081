#include <string.h>

#include "base/lines.h"
#include "base/view.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/source.h"

#define MOST_KEYS 10000000

static int add_key(struct weir_report *report, size_t *capacity, const char *text)
{
	struct weir_key key;

	if (report->count == MOST_KEYS)
		return weir_bad_input("more than %d keys; ask for them in parts", MOST_KEYS);
	WEIR_TRY(weir_parse_key(text, report->view, report->net_lengths, &key));
	if (report->count == *capacity)
		report->items = weir_grow(report->items, capacity, sizeof(*report->items));
	report->items[report->count++].key = key;
	return 0;
}

static int read_keys(struct weir_report *report, const struct weir_words *operands)
{
	WEIR_CLEANUP(weir_lines_close) struct weir_lines lines = {0};
	size_t capacity = 0, length;
	char *line;
	int more;

	if (operands->count > 1 || (operands->count == 1 && strcmp(operands->items[0], "-") != 0)) {
		WEIR_EACH(operand, operands)
			WEIR_TRY(add_key(report, &capacity, *operand));
		return 0;
	}
	WEIR_TRY(weir_lines_open(&lines, "-"));
	lines.carriage_returns = true;
	while ((more = weir_lines_next(&lines, &line, &length)) > 0) {
		line = weir_trim(line);
		if (*line && *line != '#')
			WEIR_TRY(weir_lines_blame(&lines, add_key(report, &capacity, line)));
	}
	return more;
}

int weir_command_query(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_source_free) struct weir_source source = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	enum weir_view view = WEIR_VIEW_SRC;
	struct weir_words keys;
	bool json = false;
	struct weir_syntax syntax = {
		"[KEY...]",
		"Without a key, this reads one a line from stdin. It reports all the time since attach or "
		"reset.",
		{{&weir_view_option, &view}, {&weir_source_options, &source}, {&weir_json_option, &json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &keys));
	WEIR_TRY(weir_source_read(&source, 1U << view, &snapshot));
	WEIR_TRY(weir_report_init(&report, &snapshot, view));
	WEIR_TRY(read_keys(&report, &keys));
	WEIR_TRY(weir_report_estimate(&report, &snapshot));
	weir_print_report(&report, false, json);
	return 0;
}
