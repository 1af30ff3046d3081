/* `weir run`: one event loop, in which nothing may wait, since the warden's ticks share it. */
#pragma once

#include <event2/event.h>

#include "base/error.h"
#include "daemon/config.h"
#include "daemon/outlet.h"
#include "policy/book.h"
#include "policy/warden.h"

struct weir_claim {
	int ifindex, lock;
};

struct weir_daemon {
	struct weir_run_settings settings;
	struct event_base *loop;
	WEIR_VECTOR(struct event *) watchers;
	struct weir_outlet events;
	struct weir_planes planes; /* Of the interfaces that exist now. */
	WEIR_VECTOR(struct weir_claim) claims;
	struct weir_book guards; /* As they were last installed. */
	struct weir_warden warden;
	uint64_t fingerprint, retry_at, next_guard_check;
	bool guards_pending;
	char *complaint; /* The last one, which is not repeated. */
};

/* Returns after SIGINT or SIGTERM. */
int weir_daemon_run(const struct weir_config *config);
void weir_daemon_every(struct weir_daemon *daemon, uint64_t period, event_callback_fn callback, void *state);
void weir_daemon_on_signal(struct weir_daemon *daemon, int signal, event_callback_fn callback, void *state);
/* Writes a line of JSON to stdout. Takes the value over. */
void weir_daemon_emit(struct weir_daemon *daemon, json_t *event);
/* Notes the current error on stderr, after this context. */
void weir_daemon_complain(struct weir_daemon *daemon, const char *format, ...) WEIR_PRINTF(2);

/* Opens, attaches and arms the interfaces. All of them must exist. */
int weir_daemon_take_interfaces(struct weir_daemon *daemon);
/* Catches up with whatever has happened to the interfaces, their programs and the guarded addresses. */
void weir_daemon_follow(struct weir_daemon *daemon);
void weir_daemon_leave_interfaces(struct weir_daemon *daemon);
