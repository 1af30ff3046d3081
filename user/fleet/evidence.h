/*
 * Redis adds up the nodes' lower bounds. Round n is the second of Redis's time that ends at n times
 * WEIR_ROUND, so the rounds overlap. A node testifies once a round, to packets that surely came within it.
 */
#pragma once

#include "fleet/redis.h"
#include "weir/rules.h"

#define WEIR_ROUNDS_A_SECOND 4
#define WEIR_ROUND (WEIR_SECOND / WEIR_ROUNDS_A_SECOND)
#define WEIR_MOST_NODES 4096
/* What a claim takes in a testimony. */
#define WEIR_CLAIM_SIZE 44

enum weir_claim_kind {
	WEIR_CLAIM_SUSPECT,   /* Its sum is told to the fleet if that is over the limit. */
	WEIR_CLAIM_CONVICTED, /* Its sum is always told, so that the nodes can share the rate out. */
	WEIR_CLAIM_PROVEN,    /* One node's count of some second, which is over the limit by itself. */
	WEIR_CLAIM_PARDONED,  /* By `remove --fleet`. */
	WEIR_CLAIM_KINDS,
};

struct weir_evidence {
	struct weir_key key;
	uint8_t view, net_length, kind;
	struct weir_counts counts;
	struct weir_rate limit; /* The witness's. Each node holds the sum to its own. */
	uint64_t round;		/* Only of a sum. */
};

struct weir_dossier {
	struct weir_evidence *items;
	size_t count, capacity;
};

struct weir_testimony {
	uint64_t round;	   /* Zero only asks for the sums. */
	uint64_t duration; /* Of the witness's convictions. */
	struct weir_dossier claims;
};

struct weir_sums {
	struct weir_dossier told;
	uint64_t round; /* The last that has been read. */
	uint32_t nodes;
};

void weir_dossier_free(struct weir_dossier *dossier);
void weir_dossier_encode(const struct weir_dossier *dossier, struct weir_writer *writer);
/* Appends. Takes any bytes, and leaves out what is no key of its view. */
bool weir_sums_decode(struct weir_sums *sums, struct weir_reader *reader);

/* Gives a testimony, unless one of this name has that round already, and appends the sums of new rounds. */
int weir_evidence_exchange(struct weir_redis *redis, const char *node, const struct weir_testimony *testimony,
			   struct weir_sums *sums);
/* The keys that have been over a limit of the fleet, and whose term has not ended. */
int weir_evidence_convicted(struct weir_redis *redis, struct weir_dossier *convicted);
/* Has every node that is there now release these keys. */
int weir_evidence_pardon(struct weir_redis *redis, const struct weir_dossier *convicted);
