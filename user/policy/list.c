#include "policy/list.h"

#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/lines.h"
#include "policy/list_entry.h"

#define MOST_LINES 10000000
#define MOST_MEGABYTES 1000

static int read_json_line(struct weir_list_reader *reader, const char *line)
{
	json_error_t problem;
	json_auto_t *object = json_loads(line, JSON_DECODE_INT_AS_REAL, &problem);
	const char *cidr = json_string_value(json_object_get(object, "cidr"));
	WEIR_AUTO_FREE char *text = weir_strdup(cidr);

	if (!object)
		return weir_bad_input("not a JSON object (%s); give one a line", problem.text);
	if (text)
		return weir_list_add(reader, weir_trim(text), NULL);
	if (reader->had_metadata || json_object_get(object, "cidr"))
		return weir_bad_input(
			"this object has no text in a \"cidr\" field; only one line of metadata may lack it");
	reader->had_metadata = true;
	return 0;
}

int weir_list_read_line(struct weir_list_reader *reader, char *line, size_t length)
{
	struct weir_row row;

	if (memchr(line, '\0', length))
		return weir_bad_input(
			"this is not text; check that it is the right file, unpacked and in UTF-8");
	if (reader->in_quotes) {
		reader->in_quotes = weir_row_stays_open(line);
		return 0;
	}
	line = weir_row_clean(line);
	if (line[0] == '<')
		return weir_bad_input("this is an HTML page and not a list; the download probably failed");
	if (line[0] == '{')
		return read_json_line(reader, line);
	if (line[0] == '[')
		return weir_bad_input(
			"this looks like a JSON array; give one entry a line, as `jq -r '.[]'` does");
	if (!reader->layout_known) {
		reader->layout_known = weir_row_find_layout(line, &reader->layout);
		if (!reader->layout_known || reader->layout.headings)
			return 0;
	}
	bool marked = weir_row_is_marked(line), spaced = marked && line[1] == ' ';

	if (marked && !reader->layout.column)
		return 0;
	weir_row_split(line, reader->layout.delimiters, &row);
	if (!row.count)
		return 0;
	/* Where the addresses are not the first column, a row may start as a comment does. */
	if (marked) {
		const char *text = weir_row_field(&row, reader->layout.column);
		bool starts_empty = !*row.fields[0] && !spaced;

		if (!weir_row_has_address(text) && !(starts_empty && isdigit((unsigned char)*text)))
			return 0;
		/* `#4711` may be a ticket. Any other text after the mark is a row that was commented out. */
		if (!starts_empty && !(row.quoted & 1))
			return !*row.fields[0] || weir_is_number(row.fields[0] + 1)
				       ? weir_bad_input("this may be a comment or a row; take a comment out, "
							"and put a row's first field in quotes")
				       : 0;
	}
	/* Without a header this may be no CSV, and a stray quote must not swallow entries. */
	reader->in_quotes = reader->layout.headings && row.unclosed;
	return weir_list_add_row(reader, &row);
}

int weir_list_read(const char *path, struct weir_decree *decree)
{
	WEIR_CLEANUP(weir_lines_close) struct weir_lines lines = {0};
	struct weir_list_reader reader = {.ranges = &decree->ranges, .forced = decree->forced};
	size_t length;
	char *line;
	int more;

	WEIR_TRY(weir_lines_open(&lines, path));
	lines.carriage_returns = true;
	lines.most_lines = MOST_LINES;
	lines.most_megabytes = MOST_MEGABYTES;
	while ((more = weir_lines_next(&lines, &line, &length)) > 0)
		WEIR_TRY(weir_lines_blame(&lines, weir_list_read_line(&reader, line, length)));
	WEIR_TRY(more);
	if (reader.in_quotes)
		return weir_lines_blame(
			&lines, weir_bad_input("the file ends inside a quoted field; close the quote"));
	lines.number += !lines.number;
	if (!reader.entries)
		return weir_lines_blame(&lines,
					weir_bad_input("the list ends here and is empty, so nothing changes; "
						       "`weir remove --name` removes a list"));
	decree->entries = weir_ranges_normalise(&decree->ranges);
	if (!reader.forced && weir_ranges_cover_a_family(&decree->ranges))
		return weir_lines_blame(&lines, weir_bad_input("the list ends here and covers every address; "
							       "take entries out, or add --force"));
	if (!decree->name)
		decree->name = weir_strdup(basename(lines.input.name));
	return 0;
}
