#include "base/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clocks.h"
#include "base/units.h"

#define FIRST_DELAY (500 * WEIR_MILLISECOND)
#define PERIOD (200 * WEIR_MILLISECOND)
#define LONGEST_NAME 32
/* Wrapping is off while the line is drawn: a carriage return cannot undo it. */
#define LINE(text) "\r\033[?7l" text "\033[K\033[?7h"

void weir_progress_start(struct weir_progress *progress, const char *name, int fd)
{
	uint64_t now = weir_monotonic_time();
	struct stat status;

	*progress = (struct weir_progress){
		.name = name,
		.size = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0,
		.started = now,
		.due = isatty(STDERR_FILENO) ? now + FIRST_DELAY : WEIR_NEVER,
	};
}

void weir_progress_update(struct weir_progress *progress, uint64_t done)
{
	uint64_t now = weir_monotonic_time();

	if (now < progress->due || !done)
		return;
	const char *base = basename(progress->name);
	char name[WEIR_ESCAPED_SIZE(LONGEST_NAME)];
	struct weir_label amount = weir_format_metric((double)done, "B");

	weir_escape(base, strnlen(base, LONGEST_NAME), WEIR_FOR_TERMINAL, name);
	if (done <= progress->size) {
		double share = (double)done / (double)progress->size;
		double left = (double)(now - progress->started) * (1 - share) / share;

		fprintf(stderr, LINE("%s: %s read, %d%%, %s left"), name, amount.text, (int)(100 * share),
			weir_format_duration((uint64_t)left).text);
	} else {
		fprintf(stderr, LINE("%s: %s read"), name, amount.text);
	}
	progress->due = now + PERIOD;
	progress->shown = true;
}

void weir_progress_end(struct weir_progress *progress)
{
	if (progress->shown)
		fputs("\r\033[K", stderr);
	progress->shown = false;
}
