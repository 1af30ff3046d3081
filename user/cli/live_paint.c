#include "cli/live_paint.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "weir/compiler.h"

#define EIGHTHS 8
#define LONGEST_TEXT 1024

/* Heights and widths are by eighths of a cell, from none to all. */
struct glyphs {
	const wchar_t *heights, *widths;
	wchar_t ellipsis, plus_minus;
};

static const struct glyphs unicode = {L" ▁▂▃▄▅▆▇█", L" ▏▎▍▌▋▊▉█", L'…', L'±'};
static const struct glyphs ascii = {L" _.-=+*%#", L" ...::::#", L'>', L'~'};
static const struct glyphs *glyphs;

static const struct {
	attr_t attributes;
	short colour; /* Zero keeps the terminal's own. */
} inks[] = {
	[WEIR_INK_PLAIN] = {A_NORMAL},
	[WEIR_INK_FAINT] = {A_DIM},
	[WEIR_INK_STRONG] = {A_BOLD},
	[WEIR_INK_INVERSE] = {A_REVERSE},
	[WEIR_INK_TRAFFIC] = {A_NORMAL, COLOR_CYAN},
	[WEIR_INK_GOOD] = {A_NORMAL, COLOR_GREEN},
	[WEIR_INK_WARNING] = {A_BOLD, COLOR_YELLOW},
	[WEIR_INK_ALARM] = {A_BOLD, COLOR_RED},
};
static bool coloured;

void weir_paint_init(void)
{
	const char *no_color = getenv("NO_COLOR");

	glyphs = strcmp(nl_langinfo(CODESET), "UTF-8") == 0 ? &unicode : &ascii;
	coloured =
		!(no_color && *no_color) && has_colors() && start_color() == OK && use_default_colors() == OK;
	for (size_t ink = 0; coloured && ink < WEIR_LENGTH(inks); ink++)
		if (inks[ink].colour)
			init_pair((short)ink, inks[ink].colour, -1);
}

static void put(int line, int column, enum weir_ink ink, wchar_t character)
{
	attr_set(inks[ink].attributes, (short)(coloured && inks[ink].colour ? ink : 0), NULL);
	if (column + wcwidth(character) <= COLS)
		mvaddnwstr(line, column, &character, 1);
}

/* Returns the width. Texts are UTF-8 whatever the locale, and "±" is all that weir adds to ASCII. */
static int widen(const char *text, wchar_t wide[LONGEST_TEXT])
{
	size_t count = 0;

	while (*text && count < LONGEST_TEXT - 1) {
		int length = mbtowc(&wide[count], text, MB_CUR_MAX);

		if (strncmp(text, "±", strlen("±")) == 0) {
			wide[count] = glyphs->plus_minus;
			length = strlen("±");
		} else if (length < 1 || wcwidth(wide[count]) < 1) {
			wide[count] = L'?';
			length = length < 1 ? 1 : length;
		}
		text += length;
		count++;
	}
	wide[count] = L'\0';
	return wcswidth(wide, count);
}

static int paint(struct weir_box box, enum weir_ink ink, const char *text, bool to_right)
{
	wchar_t wide[LONGEST_TEXT];
	int width = widen(text, wide), end = box.column + box.width < COLS ? box.column + box.width : COLS;
	int column = to_right && end - width > box.column ? end - width : box.column;
	bool cut = column + width > end;

	for (const wchar_t *at = wide; *at && column + wcwidth(*at) <= end - cut; column += wcwidth(*at++))
		put(box.line, column, ink, *at);
	if (cut && column < end)
		put(box.line, column++, ink, glyphs->ellipsis);
	return column;
}

int weir_paint_left(struct weir_box box, enum weir_ink ink, const char *text)
{
	return paint(box, ink, text, false);
}

int weir_paint_right(struct weir_box box, enum weir_ink ink, const char *text)
{
	return paint(box, ink, text, true);
}

int weir_paint_at(int line, int column, enum weir_ink ink, const char *text)
{
	return paint((struct weir_box){line, column, COLS}, ink, text, false);
}

void weir_paint_paragraph(int line, enum weir_ink ink, const char *text)
{
	char word[LONGEST_TEXT];

	for (int column = 0, length; *text; text += length + (text[length] == ' ')) {
		length = (int)strcspn(text, " ");
		if (column && column + length > COLS) {
			line++;
			column = 0;
		}
		snprintf(word, sizeof(word), "%.*s", length, text);
		column = weir_paint_at(line, column, ink, word) + 1;
	}
}

void weir_paint_band(int line, enum weir_ink ink)
{
	for (int column = 0; column < COLS; column++)
		put(line, column, ink, L' ');
}

/* Anything above zero shows. */
static int eighths_of(double share, int cells)
{
	return share > 0 ? (int)fmax(1, round(fmin(share, 1) * cells * EIGHTHS)) : 0;
}

void weir_paint_bar(struct weir_box box, enum weir_ink ink, double share)
{
	for (int left = eighths_of(share, box.width); left > 0; left -= EIGHTHS)
		put(box.line, box.column++, ink, glyphs->widths[left < EIGHTHS ? left : EIGHTHS]);
}

void weir_paint_sparkline(struct weir_box box, enum weir_ink ink, const float *values, const float *scale)
{
	float peak = 0;

	for (int i = 0; i < box.width; i++)
		peak = fmaxf(peak, scale[i]);
	/* A full cell would touch the line above, and a column of steady keys would be one block. */
	for (int i = 0; i < box.width && peak > 0; i++)
		put(box.line, box.column + box.width - 1 - i, ink,
		    glyphs->heights[eighths_of(values[i] / peak * (EIGHTHS - 1) / EIGHTHS, 1)]);
}
