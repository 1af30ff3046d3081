#include "cli/live_screen.h"

#include <curses.h>
#include <math.h>
#include <string.h>

#include "base/units.h"
#include "base/view.h"
#include "cli/live_paint.h"
#include "cli/live_table.h"

/* Below these heights, the lines around the table go one kind after another. */
#define HEIGHT_FOR_SPACING 16
#define HEIGHT_FOR_TOTALS 9
#define HEIGHT_FOR_FRAME 5
#define TREND_COLUMN 32

static void draw_title(const struct weir_feed *feed, int line, bool paused)
{
	int column = weir_paint_at(line, 0, WEIR_INK_STRONG, "weir");
	char text[128];

	if (paused)
		column = weir_paint_at(line, column + 1, WEIR_INK_WARNING, "PAUSED");
	WEIR_EACH(plane, &feed->planes) {
		column = weir_paint_at(line, column + 2, WEIR_INK_PLAIN, plane->name);
		column = weir_paint_at(line, column + 1, WEIR_INK_FAINT, weir_mode_name(plane->mode));
	}
	snprintf(text, sizeof(text), "about %.26s source%s in %.26s", weir_format_count(feed->sources).text,
		 feed->sources == 1 ? "" : "s", weir_format_duration(feed->age).text);
	if (feed->interval.count && column + 2 + (int)strlen(text) <= COLS)
		weir_paint_right((struct weir_box){line, 0, COLS}, WEIR_INK_PLAIN, text);
}

static void draw_total(int line, const char *name, float packets, const char *more)
{
	weir_paint_at(line, 0, WEIR_INK_PLAIN, name);
	if (packets < 0)
		return;
	weir_paint_right((struct weir_box){line, 9, 9}, WEIR_INK_STRONG,
			 weir_format_metric(roundf(packets), "pps").text);
	weir_paint_right((struct weir_box){line, 20, 9}, WEIR_INK_PLAIN, more);
}

static void draw_totals(const struct weir_feed *feed, int line)
{
	const struct weir_trend *arrived = &feed->arrived, *dropped = &feed->dropped;
	const float *trend = feed->ranking.by_bytes ? arrived->bits : arrived->packets;
	struct weir_box box = {line, TREND_COLUMN, (int)fmin(COLS - TREND_COLUMN, WEIR_TREND_LENGTH)};
	char share[16];

	draw_total(line, "arriving", arrived->packets[0], weir_format_metric(arrived->bits[0], "bps").text);
	weir_paint_sparkline(box, WEIR_INK_TRAFFIC, trend, trend);
	snprintf(share, sizeof(share), "%.1f%%",
		 fminf(100, 100 * dropped->packets[0] / fmaxf(arrived->packets[0], 1)));
	draw_total(++box.line, "dropped", dropped->packets[0], share);
	weir_paint_sparkline(box, WEIR_INK_ALARM, dropped->packets, arrived->packets);
}

static int draw_hint(int line, int column, const char *key, enum weir_ink ink, const char *meaning)
{
	if (column + (int)(strlen(key) + 1 + strlen(meaning)) > COLS)
		return COLS;
	return weir_paint_at(line, weir_paint_at(line, column, WEIR_INK_STRONG, key) + 1, ink, meaning) + 2;
}

static void draw_keys(const struct weir_feed *feed, int line, bool paused)
{
	int column = draw_hint(line, 0, "q", WEIR_INK_PLAIN, "quit");

	column = draw_hint(line, column, "p", WEIR_INK_PLAIN, paused ? "go on" : "pause");
	column = draw_hint(line, column, "b", WEIR_INK_PLAIN,
			   feed->ranking.by_bytes ? "by bytes  " : "by packets");
	WEIR_EACH_VIEW(view)
		column = draw_hint(line, column, (char[]){(char)('1' + view), '\0'},
				   view == feed->view	       ? WEIR_INK_INVERSE
				   : feed->tracked >> view & 1 ? WEIR_INK_PLAIN
							       : WEIR_INK_FAINT,
				   weir_view_name(view));
}

void weir_live_draw(const struct weir_feed *feed, bool paused, const char *fault)
{
	bool framed = LINES >= HEIGHT_FOR_FRAME;
	int line = 0;

	erase();
	if (framed)
		draw_title(feed, line++, paused);
	if (LINES >= HEIGHT_FOR_TOTALS) {
		draw_totals(feed, line);
		line += 2 + (LINES >= HEIGHT_FOR_SPACING);
	}
	if (fault) {
		weir_paint_paragraph(line, WEIR_INK_WARNING, fault);
	} else {
		weir_live_draw_table(feed, line, LINES - line - framed);
		if (!feed->report.total.packets)
			weir_paint_at(line + 1, 0, WEIR_INK_FAINT,
				      feed->intervals ? "no IP packets in the last second" : "counting");
	}
	if (framed) {
		move(LINES - 1, 0);
		clrtoeol();
		draw_keys(feed, LINES - 1, paused);
	}
	refresh();
}
