/* block, allow, remove and rules with --fleet. Each fills a listing with what it has touched. */
#pragma once

#include "cli/rule_options.h"
#include "policy/listing.h"
#include "policy/removal.h"

/* Each `expires` of the additions is a duration. */
int weir_fleet_add(const struct weir_rule_request *request, struct weir_book *additions,
		   struct weir_addition *outcome);
int weir_fleet_remove(const struct weir_rule_request *request, struct weir_removal *removal,
		      struct weir_listing *removed);
int weir_fleet_list(const struct weir_url *url, struct weir_listing *listing);
