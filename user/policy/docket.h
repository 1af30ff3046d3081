/* Automatic rules in a plane. One process writes them; any may read or withdraw them. */
#pragma once

#include "engine/plane.h"

#define WEIR_DEFAULT_MAX_RULES 10000
#define WEIR_MOST_MAX_RULES 65000
#define WEIR_RESERVED_RULES 64 /* Each view but src may have so many, even past the cap. */

/* Gives the plane what convictions on these views need. Returns 1 if that calls for a commit. */
int weir_docket_arm(struct weir_plane *plane, uint32_t views, uint32_t max_rules);

/* The key's conviction, live or not, or NULL. */
struct weir_conviction *weir_docket_find(struct weir_plane *plane, enum weir_view view,
					 const struct weir_key *key);
/* The next conviction that is live now, after `previous` or from the start; NULL at the end. */
struct weir_conviction *weir_docket_next(struct weir_plane *plane, struct weir_conviction *previous);
/* Summed over the CPUs. */
struct weir_usage weir_docket_usage(struct weir_plane *plane, const struct weir_conviction *conviction);

static inline void weir_conviction_withdraw(struct weir_conviction *conviction)
{
	WEIR_WRITE(conviction->expires, 0);
}

/* The writer's list of free entries. The oldest goes out first, so no packet is still reading it. */
struct weir_clerk {
	uint16_t *free;
	uint32_t first, count, capacity;
};

/* Clears out what has lapsed, and whatever an earlier writer left half done. */
void weir_clerk_open(struct weir_clerk *clerk, struct weir_plane *plane);
void weir_clerk_close(struct weir_clerk *clerk);
/* Returns false if there is no room. */
bool weir_clerk_enter(struct weir_clerk *clerk, struct weir_plane *plane,
		      const struct weir_conviction *conviction);
void weir_clerk_strike(struct weir_clerk *clerk, struct weir_plane *plane,
		       struct weir_conviction *conviction);
