#include "daemon/worker.h"

#include <event2/thread.h>
#include <signal.h>
#include <string.h>

#include "base/clocks.h"
#include "base/error.h"

struct timeval weir_timeval(uint64_t duration)
{
	return (struct timeval){(time_t)(duration / WEIR_SECOND), (long)(duration % WEIR_SECOND / 1000)};
}

int weir_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *state)
{
	sigset_t all, before;

	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int code = pthread_create(thread, NULL, run, state);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	errno = code;
	if (code)
		return weir_fail_errno("cannot start a thread");
	pthread_setname_np(*thread, name);
	return 0;
}

/* What libevent warns of also comes back as an error, or is followed by a fatal message. */
static void on_message(int severity, const char *message)
{
	if (severity == EVENT_LOG_ERR)
		weir_note("cannot run an event loop: %s", message);
}

static void set_up_libevent(void)
{
	event_set_log_callback(on_message);
	evthread_use_pthreads();
}

void weir_worker_init(struct weir_worker *worker)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, set_up_libevent);
	*worker = (struct weir_worker){.loop = event_base_new()};
	if (!worker->loop) {
		on_message(EVENT_LOG_ERR, strerror(errno));
		exit(1);
	}
}

static void *work(void *loop)
{
	event_base_loop(loop, EVLOOP_NO_EXIT_ON_EMPTY);
	return NULL;
}

int weir_worker_start(struct weir_worker *worker, const char *name)
{
	WEIR_TRY(weir_thread_start(&worker->thread, name, work, worker->loop));
	worker->running = true;
	return 0;
}

void weir_worker_keep(struct weir_worker *worker, struct event *watcher, uint64_t period)
{
	struct timeval timeout = weir_timeval(period);

	*WEIR_PUSH(&worker->watchers) = weir_must(watcher);
	event_add(watcher, period ? &timeout : NULL);
}

void weir_worker_every(struct weir_worker *worker, uint64_t period, event_callback_fn job, void *state)
{
	weir_worker_keep(worker, event_new(worker->loop, -1, EV_PERSIST, job, state), period);
}

void weir_worker_post(struct weir_worker *worker, event_callback_fn job, void *state)
{
	if (event_base_once(worker->loop, -1, EV_TIMEOUT, job, state, NULL))
		weir_must(NULL);
}

void weir_worker_on_accept_error(struct evconnlistener *listener, void *unused)
{
	weir_sleep_until(weir_monotonic_time() + 100 * WEIR_MILLISECOND);
}

static void leave(evutil_socket_t unused, short what, void *loop)
{
	event_base_loopbreak(loop);
}

void weir_worker_stop(struct weir_worker *worker)
{
	if (worker->running) {
		weir_worker_post(worker, leave, worker->loop);
		pthread_join(worker->thread, NULL);
	}
	worker->running = false;
	WEIR_EACH(watcher, &worker->watchers)
		event_del(*watcher);
	/* Without EVLOOP_ONCE this goes on for as long as any socket is ready. */
	if (worker->loop)
		event_base_loop(worker->loop, EVLOOP_NONBLOCK | EVLOOP_ONCE);
}

void weir_worker_free(struct weir_worker *worker)
{
	weir_worker_stop(worker);
	WEIR_EACH(watcher, &worker->watchers)
		event_free(*watcher);
	free(worker->watchers.items);
	if (worker->loop)
		event_base_free(worker->loop);
	*worker = (struct weir_worker){0};
}
