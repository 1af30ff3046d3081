#include "policy/list.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/lines.h"
#include "policy/list_row.h"

#define MOST_LINES 10000000
#define MOST_MEGABYTES 1000

static int add_range(struct weir_list_reader *reader, enum weir_family family, struct weir_range range)
{
	if (++reader->entries > WEIR_MOST_LIST_ENTRIES)
		return weir_bad_input("a list may have %d entries; split it", WEIR_MOST_LIST_ENTRIES);
	if (!reader->forced && range.first == 0 && range.last == WEIR_U128_MAX)
		return weir_bad_input("this entry covers every address; take it out, or add --force");
	weir_ranges_add(reader->ranges, family, range);
	return 0;
}

static int parse_range(const char *first_text, const char *last_text, struct weir_key *first,
		       struct weir_range *range)
{
	struct weir_key last;

	WEIR_TRY(weir_parse_address(first_text, first));
	WEIR_TRY(weir_parse_address(last_text, &last));
	if (first->family != last.family || weir_key_compare(first, &last) > 0)
		return weir_bad_input(
			"%s-%s is not a range; give the lower address first, and both of one family",
			first_text, last_text);
	*range = (struct weir_range){weir_key_number(first),
				     weir_key_number(&last) | weir_host_mask(weir_family_bits(last.family))};
	return 0;
}

/* An address, a prefix or a range. `last` is the range's end where that has a column of its own. */
static int add_entry(struct weir_list_reader *reader, char *text, const char *last)
{
	char *dash = last || !weir_row_has_address(text) ? NULL : strchr(text, '-');
	struct weir_prefix prefix;
	struct weir_range range;

	if (dash) {
		*dash = '\0';
		last = weir_trim(dash + 1);
	}
	if (last) {
		WEIR_TRY(parse_range(weir_trim(text), last, &prefix.address, &range));
	} else {
		WEIR_TRY(weir_parse_rule_prefix(text, &prefix));
		range = weir_range_of(&prefix);
	}
	return add_range(reader, prefix.address.family, range);
}

static int read_json_line(struct weir_list_reader *reader, const char *line)
{
	json_error_t problem;
	json_auto_t *object = json_loads(line, JSON_DECODE_INT_AS_REAL, &problem);
	const char *cidr = json_string_value(json_object_get(object, "cidr"));
	WEIR_AUTO_FREE char *text = weir_strdup(cidr);

	if (!object)
		return weir_bad_input("not a JSON object (%s); give one a line", problem.text);
	if (text)
		return add_entry(reader, weir_trim(text), NULL);
	if (reader->had_metadata || json_object_get(object, "cidr"))
		return weir_bad_input(
			"this object has no text in a \"cidr\" field; only one line of metadata may lack it");
	reader->had_metadata = true;
	return 0;
}

static bool is_whole_prefix(struct weir_range range)
{
	weir_u128 hosts = range.last - range.first;

	return (hosts & (hosts + 1)) == 0 && (range.first & hosts) == 0;
}

/* `length` is a number of bits, or a netmask. */
static int add_with_length(struct weir_list_reader *reader, const char *address, const char *length)
{
	char text[2 * sizeof(struct weir_label)];
	struct weir_key mask;

	if (!weir_scan_address(length, &mask))
		snprintf(text, sizeof(text), "%.60s/%.60s", address, length + (*length == '/'));
	else if (is_whole_prefix((struct weir_range){weir_key_number(&mask), WEIR_U128_MAX}))
		snprintf(text, sizeof(text), "%.60s/%d", address,
			 __builtin_popcountll(mask.high) + __builtin_popcountll(mask.low));
	else
		return weir_bad_input("%s is not a netmask; write one like 255.255.255.0", length);
	return add_entry(reader, text, NULL);
}

/* Without a header, two addresses side by side are a range only if they span a prefix exactly. */
static int read_row(struct weir_list_reader *reader, struct weir_row *row)
{
	char *text = reader->column < row->count ? row->fields[reader->column] : NULL;
	const char *next = reader->column + 1 < row->count ? row->fields[reader->column + 1] : "";
	const char *length = reader->length_column && reader->length_column < row->count
				     ? row->fields[reader->length_column]
				     : "";
	static const char *const joints[] = {"to", "netmask", "mask"};
	struct weir_key address;
	struct weir_range range;

	if (!text || !*text)
		return weir_bad_input("column %zu, which holds the addresses, is %s", reader->column + 1,
				      text ? "empty" : "missing");
	if (reader->column_pairs)
		return add_entry(reader, text, next);
	if (*length && !strpbrk(text, "/-") && !strchr(length + 1, '/'))
		return add_with_length(reader, text, length);
	if (reader->column + 2 < row->count && weir_find_name(joints, WEIR_LENGTH(joints), next) >= 0 &&
	    weir_row_has_address(row->fields[reader->column + 2])) {
		next = row->fields[reader->column + 2];
		return strcasecmp(row->fields[reader->column + 1], "to") == 0
			       ? add_entry(reader, text, next)
			       : add_with_length(reader, text, next);
	}
	if (reader->headed || !weir_row_has_address(next))
		return add_entry(reader, text, NULL);
	if (parse_range(text, next, &address, &range) == 0 && is_whole_prefix(range))
		return add_range(reader, address.family, range);
	return weir_bad_input("\"%.50s\" and \"%.50s\" may be a range, a mask or two entries; write "
			      "first-last or a prefix, "
			      "one a line, or name the columns in a header",
			      text, next);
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
	weir_row_split(line, !reader->column_known || reader->column > 0, &row);
	if (!row.count)
		return 0;
	if (!reader->column_known) {
		reader->column_known = true;
		reader->headed = weir_row_find_column(&row, &reader->column, &reader->column_pairs);
		if (reader->headed) {
			reader->length_column = weir_row_find_length_column(&row, reader->column);
			return 0;
		}
	}
	/* Without a header this may be no CSV, and a stray quote must not swallow entries. */
	reader->in_quotes = reader->headed && row.unclosed;
	return read_row(reader, &row);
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
	if (!decree->name)
		decree->name = weir_strdup(basename(lines.input.name));
	return 0;
}
