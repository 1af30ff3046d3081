/* Adds up sketches. A sum over WEIR_MOST_COUNTED is -EOVERFLOW. */
#pragma once

#include "base/error.h"
#include "sketch/snapshot.h"

void weir_explain_overflow(void) __attribute__((cold));

/* Adds `more`, unless that would overflow. */
static inline int weir_counts_add_checked(struct weir_counts *sum, struct weir_counts more)
{
	struct weir_counts result = weir_counts_sum(*sum, more);

	if ((result.packets | result.bytes | more.packets | more.bytes) > WEIR_MOST_COUNTED) {
		weir_explain_overflow();
		return -EOVERFLOW;
	}
	*sum = result;
	return 0;
}

int weir_tally_check_alike(const struct weir_tally *a, const struct weir_tally *b);

/* Adds the cells and the total, and leaves the candidates. The shapes must be equal. */
int weir_tally_add_matrix(struct weir_tally *into, const struct weir_tally *other);
/* The shapes must be equal. After a failure `into` is as it was. */
int weir_tally_merge(struct weir_tally *into, const struct weir_tally *other);
/* Empties `other`, and puts its tallies beside those of `into`. */
int weir_ledger_move(struct weir_ledger *into, struct weir_ledger *other);

/*
 * Leaves each ledger one tally, in place of one a CPU. Candidates keep their bounds, and those of
 * other keys widen. The result cannot be given to weir_snapshot_subtract().
 */
int weir_census_fold(struct weir_census *census);
int weir_snapshot_fold(struct weir_snapshot *snapshot);

/*
 * Folds each census of `other` into the one of `into` with the same shape, views and net lengths,
 * or else moves it there. Empties `other`. After a failure both are fit only to be freed.
 */
int weir_snapshot_merge(struct weir_snapshot *into, struct weir_snapshot *other);
