/* Everything that some interfaces, files or nodes had counted at one moment. */
#pragma once

#include "sketch/tally.h"

#define WEIR_NAME_SIZE 128

enum weir_mode {
	WEIR_MODE_UNSET,
	WEIR_MODE_NATIVE,
	WEIR_MODE_GENERIC,
	WEIR_MODE_OFFLINE, /* Counted from a capture or from text. */
};

/* One view of one census. A key's bounds are the sums of its bounds in each tally. */
struct weir_ledger {
	struct weir_tally *items;
	size_t count;
	uint64_t duration;
	uint64_t identity; /* Changes when the counts start again from zero. */
};

/* What one interface, capture or text has counted. */
struct weir_census {
	char name[WEIR_NAME_SIZE];
	enum weir_mode mode;
	struct weir_shape shape;
	uint32_t tracked; /* A set of views. A reader may have left some of their ledgers unread. */
	uint32_t net_lengths[WEIR_FAMILIES];
	uint64_t duration;
	struct weir_counts frames;
	uint64_t dropped[WEIR_ORIGINS];
	uint64_t not_ip, malformed, aggregates;
	struct weir_distinct distinct;
	struct weir_ledger ledgers[WEIR_VIEW_TEXT + 1];
};

struct weir_snapshot {
	struct weir_census *items;
	size_t count;
};

const char *weir_mode_name(enum weir_mode mode);

/* Each appends a zeroed item, or returns NULL when memory runs out. */
struct weir_census *weir_snapshot_append(struct weir_snapshot *snapshot);
struct weir_tally *weir_ledger_append(struct weir_ledger *ledger);
void weir_census_free(struct weir_census *census);
void weir_snapshot_free(struct weir_snapshot *snapshot);
/* A copy borrows the texts, and must be freed after a failure too. */
int weir_ledger_copy(struct weir_ledger *copy, const struct weir_ledger *ledger);
int weir_snapshot_copy(struct weir_snapshot *copy, const struct weir_snapshot *snapshot);

struct weir_counts weir_ledger_total(const struct weir_ledger *ledger);
uint64_t weir_census_dropped(const struct weir_census *census);

/* Leaves in each ledger what was counted since `earlier`, or since a reset that came between them. */
void weir_snapshot_subtract(struct weir_snapshot *snapshot, const struct weir_snapshot *earlier);

void weir_distinct_unite(struct weir_distinct *into, const struct weir_distinct *other);
uint64_t weir_distinct_estimate(const struct weir_distinct *distinct);
/* A key that several censuses have counts once. */
uint64_t weir_snapshot_distinct(const struct weir_snapshot *snapshot);
