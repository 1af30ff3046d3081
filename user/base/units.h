/* Numbers, rates, durations and shares, as people type and read them. */
#pragma once

#include "base/text.h"
#include "weir/rules.h"

/* `what` names the value in the error. */
int weir_parse_integer(const char *text, const char *what, uint64_t least, uint64_t most, uint64_t *value);
/* Strictly between 0 and 1: "0.01", "1e-3" or "1%". */
int weir_parse_share(const char *text, const char *what, double *share);
/* "500ms", "30s", "10m", "2h" or "7d", in nanoseconds. */
int weir_parse_duration(const char *text, uint64_t *duration);
/* "10kpps" or "100Mbps". The other unit is set to zero. */
int weir_parse_rate(const char *text, struct weir_rate *rate);
/* Adds one rate, or two that are joined by a comma, to what `rate` has in the other unit. */
int weir_parse_rates(const char *text, struct weir_rate *rate);
/* Splits "2.5kpps" into 2.5 and "kpps". Returns NULL unless the text starts with a plain decimal. */
const char *weir_split_number(const char *text, double *number);

/* Three digits and a metric prefix: "12.3 kpps". */
struct weir_label weir_format_metric(double value, const char *unit);
/* "1,234,567" */
struct weir_label weir_format_count(uint64_t count);
/* The two largest units: "2h 05m". */
struct weir_label weir_format_duration(uint64_t duration);
/* Exactly, as weir_parse_rates() reads it. */
struct weir_label weir_format_rate(struct weir_rate rate);
