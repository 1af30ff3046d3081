/* The keys that some tallies together have the best evidence for. */
#pragma once

#include "sketch/snapshot.h"

struct weir_nominee {
	double weight;
	const struct weir_candidate *candidate; /* Of any tally that lists the key. */
	struct weir_counts evidence;
};

struct weir_shortlist {
	size_t most;
	double per_packet, per_byte; /* What evidence weighs. */

	struct weir_nominee *items; /* In no order. */
	size_t count;
	bool overflowed;
};

/* Set the first three fields. The list is valid while the tallies are. */
int weir_shortlist_fill(struct weir_shortlist *list, const struct weir_snapshot *snapshot,
			enum weir_view view);
void weir_shortlist_free(struct weir_shortlist *list);

/* The order of keys that weigh the same. A text is NULL outside the text view. */
int weir_break_tie(const struct weir_key *a, const struct weir_text *text_a, const struct weir_key *b,
		   const struct weir_text *text_b);

/*
 * Finds the keys with the largest shares of packets and bytes in tallies of one shape, the heaviest first,
 * with their bounds. `keys` has room for `most`. Returns how many there are.
 */
int weir_ledger_heaviest(const struct weir_ledger *ledger, size_t most, struct weir_candidate *keys);
