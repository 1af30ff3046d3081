/* Text, bars and sparklines on a curses screen. Whatever falls outside it is cut off. */
#pragma once

#include <stdbool.h>

enum weir_ink {
	WEIR_INK_PLAIN,
	WEIR_INK_FAINT,
	WEIR_INK_STRONG,
	WEIR_INK_INVERSE,
	WEIR_INK_TRAFFIC,
	WEIR_INK_GOOD,
	WEIR_INK_WARNING,
	WEIR_INK_ALARM,
};

struct weir_box {
	int line, column, width;
};

/* After curses has started. Chooses the colours by NO_COLOR, and the characters by the locale. */
void weir_paint_init(void);

/* Each returns the column after its text. A text that is too long ends in an ellipsis. */
int weir_paint_left(struct weir_box box, enum weir_ink ink, const char *text);
int weir_paint_right(struct weir_box box, enum weir_ink ink, const char *text);
/* From this column to the edge of the screen. */
int weir_paint_at(int line, int column, enum weir_ink ink, const char *text);
/* Breaks the text at spaces, over as many lines as it needs. */
void weir_paint_paragraph(int line, enum weir_ink ink, const char *text);
void weir_paint_band(int line, enum weir_ink ink);

void weir_paint_bar(struct weir_box box, enum weir_ink ink, double share);
/* values[0] goes rightmost, and a negative one leaves a gap. The largest of `scale` is the tallest. */
void weir_paint_sparkline(struct weir_box box, enum weir_ink ink, const float *values, const float *scale);
