/* O_NONBLOCK would not do: it has no effect on a file, and the shell shares the flag of a terminal. */
#include "daemon/outlet.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "daemon/worker.h"

#define MOST_WAITING ((size_t)4 << 20)
#define CLOSING_SECONDS 2

static void append_line(struct weir_outlet *outlet, const char *line)
{
	weir_put_bytes(&outlet->waiting, line, strlen(line));
	weir_put_bytes(&outlet->waiting, "\n", 1);
}

static void *pour(void *state)
{
	struct weir_outlet *outlet = state;

	for (bool last = false; !last;) {
		char notice[64];

		pthread_mutex_lock(&outlet->mutex);
		while (!outlet->waiting.size && !outlet->closing)
			pthread_cond_wait(&outlet->changed, &outlet->mutex);
		snprintf(notice, sizeof(notice),
			 outlet->fd == STDERR_FILENO ? "weir: %" PRIu64 " messages were lost"
						     : "{\"event\": \"lost\", \"events\": %" PRIu64 "}",
			 outlet->lost);
		if (outlet->lost)
			append_line(outlet, notice);

		WEIR_CLEANUP(weir_writer_free) struct weir_writer batch = outlet->waiting;

		outlet->waiting = (struct weir_writer){0};
		outlet->lost = 0;
		last = outlet->closing;
		pthread_mutex_unlock(&outlet->mutex);
		weir_file_write_all(outlet->fd, "to a reader", batch.bytes, batch.size);
	}
	return NULL;
}

int weir_outlet_open(struct weir_outlet *outlet, int fd)
{
	*outlet = (struct weir_outlet){fd, .mutex = PTHREAD_MUTEX_INITIALIZER,
				       .changed = PTHREAD_COND_INITIALIZER};
	WEIR_TRY(weir_thread_start(&outlet->thread, "weir-output", pour, outlet));
	outlet->open = true;
	return 0;
}

void weir_outlet_put(struct weir_outlet *outlet, const char *line)
{
	pthread_mutex_lock(&outlet->mutex);
	if (outlet->waiting.size < MOST_WAITING)
		append_line(outlet, line);
	else
		outlet->lost++;
	pthread_cond_signal(&outlet->changed);
	pthread_mutex_unlock(&outlet->mutex);
}

void weir_outlet_close(struct weir_outlet *outlet)
{
	struct timespec deadline;

	if (!outlet->open)
		return;
	pthread_mutex_lock(&outlet->mutex);
	outlet->closing = true;
	pthread_cond_signal(&outlet->changed);
	pthread_mutex_unlock(&outlet->mutex);
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_sec += CLOSING_SECONDS;
	if (pthread_clockjoin_np(outlet->thread, NULL, CLOCK_MONOTONIC, &deadline)) {
		pthread_cancel(outlet->thread);
		pthread_join(outlet->thread, NULL);
	}
	weir_writer_free(&outlet->waiting);
	outlet->open = false;
}

static struct weir_outlet notes;
static FILE *real_stderr;

/* The stream is line-buffered, so a write ends with a line. */
static ssize_t write_notes(void *unused, const char *bytes, size_t size)
{
	WEIR_AUTO_FREE char *lines = strndup(bytes, size - (size && bytes[size - 1] == '\n'));

	if (lines)
		weir_outlet_put(&notes, lines);
	return (ssize_t)size;
}

static void restore_stderr(void)
{
	stderr = real_stderr;
	weir_outlet_close(&notes);
}

int weir_outlet_divert_stderr(void)
{
	WEIR_TRY(weir_outlet_open(&notes, STDERR_FILENO));
	real_stderr = stderr;
	stderr = weir_must(fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_notes}));
	setvbuf(stderr, NULL, _IOLBF, 0);
	atexit(restore_stderr);
	return 0;
}
