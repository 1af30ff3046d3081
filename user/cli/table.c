#include "cli/table.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"

static void add_bytes(struct weir_table *table, const char *bytes, size_t length)
{
	*WEIR_PUSH(&table->cells) =
		weir_escape(bytes, length, WEIR_FOR_TERMINAL, weir_calloc(WEIR_ESCAPED_SIZE(length), 1));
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
	int owed = 0; /* Spaces are put off, so that no line ends in them. */

	for (size_t i = 0; i < table->cells.count; i++)
		if (characters_in(table->cells.items[i]) > widths[i % columns])
			widths[i % columns] = characters_in(table->cells.items[i]);
	for (size_t i = 0; i < table->cells.count; i++) {
		char *cell = table->cells.items[i];
		int padding = widths[i % columns] - characters_in(cell);
		bool right = table->alignments[i % columns] == 'r';

		owed += right ? padding : 0;
		if (*cell) {
			printf("%*s%s", owed, "", cell);
			owed = 0;
		}
		owed += 2 + (right ? 0 : padding);
		if (i % columns == columns - 1) {
			putchar('\n');
			owed = 0;
		}
		free(cell);
	}
	free(table->cells.items);
	*table = (struct weir_table){0};
}
