/* Reads a candidate table while a packet path writes to it. */
#pragma once

#include "sketch/tally.h"

struct weir_patience {
	uint64_t attempts, deadline;
};

/* Between two attempts to read what has a version. Fails once a writer seems to be stuck. */
int weir_wait_for_writer(struct weir_patience *patience);

/* A bucket and its slots, with the ballots booked, between two changes of holder. */
struct weir_bucket_copy {
	struct weir_bucket bucket;
	struct weir_slot slots[WEIR_SLOTS];
	struct weir_archived archive[WEIR_ARCHIVE_WAYS];
};

int weir_bucket_copy(const struct weir_candidates *table, uint32_t home, bool with_archive,
		     struct weir_bucket_copy *copy);
int weir_tally_read_candidates(struct weir_tally *tally, const struct weir_candidates *table);
/* Reads them again after the matrix. The bounds then hold for every moment between the two readings. */
int weir_tally_reread_candidates(struct weir_tally *tally, const struct weir_candidates *table);
