/* Reads what the nodes have published. Each becomes one census, under its name. */
#pragma once

#include "fleet/summary.h"

struct weir_member {
	char name[WEIR_LONGEST_NODE_NAME + 1];
	uint64_t age; /* Of its last summary. */
};

struct weir_roster {
	struct weir_member *items;
	size_t count, capacity;
};

/* By name. Where `names` are given, only those, and each must be there. */
int weir_roster_read(struct weir_redis *redis, char *const *names, size_t count, struct weir_roster *roster);
void weir_roster_free(struct weir_roster *roster);

/*
 * Each of these leaves out, with a note, the nodes that it has nothing fit from. The cards are the nodes'
 * totals, without ledgers, and stay in step with the roster.
 */
int weir_muster_cards(struct weir_redis *redis, struct weir_roster *roster, struct weir_snapshot *snapshot);
int weir_muster_total(struct weir_redis *redis, const struct weir_roster *roster, enum weir_view view,
		      struct weir_snapshot *snapshot);
/* The whole seconds that cover the coming interval. With an interval of zero, the last complete one. */
int weir_muster_interval(struct weir_redis *redis, const struct weir_roster *roster, enum weir_view view,
			 uint64_t interval, struct weir_snapshot *snapshot);
