/* Rules for people and for scripts. */
#pragma once

#include "policy/listing.h"

void weir_print_rules_json(const struct weir_listing *listing);
void weir_print_rules_table(const struct weir_listing *listing);
/* One line a rule: "added: block 192.0.2.7/32 for 10m". */
void weir_print_addition(const struct weir_addition *addition, bool dry_run, bool json);
void weir_print_removal(const struct weir_listing *removed, bool dry_run, bool json);
/* "; only on eth0, eth1", or nothing without names. */
void weir_print_only_on(FILE *to, const json_t *names);
/* "limit 192.0.2.7/32 to 5kpps, for 57s" */
void weir_print_rule(const struct weir_listed *row);
