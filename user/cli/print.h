/* The report that top, query, replay and count share. */
#pragma once

#include "base/json.h"
#include "base/text.h"
#include "sketch/report.h"

/* `more` is an object of further fields, or NULL. It is taken over. */
void weir_print_report_json(const struct weir_report *report, json_t *more);
void weir_print_report_table(const struct weir_report *report, bool by_bytes);

static inline void weir_print_report(const struct weir_report *report, bool by_bytes, bool json)
{
	if (json)
		weir_print_report_json(report, NULL);
	else
		weir_print_report_table(report, by_bytes);
}

/* Whether its bounds are too far apart to be given as a percentage. */
bool weir_estimate_is_vague(const struct weir_estimate *estimate, bool by_bytes);
/* "exact", "±0.2%", or the two bounds where it is vague. */
struct weir_label weir_format_certainty(const struct weir_estimate *estimate, bool by_bytes);
/* An amount over a duration, as a rate with that unit. */
struct weir_label weir_format_speed(double amount, uint64_t duration, const char *unit);
