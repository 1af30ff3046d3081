#include "base/lines.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"

#define BUFFER_SIZE ((size_t)4 * WEIR_LONGEST_LINE)

static int refill(struct weir_lines *lines)
{
	size_t kept = lines->end - lines->next;

	memmove(lines->buffer, lines->next, kept);
	int got = weir_input_read(&lines->input, lines->buffer + kept, (int)(BUFFER_SIZE - kept));

	WEIR_TRY(got);
	lines->next = lines->buffer;
	lines->end = lines->buffer + kept + got;
	lines->ended = (size_t)got < BUFFER_SIZE - kept;
	return lines->ended && lines->input.in_member
		       ? weir_bad_input("%s is a damaged gzip file (cut short); fetch it again",
					lines->input.name)
		       : 0;
}

static bool starts_with(const struct weir_lines *lines, const char *mark)
{
	return (size_t)(lines->end - lines->next) >= strlen(mark) &&
	       memcmp(lines->next, mark, strlen(mark)) == 0;
}

int weir_lines_open(struct weir_lines *lines, const char *path)
{
	*lines = (struct weir_lines){0};
	WEIR_TRY(weir_input_open(&lines->input, path));
	lines->next = lines->end = lines->buffer = weir_calloc(BUFFER_SIZE + WEIR_LINE_SLACK, 1);
	WEIR_TRY(refill(lines));
	if (starts_with(lines, "\xff\xfe") || starts_with(lines, "\xfe\xff"))
		return weir_bad_input("%s is UTF-16; save it as UTF-8, or pipe it through iconv -f UTF-16",
				      lines->input.name);
	lines->carriage_returns = !memchr(lines->buffer, '\n', lines->input.size);
	return weir_file_check_unpacked(lines->input.name, lines->buffer, lines->input.size);
}

WEIR_INLINE char *find_line_end(const struct weir_lines *lines)
{
	if (!lines->carriage_returns)
		return memchr(lines->next, '\n', lines->end - lines->next);
	for (char *at = lines->next; at < lines->end; at++)
		if (*at == '\n' || (*at == '\r' && at + 1 < lines->end && at[1] != '\n'))
			return at;
	return NULL;
}

WEIR_INLINE int take_line(struct weir_lines *lines, char *end, char **line, size_t *length)
{
	/* Files that were joined have a byte-order mark each. */
	while (__builtin_expect(*lines->next == '\xef', 0) && starts_with(lines, "\xef\xbb\xbf"))
		lines->next += 3;
	*line = lines->next;
	lines->next = end ? end + 1 : lines->end;
	lines->number++;
	*length = (end ? end : lines->end) - *line;
	if (*length && (*line)[*length - 1] == '\r')
		--*length;
	if (*length > WEIR_LONGEST_LINE)
		return weir_lines_blame(lines,
					weir_bad_input("longer than the %d bytes that a line may have; "
						       "check that this is the right file",
						       WEIR_LONGEST_LINE));
	(*line)[*length] = '\0';
	return 1;
}

int weir_lines_next(struct weir_lines *lines, char **line, size_t *length)
{
	char *end = find_line_end(lines);

	if (!end && !lines->ended) {
		WEIR_TRY(refill(lines));
		end = find_line_end(lines);
	}
	if (lines->next == lines->end)
		return 0;
	if (lines->most_lines &&
	    (lines->number == lines->most_lines || lines->input.size > lines->most_megabytes * 1000000))
		return weir_bad_input("%s is over the %" PRIu64 " lines or %" PRIu64
				      " MB that it may have; check that it is the right file, or split it",
				      lines->input.name, lines->most_lines, lines->most_megabytes);
	return take_line(lines, end, line, length);
}

int weir_lines_next_buffered(struct weir_lines *lines, char **line, size_t *length)
{
	char *end = find_line_end(lines);

	return end ? take_line(lines, end, line, length) : 0;
}

int weir_lines_blame(const struct weir_lines *lines, int error)
{
	if (error < 0)
		weir_error_context("%s, line %" PRIu64, lines->input.name, lines->number);
	return error;
}

void weir_lines_close(struct weir_lines *lines)
{
	weir_input_close(&lines->input);
	free(lines->buffer);
	*lines = (struct weir_lines){0};
}
