/*
 * Automatic limits: the sketch nominates, exact lower bounds convict. A warden is a function of its
 * planes' counts and clock and of its policy, so `run` and `replay` decide alike.
 */
#pragma once

#include "policy/court.h"
#include "policy/normal.h"
#include "policy/pardons.h"
#include "policy/watch.h"
#include "policy/window.h"

/* A flood is stopped at most this long after it crosses its limit. */
#define WEIR_TICK (25 * WEIR_MILLISECOND)

struct weir_post {
	struct weir_watch watches[WEIR_VIEWS];
	uint32_t sweep_cursor;
};

/* It must stay where it is from weir_warden_init() on. */
struct weir_warden {
	struct weir_policy policy;
	struct weir_court court;
	WEIR_VECTOR(struct weir_post) posts;	   /* One a plane. */
	WEIR_VECTOR(struct weir_normal *) normals; /* One a limit; NULL where it is a fixed rate. */
	struct weir_counts notable[WEIR_VIEWS];
	struct weir_window windows[WEIR_VIEWS];
	struct weir_peak peaks[WEIR_VIEWS];
	struct weir_pardons pardons;
	uint64_t last_tick, next_tick, second_started;
	uint32_t hosts;
	uint64_t onset; /* Of the earliest flood on a service that was convicted since the last tick. */
};

/* Has the plane track the views that the policy names, and arms it. Returns 1 if it needs a commit. */
int weir_policy_equip(const struct weir_policy *policy, struct weir_plane *plane);

/* The planes are equipped, share one clock, and outlive the warden. Their counts are summed.
 * Evidence counts from now on. Planes in the kernel may hold convictions: update next, to adopt them. */
void weir_warden_init(struct weir_warden *warden, const struct weir_policy *policy,
		      struct weir_planes *planes, weir_event_sink *sink, void *state);
/* Call this after any change to the planes, before anything else. With a new policy, or else NULL. */
void weir_warden_update(struct weir_warden *warden, const struct weir_policy *policy);
/* The limits apply to the sum of this many hosts, so a key that much lighter must not be overlooked. */
void weir_warden_share(struct weir_warden *warden, uint32_t hosts);
/* Call this every WEIR_TICK. */
void weir_warden_tick(struct weir_warden *warden);
/* weir_court_convict(), after which the key's packets so far are no evidence against anyone. */
bool weir_warden_convict(struct weir_warden *warden, const struct weir_conviction *charge, uint64_t now);
void weir_warden_free(struct weir_warden *warden);

void weir_warden_catch_up(struct weir_warden *warden, uint64_t time);

/* For one heap plane, in place of ticks: moves its clock to the next packet's time, and ticks on the way. */
static inline void weir_warden_advance(struct weir_warden *warden, uint64_t time)
{
	if (time >= warden->next_tick)
		weir_warden_catch_up(warden, time);
	warden->court.planes->items->clock = time;
}
