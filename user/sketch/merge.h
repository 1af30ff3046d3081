/* Adds up sketches. A sum over WEIR_MOST_COUNTED is -EOVERFLOW. */
#pragma once

#include "sketch/snapshot.h"

/* Adds `more`, unless that would overflow. */
int weir_counts_add_checked(struct weir_counts *sum, struct weir_counts more);

/* The shapes must be equal. After a failure `into` is as it was. */
int weir_tally_merge(struct weir_tally *into, const struct weir_tally *other);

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
