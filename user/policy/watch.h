/* Follows one view's candidate tables in one plane, and tells what evidence is new. */
#pragma once

#include "engine/plane.h"

struct weir_watched_cpu;

struct weir_sighting {
	struct weir_key key;
	struct weir_counts counts;
	uint32_t hash;
};

/* A zeroed one has seen nothing, and takes its first reading as the baseline. */
struct weir_watch {
	uint32_t identity; /* Of the tables. */
	uint32_t cpu_count;
	struct weir_watched_cpu **cpus;
	WEIR_VECTOR(uint32_t) busy;		     /* The CPUs of this reading. */
	WEIR_VECTOR(struct weir_sighting) sightings; /* In one bucket, over those CPUs. */
	/* While many keys are active, one reading must have this much of a key, in either unit. */
	struct weir_counts bar;
};

typedef void weir_evidence_sink(void *state, const struct weir_key *key, struct weir_counts counts);

/*
 * All that it reports arrived after the start of the reading before this one. To bound the sink's
 * work it may leave out the lightest keys, but none that has `notable` in either unit.
 */
void weir_watch_read(struct weir_watch *watch, struct weir_plane *plane, enum weir_view view,
		     struct weir_counts notable, weir_evidence_sink *sink, void *state);
void weir_watch_free(struct weir_watch *watch);
