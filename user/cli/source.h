/* Where status, top and query take their counts from. */
#pragma once

#include "cli/fleet_options.h"

struct weir_source {
	struct weir_words interfaces;
	const char *file; /* --from */
	uint64_t last;	  /* --last */
	struct weir_fleet_choice fleet;
};

extern const struct argp weir_source_options; /* struct weir_source, to free */
extern const struct argp weir_last_option;    /* The same struct weir_source */

void weir_source_free(struct weir_source *source);

/* Makes `view` the text view if it is the default, src, and the snapshot counts text. */
void weir_source_default_view(const struct weir_snapshot *snapshot, enum weir_view *view);

/* All counts so far, or those of --last, with the ledgers of `views`. With no view asked for, no interface
 * need be attached. */
int weir_source_read(const struct weir_source *source, uint32_t views, struct weir_snapshot *snapshot);
/* What one view counts during the coming interval. Zero is a second: of a fleet, the last one. */
int weir_source_read_interval(const struct weir_source *source, enum weir_view view, uint64_t interval,
			      struct weir_snapshot *snapshot);
