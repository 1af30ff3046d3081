/* Event loops on threads of their own, for work that may be slow or may wait. */
#pragma once

#include <errno.h>
#include <event2/event.h>
#include <event2/listener.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

/* Holds a mutex to the end of the scope. */
#define WEIR_HOLD(mutex)                                                                                     \
	WEIR_CLEANUP(weir_unlock) pthread_mutex_t *weir_held_ __attribute__((unused)) = weir_lock(mutex)

static inline pthread_mutex_t *weir_lock(pthread_mutex_t *mutex)
{
	pthread_mutex_lock(mutex);
	return mutex;
}

static inline void weir_unlock(pthread_mutex_t **mutex)
{
	pthread_mutex_unlock(*mutex);
}

struct weir_worker {
	struct event_base *loop;
	WEIR_VECTOR(void *) watchers; /* Each a struct event. */
	pthread_t thread;
	bool running;
};

/* An error that says nothing of an interface or a file, and that passes once there is room again. */
static inline bool weir_is_shortage(int error)
{
	return error == -EMFILE || error == -ENFILE || error == -ENOMEM || error == -ENOBUFS;
}

struct timeval weir_timeval(uint64_t duration);
/* The thread gets no signals. */
int weir_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *state);

void weir_worker_init(struct weir_worker *worker);
int weir_worker_start(struct weir_worker *worker, const char *name);
/* Adds an event of the worker's loop, and frees it with the worker. A period of zero is none. */
void weir_worker_keep(struct weir_worker *worker, struct event *watcher, uint64_t period);
void weir_worker_every(struct weir_worker *worker, uint64_t period, event_callback_fn job, void *state);
/* From any thread, and without waiting. Jobs run in the order of their posting. */
void weir_worker_post(struct weir_worker *worker, event_callback_fn job, void *state);
/* Out of descriptors, a listener stays ready, and libevent would retry and complain without a pause. */
void weir_worker_on_accept_error(struct evconnlistener *listener, void *unused);
/* Ends the thread, and runs on this one whatever has been posted since. */
void weir_worker_stop(struct weir_worker *worker);
void weir_worker_free(struct weir_worker *worker);
