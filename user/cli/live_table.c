#include "cli/live_table.h"

#include <curses.h>
#include <string.h>

#include "base/units.h"
#include "base/view.h"
#include "cli/live_paint.h"
#include "cli/print.h"

#define GAP 2
#define LONGEST_BAR 24

/* From left to right. */
enum column {
	KEY,
	PACKET_RATE,
	BIT_RATE,
	SHARE,
	BAR,
	CERTAINTY,
	TREND,
	RULE,
	COLUMNS
};

static const struct {
	const char *heading;
	int width;
	bool to_right;
} columns[] = {
	[PACKET_RATE] = {"RATE", 9, true},
	[BIT_RATE] = {"BIT RATE", 9, true},
	[SHARE] = {"SHARE", 5, true},
	[BAR] = {"", 8},
	[CERTAINTY] = {"CERTAINTY", 11},
	[TREND] = {"TREND", 8},
	[RULE] = {"RULE", 7},
};

struct mark {
	const char *word;
	enum weir_ink ink;
};

static const struct mark marks[] = {
	[WEIR_ACTION_NONE] = {"", WEIR_INK_TRAFFIC},
	[WEIR_ACTION_GUARD] = {"guarded", WEIR_INK_GOOD},
	[WEIR_ACTION_LIMIT] = {"limited", WEIR_INK_WARNING},
	[WEIR_ACTION_BLOCK] = {"blocked", WEIR_INK_ALARM},
	[WEIR_ACTION_ALLOW] = {"allowed", WEIR_INK_GOOD},
};

/* A column that does not fit has no width. */
struct layout {
	int starts[COLUMNS], widths[COLUMNS];
};

static int smaller(int a, int b)
{
	return a < b ? a : b;
}

static struct layout lay_out(const struct weir_feed *feed, size_t rows)
{
	bool by_bytes = feed->ranking.by_bytes;
	const enum column by_need[] = {by_bytes ? BIT_RATE : PACKET_RATE, RULE, SHARE, CERTAINTY, TREND, BAR,
				       by_bytes ? PACKET_RATE : BIT_RATE};
	struct layout layout = {0};
	size_t longest = strlen("255.255.255.255");

	for (size_t i = 0; i < rows; i++)
		longest = weir_max(longest, strlen(feed->rows.items[i].key.text));
	/* In steps, so that the columns stay put while keys come and go. The rate always has its room. */
	layout.widths[KEY] = smaller((int)(longest + 3) / 4 * 4, COLS - GAP - columns[PACKET_RATE].width);
	if (layout.widths[KEY] < 1)
		layout.widths[KEY] = COLS;
	int spare = COLS - layout.widths[KEY];

	for (size_t i = 0; i < WEIR_LENGTH(by_need) && spare >= GAP + columns[by_need[i]].width; i++) {
		layout.widths[by_need[i]] = columns[by_need[i]].width;
		spare -= GAP + columns[by_need[i]].width;
	}
	int more = layout.widths[BAR] ? smaller(spare / 2, LONGEST_BAR - layout.widths[BAR]) : 0;

	layout.widths[BAR] += more;
	if (layout.widths[TREND])
		layout.widths[TREND] = smaller(layout.widths[TREND] + spare - more, WEIR_TREND_LENGTH);
	for (enum column column = KEY; column + 1 < COLUMNS; column++)
		layout.starts[column + 1] =
			layout.starts[column] + (layout.widths[column] ? layout.widths[column] + GAP : 0);
	return layout;
}

static struct weir_box box_of(const struct layout *layout, int line, enum column column)
{
	return (struct weir_box){line, layout->starts[column], layout->widths[column]};
}

static void draw_cell(const struct layout *layout, int line, enum column column, enum weir_ink ink,
		      const char *text)
{
	(columns[column].to_right ? weir_paint_right : weir_paint_left)(box_of(layout, line, column), ink,
									text);
}

static void draw_amounts(const struct weir_feed *feed, const struct layout *layout, int line,
			 struct weir_counts counts, enum weir_ink text_ink, enum weir_ink bar_ink)
{
	const struct weir_report *report = &feed->report;
	double share = (double)weir_counts_measure(counts, feed->ranking.by_bytes) /
		       (double)weir_max(weir_counts_measure(report->total, feed->ranking.by_bytes), 1);
	char percent[16];

	snprintf(percent, sizeof(percent), "%.*f%%", share < 0.9995, 100 * share);
	draw_cell(layout, line, PACKET_RATE, text_ink,
		  weir_format_speed((double)counts.packets, report->duration, "pps").text);
	draw_cell(layout, line, BIT_RATE, text_ink,
		  weir_format_speed(8 * (double)counts.bytes, report->duration, "bps").text);
	draw_cell(layout, line, SHARE, text_ink, percent);
	weir_paint_bar(box_of(layout, line, BAR), bar_ink, share);
}

/* A bound as a rate, like the figure beside it. */
static struct weir_label format_bound(const struct weir_feed *feed, struct weir_counts bound)
{
	double amount = feed->ranking.by_bytes ? 8 * (double)bound.bytes : (double)bound.packets;

	return weir_format_speed(amount, feed->report.duration, "");
}

static void draw_row(const struct weir_feed *feed, const struct layout *layout, int line,
		     const struct weir_live_row *row)
{
	const struct weir_estimate *estimate = row->estimate;
	const float *trend = feed->ranking.by_bytes ? row->trend->bits : row->trend->packets;
	struct weir_label certainty = weir_format_certainty(estimate, feed->ranking.by_bytes);
	struct mark mark = row->watched && !row->action ? (struct mark){"watched", WEIR_INK_WARNING}
							: marks[row->action];
	bool vague = weir_estimate_is_vague(estimate, feed->ranking.by_bytes);
	enum weir_ink ink = vague ? WEIR_INK_FAINT : WEIR_INK_PLAIN;

	if (vague)
		snprintf(certainty.text, sizeof(certainty.text), "%.8s-%.8s",
			 format_bound(feed, estimate->at_least).text,
			 format_bound(feed, estimate->at_most).text);
	draw_cell(layout, line, KEY, *mark.word ? mark.ink : ink, row->key.text);
	draw_amounts(feed, layout, line, estimate->likely, ink, mark.ink);
	draw_cell(layout, line, CERTAINTY, ink, certainty.text);
	weir_paint_sparkline(box_of(layout, line, TREND), vague ? ink : mark.ink, trend, trend);
	draw_cell(layout, line, RULE, mark.ink, mark.word);
}

void weir_live_draw_table(const struct weir_feed *feed, int line, int height)
{
	bool sums_up = height > 4;
	size_t rows = weir_min(feed->rows.count, height > 1 ? height - 1 - sums_up : 0);
	struct layout layout = lay_out(feed, rows);
	struct weir_counts others = feed->report.total;

	weir_paint_band(line, WEIR_INK_INVERSE);
	for (enum column column = KEY; column < COLUMNS; column++)
		draw_cell(&layout, line, column, WEIR_INK_INVERSE,
			  column == KEY ? weir_view_heading(feed->view) : columns[column].heading);
	for (const struct weir_live_row *row = feed->rows.items; rows--; row++) {
		draw_row(feed, &layout, ++line, row);
		others = (struct weir_counts){weir_excess(others.packets, row->estimate->likely.packets),
					      weir_excess(others.bytes, row->estimate->likely.bytes)};
	}
	if (sums_up && others.packets) {
		draw_cell(&layout, ++line, KEY, WEIR_INK_PLAIN, "all others");
		draw_amounts(feed, &layout, line, others, WEIR_INK_PLAIN, WEIR_INK_FAINT);
	}
}
