/* One line on a terminal that says how far long work has come. Short work shows nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct weir_progress {
	const char *name;
	uint64_t size; /* Of the input, or zero where that is unknown. */
	uint64_t started, due;
	bool shown;
};

/* `fd` is the input, whose size gives the percentage. `name` must outlive the work. */
void weir_progress_start(struct weir_progress *progress, const char *name, int fd);
/* `done` is in bytes of the input. This reads the clock, so call it once a buffer and not once an item. */
void weir_progress_update(struct weir_progress *progress, uint64_t done);
/* Erases the line. Call it before anything else is printed. A zeroed progress is fine. */
void weir_progress_end(struct weir_progress *progress);
