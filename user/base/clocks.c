#include "base/clocks.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * WEIR_SECOND + now.tv_nsec;
}

uint64_t weir_monotonic_time(void)
{
	return read_clock(CLOCK_MONOTONIC);
}

uint64_t weir_wall_time(void)
{
	return read_clock(CLOCK_REALTIME);
}

void weir_sleep_until(uint64_t time)
{
	struct timespec until = {(time_t)(time / WEIR_SECOND), (long)(time % WEIR_SECOND)};

	while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL) == EINTR)
		continue;
}

struct weir_label weir_format_time(uint64_t wall_time)
{
	struct weir_label label;
	time_t seconds = (time_t)(wall_time / WEIR_SECOND);
	struct tm parts;
	size_t length = strftime(label.text, sizeof(label.text), "%FT%T", gmtime_r(&seconds, &parts));

	snprintf(label.text + length, sizeof(label.text) - length, ".%03dZ",
		 (int)(wall_time % WEIR_SECOND / WEIR_MILLISECOND));
	return label;
}
