/* Rules for people and for scripts. */
#pragma once

#include "policy/listing.h"

void weir_print_rules_json(const struct weir_listing *listing);
void weir_print_rules_table(const struct weir_listing *listing);
/* One line a rule, after `verb`: "added: block 192.0.2.7/32 for 10m". */
void weir_print_changes(const struct weir_listing *listing, const char *verb, bool json);
/* "limit 192.0.2.7/32 to 5kpps, for 57s" */
void weir_print_rule(const struct weir_listed *row);
