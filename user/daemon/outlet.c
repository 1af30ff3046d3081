/* O_NONBLOCK would not do: it has no effect on a file, and the shell shares the flag of a terminal. */
#include "daemon/outlet.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/error.h"
#include "base/memory.h"

#define MOST_WAITING ((size_t)4 << 20)
#define CLOSING_SECONDS 2

static void write_all(int fd, const uint8_t *bytes, size_t size)
{
	for (ssize_t wrote; size && (wrote = TEMP_FAILURE_RETRY(write(fd, bytes, size))) > 0; size -= wrote)
		bytes += wrote;
}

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
		snprintf(notice, sizeof(notice), "{\"event\": \"lost\", \"events\": %" PRIu64 "}",
			 outlet->lost);
		if (outlet->lost)
			append_line(outlet, notice);

		WEIR_CLEANUP(weir_writer_free) struct weir_writer batch = outlet->waiting;

		outlet->waiting = (struct weir_writer){0};
		outlet->lost = 0;
		last = outlet->closing;
		pthread_mutex_unlock(&outlet->mutex);
		write_all(outlet->fd, batch.bytes, batch.size);
	}
	return NULL;
}

int weir_outlet_open(struct weir_outlet *outlet, int fd)
{
	*outlet = (struct weir_outlet){fd, .mutex = PTHREAD_MUTEX_INITIALIZER,
				       .changed = PTHREAD_COND_INITIALIZER};
	errno = pthread_create(&outlet->thread, NULL, pour, outlet);
	outlet->open = !errno;
	return outlet->open ? 0 : weir_fail_errno("cannot start a thread");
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
