/* Follows one view's candidate tables in one plane, and tells what evidence is new. */
#pragma once

#include "engine/plane.h"

struct weir_watched_cpu;

/* A zeroed one has seen nothing, and takes its first reading as the baseline. */
struct weir_watch {
	uint32_t identity; /* Of the tables. */
	uint32_t cpu_count;
	struct weir_watched_cpu **cpus;
};

typedef void weir_evidence_sink(void *state, const struct weir_key *key, struct weir_counts counts);

/* All that it reports arrived after the start of the reading before this one. */
void weir_watch_read(struct weir_watch *watch, struct weir_plane *plane, enum weir_view view,
		     weir_evidence_sink *sink, void *state);
void weir_watch_free(struct weir_watch *watch);
