/* The normal rate of a limit's busiest key: the median over the last hour of calm seconds. */
#pragma once

#include "weir/rules.h"

#define WEIR_LEARNING_SECONDS 30
#define WEIR_NORMAL_SECONDS 3600

struct weir_normal {
	struct weir_rate busiest; /* In the second that is under way. */
	bool troubled;		  /* That second has seen an attack. */
	struct weir_rate rate;
	uint64_t seconds;
	uint64_t packets[WEIR_NORMAL_SECONDS], bits[WEIR_NORMAL_SECONDS];
};

static inline bool weir_normal_is_learned(const struct weir_normal *normal)
{
	return normal->seconds >= WEIR_LEARNING_SECONDS;
}

void weir_normal_observe(struct weir_normal *normal, struct weir_counts second);
/* Ends the second under way, and after it `idle` ones without traffic. */
void weir_normal_advance(struct weir_normal *normal, uint64_t idle);
/* What a key may send, whose last second was `counts`. Zero while the normal is not learned. */
struct weir_rate weir_normal_allowance(const struct weir_normal *normal, double factor,
				       struct weir_rate floor, struct weir_counts counts);
