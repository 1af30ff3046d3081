/* What an excerpt says: the traffic in figures, and the rules that would stop its flood. */
#pragma once

#include "capture/remedies.h"

#define WEIR_MOST_ITEMS 4

enum weir_facet {
	WEIR_FACET_VICTIMS,
	WEIR_FACET_SOURCES,
	WEIR_FACET_PROTOCOLS,
	WEIR_FACET_SPORTS,
	WEIR_FACET_DPORTS,
	WEIR_FACET_FLAGS,
	WEIR_FACET_SIZES,
	WEIR_FACETS,
};

/* The commonest values, each with its share of the inbound packets. None is below 1%. */
struct weir_breakdown {
	struct {
		struct weir_label value;
		double share;
	} items[WEIR_MOST_ITEMS];
	size_t count;
};

struct weir_diagnosis {
	uint64_t duration, sampled, distinct;
	struct weir_counts total;
	double outbound_share; /* What the host itself sent. */
	struct weir_breakdown facets[WEIR_FACETS];

	double flood_share, flood_byte_share, flood_rate;
	bool spoofed;
	struct weir_remedies findings;
};

/* Leaves its marks on the specimens. */
void weir_diagnose(struct weir_excerpt *excerpt, struct weir_diagnosis *diagnosis);
