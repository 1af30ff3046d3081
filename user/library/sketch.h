/* What is behind libweir's handle. */
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "sketch/counter.h"
#include "weir/weir.h"

#define WEIR_MOST_PANES 1024

struct weir_sketch {
	struct weir_counter *items; /* The panes, oldest first. */
	size_t count;
	uint64_t closed_total; /* Of all panes but the newest. */
};

static inline struct weir_counter *weir_sketch_newest(const struct weir_sketch *sketch)
{
	return &sketch->items[sketch->count - 1];
}

/* With zeroed panes, or NULL. */
struct weir_sketch *weir_sketch_allocate(size_t panes);
/* For WEIR_CLEANUP. */
void weir_sketch_release(struct weir_sketch **sketch);
/* Moves a sketch whose panes are filled in to its owner. */
int weir_sketch_hand_over(struct weir_sketch **draft, struct weir_sketch **sketch);

/* A census for each pane. See weir_counter_read(). */
int weir_sketch_read(const struct weir_sketch *sketch, struct weir_snapshot *snapshot);
/* The reverse. It folds the snapshot. */
int weir_sketch_restore(struct weir_snapshot *snapshot, struct weir_sketch **sketch);

int weir_sketch_check_removable(const struct weir_sketch *sketch);
