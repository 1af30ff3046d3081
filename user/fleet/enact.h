/* Puts a fleet's rules into a node's planes, on the node's terms. */
#pragma once

#include "fleet/charter.h"

struct weir_terms {
	bool enforce;
	uint32_t max_rules;
};

/*
 * Appends the rules that the terms admit, allows first, with their expiries on the clock of a plane that
 * reads `now` when Redis reads `fleet_now`. Returns how many it has left out.
 */
size_t weir_charter_admit(const struct weir_charter *charter, struct weir_terms terms, uint64_t fleet_now,
			  uint64_t now, struct weir_book *admitted);
/* Takes a fleet's rules out of the book, and the guard of its Redis. Returns how many rules went. */
size_t weir_charter_repeal(struct weir_book *book);
/*
 * Replaces the fleet's rules on the interfaces, and may wait for a lock. Without a charter, those that are
 * there stay, as far as the terms admit them. Of `redis` it takes only the clock and the address.
 */
int weir_charter_enact(const struct weir_charter *charter, struct weir_terms terms,
		       const struct weir_redis *redis, char *const *interfaces, size_t count,
		       size_t *left_out);
