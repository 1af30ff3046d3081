/* The metrics of `run`. docs/metrics.md lists them. */
#pragma once

#include "daemon/exposition.h"
#include "daemon/history.h"
#include "daemon/settings.h"
#include "daemon/vitals.h"

struct weir_rule_note {
	uint64_t expires, entries;
	enum weir_action action;
	enum weir_origin origin;
};

/* What a scrape needs of a rule book, which may take long to decode. */
struct weir_book_notes {
	uint32_t identity;
	WEIR_VECTOR(struct weir_rule_note) rules;
};

/* What is kept from one scrape to the next. Zero it first. */
struct weir_metrics_cache {
	WEIR_VECTOR(struct weir_book_notes) books; /* One a plane. */
};

void weir_metrics_of_run(struct weir_exposition *out, const struct weir_vitals *vitals);
int weir_metrics_of_traffic(struct weir_exposition *out, const struct weir_names *watched,
			    struct weir_planes *planes);
int weir_metrics_of_rules(struct weir_exposition *out, struct weir_metrics_cache *cache,
			  struct weir_planes *planes);
int weir_metrics_of_top(struct weir_exposition *out, const struct weir_history *history);
void weir_metrics_cache_free(struct weir_metrics_cache *cache);
