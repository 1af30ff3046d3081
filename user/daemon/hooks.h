/* Runs the --on-event command, from a thread that has no capabilities. */
#pragma once

#include "daemon/settings.h"
#include "daemon/worker.h"

#define WEIR_HOOK_QUEUE 1024

enum weir_hook_result {
	WEIR_HOOK_OK,
	WEIR_HOOK_FAILED,
	WEIR_HOOK_TIMED_OUT,
	WEIR_HOOK_SKIPPED, /* The queue was full. */
	WEIR_HOOK_RESULTS,
};

struct weir_hook_job {
	struct weir_hooks *hooks;
	pid_t pid; /* Zero while this place is free. */
	struct event *ending;
	bool killed;
};

struct weir_hooks {
	struct weir_worker worker;
	struct event *wakeup;
	_Atomic uint64_t results[WEIR_HOOK_RESULTS];

	pthread_mutex_t mutex; /* Guards the next two lines. */
	struct weir_hook_settings settings;
	char *queue[WEIR_HOOK_QUEUE];
	uint64_t queued, taken;

	struct weir_hook_job jobs[WEIR_MOST_HOOK_JOBS];
	uint32_t running;
	uint64_t next_note, skips_noted;
};

/* Refuses a command whose program cannot be run. */
int weir_hook_check(const struct weir_hook_settings *settings);

int weir_hooks_start(struct weir_hooks *hooks);
/* Neither of these waits for a hook. */
void weir_hooks_configure(struct weir_hooks *hooks, const struct weir_hook_settings *settings);
void weir_hooks_put(struct weir_hooks *hooks, const char *line);
/* Gives the hooks a moment to finish, and kills the rest. */
void weir_hooks_free(struct weir_hooks *hooks);
