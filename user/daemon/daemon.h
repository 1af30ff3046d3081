/* `weir run`. The warden's ticks share the main loop, so nothing on it may wait: slow work has workers. */
#pragma once

#include "base/error.h"
#include "daemon/config.h"
#include "daemon/hooks.h"
#include "daemon/notify.h"
#include "daemon/outlet.h"
#include "daemon/reporter.h"
#include "daemon/steward.h"
#include "fleet/node.h"
#include "policy/warden.h"

struct weir_daemon {
	const struct weir_config *config;
	/* As at the start, without the rules. A reload changes only `policy` here. */
	struct weir_run_settings settings;
	struct event_base *loop; /* That of `main`. */
	struct weir_worker main; /* It has no thread of its own. */
	struct weir_outlet events;
	struct weir_planes planes; /* Of the interfaces that exist now. They are replaced between ticks. */
	struct weir_warden warden;
	bool reloading, reload_again, stopping;

	struct weir_notifier notifier;
	struct weir_vitals vitals;
	struct weir_worker reader; /* Of the configuration and its lists. */
	struct weir_steward steward;
	struct weir_state state;
	struct weir_hooks hooks;
	struct weir_reporter reporter;
	struct weir_node *node; /* NULL without a fleet. */
};

/* Returns after SIGINT or SIGTERM. */
int weir_daemon_run(const struct weir_config *config);

/* The rest is for the main loop alone. Another thread gets there by weir_worker_post(&daemon->main, ...). */
/* Writes a line of JSON to stdout, and gives it to the hook. Takes the value over. */
void weir_daemon_emit(struct weir_daemon *daemon, json_t *event);
/* The same for each of an array, which it only borrows. */
void weir_daemon_emit_all(struct weir_daemon *daemon, json_t *events);

/* Starts a reload, or has another follow the one under way. */
void weir_daemon_reload(struct weir_daemon *daemon);
/* Takes the planes, and leaves the old ones in their place. */
void weir_daemon_receive(struct weir_daemon *daemon, struct weir_handover *handover);
/* From any thread. Has the main loop receive and free a handover whose receiver is the daemon. */
void weir_daemon_deliver(struct weir_handover *handover);
