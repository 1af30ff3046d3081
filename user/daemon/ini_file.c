#include "daemon/ini_file.h"

#include <ctype.h>
#include <ini.h>
#include <string.h>

#include "base/error.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"
#include "weir/compiler.h"

#define MOST_LINES 1000000
#define MOST_MEGABYTES 100

struct reading {
	struct weir_lines lines;
	struct weir_ini_visitor *visitor;
	char *line;	/* Whole. inih has room for 200 bytes, which is enough to find a name. */
	bool heading;	/* The line opens a section. */
	bool unclaimed; /* inih has made nothing of the line yet. */
	int error;
};

static void reading_close(struct reading *reading)
{
	weir_lines_close(&reading->lines);
}

/* Text that is pasted from a web page has no-break spaces, and joined files have more byte-order marks. */
static void blank_invisibles(char *line)
{
	static const char *const marks[] = {"\xc2\xa0", "\xef\xbb\xbf", "\xe2\x80\x8b"};

	for (size_t i = 0; i < WEIR_LENGTH(marks); i++)
		for (char *at = line; (at = strstr(at, marks[i]));) {
			*at++ = ' ';
			memmove(at, at + strlen(marks[i]) - 1, strlen(at + strlen(marks[i]) - 1) + 1);
		}
}

/* A comment starts the line or follows a blank, outside quotes. inih knows only ";", and no quotes. */
static void cut_comment(char *line)
{
	for (char *at = line; *at; at++) {
		bool after_blank = at == line || isspace((unsigned char)at[-1]);

		if ((*at == '"' || *at == '\'') && (after_blank || at[-1] == '=') && strchr(at + 1, *at)) {
			at = strchr(at + 1, *at);
		} else if ((*at == '#' || *at == ';') && after_blank) {
			*at = '\0';
			return;
		}
	}
}

/* Returns 1 with a line that says something. Without indentation, inih takes none for a continuation. */
static int next_line(struct reading *reading)
{
	size_t length;
	int more;

	while ((more = weir_lines_next(&reading->lines, &reading->line, &length)) > 0) {
		if (memchr(reading->line, '\0', length))
			reading->error = weir_bad_input("this is not text; save the file as UTF-8");
		else if (length > WEIR_LONGEST_INI_LINE)
			reading->error =
				weir_bad_input("longer than the %d bytes that a line may have; split it",
					       WEIR_LONGEST_INI_LINE);
		WEIR_TRY(weir_lines_blame(&reading->lines, reading->error));
		blank_invisibles(reading->line);
		cut_comment(reading->line);
		reading->line = weir_trim(reading->line);
		if (*reading->line)
			break;
	}
	return more;
}

static char *feed(char *buffer, int size, void *state)
{
	struct reading *reading = state;

	/* inih reports a section only with a key, so each gets an empty one. */
	if (reading->heading && reading->unclaimed &&
	    strcspn(reading->line, "]") + 1 == strlen(reading->line) &&
	    strlen(reading->line) < sizeof(struct weir_label)) {
		*reading->line = '\0';
		snprintf(buffer, size, "=\n");
		return buffer;
	}
	if (reading->unclaimed)
		reading->error = weir_lines_blame(
			&reading->lines,
			weir_bad_input("\"%.80s\" is neither [section] nor key = value", reading->line));
	int more = reading->error ? reading->error : next_line(reading);

	reading->error = more < 0 ? more : 0;
	if (more <= 0)
		return NULL;
	reading->heading = *reading->line == '[';
	reading->unclaimed = true;
	snprintf(buffer, size, "%.*s\n", size - 2, reading->line);
	return buffer;
}

static char *normalise(struct weir_label *label, const char *name)
{
	snprintf(label->text, sizeof(label->text), "%s", name);
	for (char *at = label->text; *at; at++)
		*at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
	return weir_trim(label->text);
}

static char *unquote(char *value)
{
	size_t length = strlen(value);

	if (length < 2 || (*value != '"' && *value != '\'') ||
	    strchr(value + 1, *value) != value + length - 1)
		return value;
	value[length - 1] = '\0';
	return value + 1;
}

static int visit_key(struct reading *reading, const char *name)
{
	const char *written = weir_trim(reading->line + strcspn(reading->line, "=:") + 1);
	WEIR_AUTO_FREE char *copy = weir_strdup(written);
	const char *value = unquote(copy);

	if (strncmp(value, "\xe2\x80\x9c", 3) == 0 || strncmp(value, "\xe2\x80\x98", 3) == 0)
		return weir_bad_input("the value is in typographic quotes; use plain ones, or none");
	if (!*value)
		return weir_bad_input("%s has no value; give one, or take the line out", name);
	return reading->visitor->key(reading->visitor->state, name, (struct weir_ini_value){value, written},
				     reading->lines.number);
}

static int handle(void *state, const char *section, const char *name, const char *cut_value)
{
	struct reading *reading = state;
	struct weir_ini_visitor *visitor = reading->visitor;
	struct weir_label label;
	int error = reading->heading ? visitor->section(visitor->state, normalise(&label, section),
							reading->lines.number)
				     : visit_key(reading, normalise(&label, name));

	if (error && visitor->blamed)
		reading->lines.number = visitor->blamed;
	reading->unclaimed = false;
	reading->error = weir_lines_blame(&reading->lines, error);
	return !error;
}

int weir_ini_read(const char *path, struct weir_ini_visitor *visitor)
{
	WEIR_CLEANUP(reading_close) struct reading reading = {.visitor = visitor};

	WEIR_TRY(weir_lines_open(&reading.lines, path));
	reading.lines.carriage_returns = true;
	reading.lines.most_lines = MOST_LINES;
	reading.lines.most_megabytes = MOST_MEGABYTES;

	int result = ini_parse_stream(feed, &reading, handle, &reading);

	WEIR_TRY(reading.error);
	return result ? weir_bad_input("%s is not an INI file; check that it is the right one", path) : 0;
}
