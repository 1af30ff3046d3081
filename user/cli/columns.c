#include "cli/columns.h"

#include <string.h>

#include "base/units.h"

enum {
	CSV = WEIR_LONG_OPTION,
	HEADER,
};

static int parse_delimiter(const char *text, char *delimiter)
{
	if (strcmp(text, "\\t") == 0 || strcmp(text, "tab") == 0)
		text = "\t";
	if (strlen(text) != 1)
		return weir_bad_input("a delimiter is one byte, or \\t for a tab, and not \"%.80s\"", text);
	*delimiter = *text;
	return 0;
}

static int finish(struct weir_columns_wanted *wanted)
{
	if (wanted->splitting.quotes && !wanted->splitting.delimiter)
		wanted->splitting.delimiter = ',';
	if (wanted->key && wanted->key == wanted->weight)
		return weir_bad_input("--field and --weight name the same field; give two");
	if (!wanted->key && wanted->weight > 2)
		return weir_bad_input("with --weight %ju the key is unclear; name it with --field",
				      (uintmax_t)wanted->weight);
	if (!wanted->key && (wanted->weight == 2 || (wanted->weight && wanted->splitting.quotes)))
		wanted->key = 3 - wanted->weight;
	if (wanted->splitting.delimiter && !wanted->key && !wanted->weight)
		return weir_bad_input("the lines are split, but no field is chosen; add --field N");
	return 0;
}

static error_t parse_columns(int key, char *argument, struct argp_state *state)
{
	struct weir_columns_wanted *wanted = state->input;

	switch (key) {
	case 'f':
		return weir_parse_integer(argument, "--field", 1, WEIR_LONGEST_LINE, &wanted->key);
	case 'w':
		return weir_parse_integer(argument, "--weight", 1, WEIR_LONGEST_LINE, &wanted->weight);
	case 'd':
		return parse_delimiter(argument, &wanted->splitting.delimiter);
	case CSV:
		wanted->splitting.quotes = true;
		return 0;
	case HEADER:
		wanted->header = true;
		return 0;
	case ARGP_KEY_END:
		return finish(wanted);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp weir_column_options = {
	(const struct argp_option[]){
		{"field", 'f', "N", 0, "The key is field N, and not the whole line"},
		{"weight", 'w', "N", 0, "Field N says how often the line counts"},
		{"delimiter", 'd', "CHAR", 0, "Split at this, and not at runs of spaces and tabs"},
		{"csv", CSV, NULL, 0, "Split at commas, or at the delimiter, but not inside double quotes"},
		{"header", HEADER, NULL, 0, "Skip each file's heading"},
		{0},
	},
	parse_columns,
};

int weir_first_record(const struct weir_columns_wanted *wanted, struct weir_lines *lines,
		      struct weir_slice *line)
{
	char delimiter = wanted->splitting.delimiter;
	int more;

	while ((more = weir_lines_next(lines, &line->bytes, &line->length)) > 0 &&
	       (wanted->header || wanted->splitting.quotes)) {
		const char *hint = line->bytes + (*line->bytes == '"');

		if (strncmp(hint, "sep=", 4) == 0 && hint[4] && (!hint[5] || hint[5] == '"')) {
			if (delimiter && delimiter != hint[4])
				return weir_lines_blame(lines,
							weir_bad_input("the file says that '%c' divides its "
								       "fields; give that as --delimiter",
								       hint[4]));
		} else if (!wanted->header && line->length) {
			break;
		} else if (strspn(line->bytes, " \t") < line->length) {
			return weir_lines_next(lines, &line->bytes, &line->length);
		}
	}
	return more;
}

static int parse_weight(struct weir_slice field, uint64_t *weight)
{
	const char *at = field.bytes, *end = at + field.length;

	while (at < end && *at == ' ')
		at++;
	while (at < end && end[-1] == ' ')
		end--;
	bool valid = at < end;

	/* A web server's log has this for no bytes. */
	at += end - at == 1 && *at == '-';
	for (*weight = 0; valid && at < end; at++) {
		valid = *at >= '0' && *at <= '9' && *weight <= WEIR_MOST_COUNTED / 10;
		*weight = *weight * 10 + (*at - '0');
	}
	if (!valid || *weight > WEIR_MOST_COUNTED)
		return weir_bad_input(
			"the weight \"%.*s\" is not a whole number from 0 to 2^63 - 1; check --weight, "
			"or skip a heading with --header",
			(int)weir_min(field.length, 40), field.bytes);
	return 0;
}

int weir_pick_columns(const struct weir_columns_wanted *wanted, struct weir_slice *line, uint64_t *weight)
{
	struct weir_slice rest = *line, field, weight_field = {0};

	*line = (struct weir_slice){0};
	for (uint64_t number = 1; number <= weir_max(wanted->key, wanted->weight); number++) {
		int found = weir_next_field(&wanted->splitting, &rest, &field);

		WEIR_TRY(found);
		if (!found)
			break;
		if (number == wanted->key)
			*line = field;
		if (number == wanted->weight)
			weight_field = field;
	}
	/* As `uniq -c` prints it: the key is all that follows the weight. */
	if (!wanted->key)
		*line = rest;
	if (!wanted->weight || !line->length)
		return 0;
	if (!weight_field.bytes)
		return weir_bad_input("no field %ju for the weight; check --weight and --delimiter",
				      (uintmax_t)wanted->weight);
	return parse_weight(weight_field, weight);
}
