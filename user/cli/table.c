#include "cli/table.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

static void add_bytes(struct weir_table *table, const char *bytes, size_t length)
{
	char *cell = weir_must(weir_put_space(&table->cells, WEIR_ESCAPED_SIZE(length)));

	table->cells.size -=
		WEIR_ESCAPED_SIZE(length) - 1 - strlen(weir_escape(bytes, length, WEIR_FOR_TERMINAL, cell));
}

void weir_table_add(struct weir_table *table, const char *text)
{
	add_bytes(table, text, strlen(text));
}

void weir_table_addf(struct weir_table *table, const char *format, ...)
{
	WEIR_AUTO_FREE char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);

	va_end(arguments);
	weir_table_add(table, weir_must(length < 0 ? NULL : text));
}

void weir_table_add_headings(struct weir_table *table, const char *headings)
{
	do {
		size_t length = strcspn(headings, "\t");

		add_bytes(table, headings, length);
		headings += length;
	} while (*headings++);
}

static int characters_in(const char *text)
{
	int count = 0;

	for (; *text; text++)
		count += (*text & 0xc0) != 0x80;
	return count;
}

void weir_table_print(struct weir_table *table)
{
	size_t columns = strlen(table->alignments);
	WEIR_AUTO_FREE int *widths = weir_calloc(columns, sizeof(*widths));
	const char *first = (const char *)table->cells.bytes, *end = first ? first + table->cells.size : NULL;
	size_t column = 0;
	int owed = 0; /* Spaces are put off, so that no line ends in them. */

	for (const char *cell = first; cell != end; cell += strlen(cell) + 1, column = (column + 1) % columns)
		widths[column] = (int)weir_max(widths[column], characters_in(cell));
	column = 0;
	for (const char *cell = first; cell != end;
	     cell += strlen(cell) + 1, column = (column + 1) % columns) {
		int padding = widths[column] - characters_in(cell);
		bool right = table->alignments[column] == 'r';

		for (owed += right ? padding : 0; *cell && owed; owed--)
			putchar_unlocked(' ');
		fputs(cell, stdout);
		owed += 2 + (right ? 0 : padding);
		if (column == columns - 1) {
			putchar('\n');
			owed = 0;
		}
	}
	weir_writer_free(&table->cells);
	*table = (struct weir_table){0};
}
