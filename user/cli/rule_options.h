/* The options that name rules: prefixes, MATCH, and what a rule does. */
#pragma once

#include "cli/fleet_options.h"
#include "policy/book.h"

struct weir_rule_request {
	struct weir_words interfaces;
	struct weir_selector match;
	char *name;
	bool dry_run, json;
	struct weir_fleet_choice fleet;
};

extern const struct argp weir_rule_request_options; /* struct weir_rule_request, to free */

void weir_rule_request_free(struct weir_rule_request *request);
/* The MATCH with a source, or alone if `prefix` is NULL. */
int weir_rule_request_selector(const struct weir_rule_request *request, const char *prefix,
			       struct weir_selector *selector);
