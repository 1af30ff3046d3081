/* What a node publishes each second, and the list of the nodes that do. */
#pragma once

#include "fleet/digest.h"
#include "fleet/redis.h"

/* A node that is silent for this long has left the fleet. */
#define WEIR_SUMMARY_LIFE_MS 10000
#define WEIR_LONGEST_NODE_NAME 64
#define WEIR_LARGEST_CARD (1 << 14)

enum weir_period {
	WEIR_PERIOD_SECOND,
	WEIR_PERIOD_TOTAL,
	WEIR_PERIODS,
};

struct weir_summary {
	struct weir_writer card;			      /* The node's totals. */
	struct weir_writer digests[WEIR_VIEWS][WEIR_PERIODS]; /* Empty where there is none. */
	uint32_t coarseness[WEIR_VIEWS][WEIR_PERIODS];
};

/* What Redis says in return. */
struct weir_receipt {
	uint64_t previous_instance; /* That last published under this name. Zero if none has. */
	uint64_t rules_born, rules_revision;
};

/* Refuses a name that could not stand in a key or in a table. */
int weir_node_name_check(const char *name);

/* Remakes it in at most `budget` bytes. `earlier` is the reading of a second ago, or is empty. */
int weir_summary_make(struct weir_summary *summary, const struct weir_snapshot *reading,
		      const struct weir_snapshot *earlier, size_t budget);
void weir_summary_free(struct weir_summary *summary);
/* Takes any bytes, and fills in all of a census but its name and its ledgers. */
int weir_card_open(const char *name, struct weir_reader sealed, struct weir_census *census);

/* `second` is the one of Redis's time at whose start the reading was made. It replaces what the name had. */
int weir_summary_publish(struct weir_redis *redis, const char *node, uint64_t instance, uint64_t second,
			 const struct weir_summary *summary, struct weir_receipt *receipt);
