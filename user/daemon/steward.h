/* A thread that keeps the interfaces' programs and rules as they should be, whoever changes them. */
#pragma once

#include "base/json.h"
#include "daemon/settings.h"
#include "daemon/state.h"

struct weir_claim {
	int ifindex, lock;
	uint64_t lineage; /* Of the program that was last set up there. Zero before the first. */
	uint32_t book;	  /* The identity of the book that was last saved. */
};

/* What the steward hands to the thread that decides. */
struct weir_handover {
	struct weir_planes planes; /* Opened for the receiver. */
	struct weir_names watched; /* The interfaces that should have a plane. */
	json_t *events;
	bool reloaded; /* The next two are new. */
	struct weir_policy policy;
	struct weir_hook_settings hook;
	char *refusal; /* Why a reload has failed. Nothing else is filled in then. */
	void *receiver;
};

enum weir_occasion {
	WEIR_STARTING,	/* Any failure is final. */
	WEIR_RELOADING, /* Any failure keeps the old settings. */
	WEIR_FOLLOWING, /* An interface that fails is left out for now. */
};

struct weir_steward {
	struct weir_worker worker;
	struct weir_state *state;
	/* Called on the steward's thread, with a handover to free. */
	void (*deliver)(struct weir_handover *handover);
	void *receiver;
	bool in_fleet; /* As at the start: a reload neither joins nor leaves one. */

	struct weir_run_settings settings;
	struct weir_run_settings *proposed; /* Of a reload that waits for the lock. */
	struct weir_names watched;
	struct weir_names absent; /* Those of them whose absence has been reported. */
	WEIR_VECTOR(struct weir_claim) claims;
	struct weir_book guards;
	struct weir_plane clock; /* Without arrays. It has no backend before the first plane is opened. */
	uint64_t fingerprint, retry_at, next_guard_check, next_search;
	uint64_t retry_delay; /* It doubles with each failure in a row. */
	uint64_t wall_offset; /* From the monotonic clock, when the rules were last saved. */
	pthread_t waiter;     /* While `queued`, it waits for the lock on changes. */
	bool queued, guards_pending;
	char *complaint;
};

/*
 * Sets the interfaces up on this thread, and fills the first handover. It takes the rules out of the
 * settings. Set `state`, `deliver` and `receiver` first, and start the worker afterwards.
 */
int weir_steward_begin(struct weir_steward *steward, struct weir_run_settings *settings,
		       struct weir_handover *handover);
/* From any thread. Takes over settings that are on the heap. A handover follows. */
void weir_steward_propose(struct weir_steward *steward, struct weir_run_settings *settings);
/* Ends the thread, and saves the rules a last time. */
void weir_steward_stop(struct weir_steward *steward);
void weir_steward_free(struct weir_steward *steward);
void weir_handover_free(struct weir_handover *handover);

/*
 * With the lock on changes held: claims, attaches and arms the interfaces, and gives them their configured
 * and saved rules, all in one commit. Appends the names of those that it has set up to `held`.
 */
int weir_steward_set_up(struct weir_steward *steward, const struct weir_run_settings *settings,
			const struct weir_names *names, enum weir_occasion occasion, struct weir_names *held,
			json_t *events);
void weir_steward_retry_later(struct weir_steward *steward);
/* Takes the configured rules and the fleet's off an interface, and lets go of it. */
int weir_steward_give_up(struct weir_steward *steward, const char *name);
/* Does that for those that have left the file since an earlier run, and reports any other such rules. */
void weir_steward_sweep(struct weir_steward *steward);
struct weir_claim *weir_steward_claim_of(const struct weir_steward *steward, int ifindex);
int weir_steward_claim(struct weir_steward *steward, const struct weir_plane *plane);
void weir_steward_release_claims(struct weir_steward *steward);
/* The lock on changes, or -EAGAIN after `patience`. Call again while `queued`, since the lock will come. */
int weir_steward_lock(struct weir_steward *steward, uint64_t patience);

/* Changes whenever one of the interfaces comes or goes, or gets another program. */
uint64_t weir_steward_fingerprint(const struct weir_names *names);
/* Adds the interfaces that weir is attached to. Unless `all`, it leaves those of another run alone. */
int weir_steward_search(struct weir_steward *steward, struct weir_names *names, bool all);
bool weir_steward_guards_changed(struct weir_steward *steward);
/* Saved rules expire by the wall clock, so after a step of it this marks them all as unsaved. */
bool weir_steward_clock_stepped(struct weir_steward *steward);
