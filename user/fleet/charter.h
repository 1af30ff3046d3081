/* The rules that `block` and `allow` have given a fleet. Redis holds them as one value. */
#pragma once

#include "fleet/redis.h"
#include "policy/book.h"

/* A zeroed one stands for a Redis that has none. */
struct weir_charter {
	uint64_t born;	       /* When its first revision was written, into an empty Redis. */
	uint64_t revision;     /* When this one was. */
	struct weir_book book; /* Expiries are in Redis's time. */
};

void weir_charter_free(struct weir_charter *charter);

/* Refuses what no node would take: a rule past the guard rails, or more than a node keeps room for. */
int weir_charter_check(const struct weir_book *book);
int weir_charter_seal(const struct weir_charter *charter, struct weir_writer *sealed);
/* Takes any bytes. The rules come out checked, unforced, and with the origin `fleet`. */
int weir_charter_open(const char *name, struct weir_reader sealed, struct weir_charter *charter);
/* The same, of what is inside the seal. */
int weir_get_charter(struct weir_reader *reader, struct weir_charter *charter);

/* Returns 1 if it has changed the charter, at Redis's time `now`. It runs again if another was quicker. */
typedef int weir_charter_edit(struct weir_charter *charter, uint64_t now, void *state);
int weir_charter_amend(struct weir_redis *redis, weir_charter_edit *edit, void *state, bool dry_run);

/*
 * Brings a node's copy and Redis, which has the charter of this birth and revision, to agree. A Redis
 * that has lost rules gets them back.
 */
int weir_charter_reconcile(struct weir_redis *redis, uint64_t born, uint64_t revision,
			   struct weir_charter *copy);
