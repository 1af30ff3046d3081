#include "base/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"

#define DIGITS "0123456789"
#define LONGEST_DURATION_DAYS 3650

static const char *const duration_names[] = {"d", "h", "m", "s", "ms"};
static const uint64_t durations[] = {86400 * WEIR_SECOND, 3600 * WEIR_SECOND, 60 * WEIR_SECOND, WEIR_SECOND,
				     WEIR_MILLISECOND};
static const char *const metric_prefixes[] = {"", "k", "M", "G", "T", "P", "E"};

int weir_parse_integer(const char *text, const char *what, uint64_t least, uint64_t most, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	if (!isdigit((unsigned char)text[0]) || *end || errno || *value < least || *value > most)
		return weir_bad_input("%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"",
				      what, least, most, text);
	return 0;
}

int weir_parse_share(const char *text, const char *what, double *share)
{
	char *end;

	*share = strtod(text, &end);
	if (*end == '%') {
		*share /= 100;
		end++;
	}
	if (*end || !(*share > 0 && *share < 1))
		return weir_bad_input("%s must lie between 0 and 1, such as 0.01 or 1%%, not \"%s\"", what,
				      text);
	return 0;
}

const char *weir_split_number(const char *text, double *number)
{
	char *end;

	*number = strtod(text, &end);
	if (end == text || end != text + strspn(text, DIGITS "."))
		return NULL;
	return end + strspn(end, " ");
}

int weir_parse_duration(const char *text, uint64_t *duration)
{
	double number;
	const char *unit = weir_split_number(text, &number);
	/* "M" might mean months. */
	int index = unit && strcmp(unit, "M") != 0
			    ? weir_find_name(duration_names, WEIR_LENGTH(durations), unit)
			    : -1;

	if (index < 0)
		return weir_bad_input("\"%s\" is not a duration; write one like 500ms, 30s, 10m, 2h or 7d",
				      text);
	number *= (double)durations[index];
	if (number < WEIR_MILLISECOND || number > LONGEST_DURATION_DAYS * (double)durations[0])
		return weir_bad_input("the duration %s is out of range; give 1ms to %dd", text,
				      LONGEST_DURATION_DAYS);
	*duration = (uint64_t)llround(number);
	return 0;
}

int weir_parse_rate(const char *text, struct weir_rate *rate)
{
	static const char *const names[] = {"pps",  "kpps", "Mpps", "Gpps", "bps",
					    "kbps", "Mbps", "Gbps", "Tbps"};
	const int first_of_bits = 4;
	double number;
	const char *unit = weir_split_number(text, &number);
	int index = unit ? weir_find_name(names, WEIR_LENGTH(names), unit) : -1;

	if (index < 0)
		return weir_bad_input("\"%s\" is not a rate; write one like 500pps, 10kpps or 100Mbps", text);
	if (strstr(unit, "Bps"))
		return weir_bad_input("\"%s\" reads as bytes, and rates are in bits; write one like 100Mbps",
				      text);
	bool bits = index >= first_of_bits;

	number *= pow(1000, bits ? index - first_of_bits : index);
	if (number < (bits ? 1e3 : 1) || number > (double)(bits ? WEIR_MOST_BPS : WEIR_MOST_PPS))
		return weir_bad_input("the rate %s is out of range; give %s", text,
				      bits ? "1kbps to 10Tbps" : "1pps to 10Gpps");
	*rate = (struct weir_rate){0};
	*(bits ? &rate->bits : &rate->packets) = (uint64_t)llround(number);
	return 0;
}

int weir_parse_rates(const char *text, struct weir_rate *rate)
{
	/* Only after a unit: "1,000pps" is one rate, and a wrong one. */
	const char *comma = strcasestr(text, "ps,");
	struct weir_label first;
	struct weir_rate parts[2] = {0};

	snprintf(first.text, sizeof(first.text), "%.*s", (int)(comma ? comma + 2 - text : 0), text);
	WEIR_TRY(weir_parse_rate(comma ? first.text : text, &parts[0]));
	if (comma)
		WEIR_TRY(weir_parse_rate(comma + 3 + strspn(comma + 3, " "), &parts[1]));
	if (comma && !parts[0].packets == !parts[1].packets)
		return weir_bad_input(
			"%.80s gives one unit twice; write one rate, or both units as in 10kpps,100Mbps",
			text);
	for (int i = 0; i < 2; i++) {
		rate->packets = parts[i].packets ? parts[i].packets : rate->packets;
		rate->bits = parts[i].bits ? parts[i].bits : rate->bits;
	}
	return 0;
}

struct weir_label weir_format_metric(double value, const char *unit)
{
	struct weir_label label;
	size_t prefix = 0;

	for (; value >= 999.5 && prefix + 1 < WEIR_LENGTH(metric_prefixes); prefix++)
		value /= 1000;
	int decimals = value >= 99.95 || (prefix == 0 && value == floor(value)) ? 0 : value >= 9.995 ? 1 : 2;

	snprintf(label.text, sizeof(label.text), "%.*f%s%s%s", decimals, value, *unit ? " " : "",
		 metric_prefixes[prefix], unit);
	return label;
}

struct weir_label weir_format_count(uint64_t count)
{
	struct weir_label label = {0};
	char digits[24], *out = label.text;
	int length = (int)(weir_write_decimal(digits, count) - digits);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return label;
}

struct weir_label weir_format_duration(uint64_t duration)
{
	struct weir_label label;
	size_t unit = 0;

	while (unit < 3 && duration < durations[unit])
		unit++;
	if (unit < 3)
		snprintf(label.text, sizeof(label.text), "%" PRIu64 "%s %02" PRIu64 "%s",
			 duration / durations[unit], duration_names[unit],
			 duration % durations[unit] / durations[unit + 1], duration_names[unit + 1]);
	else if (duration >= WEIR_SECOND)
		snprintf(label.text, sizeof(label.text), "%.*fs", duration < 10 * WEIR_SECOND,
			 (double)duration / WEIR_SECOND);
	else
		snprintf(label.text, sizeof(label.text), "%" PRIu64 "ms",
			 (uint64_t)(duration / WEIR_MILLISECOND));
	return label;
}

static void append_rate(struct weir_label *label, uint64_t value, const char *unit)
{
	size_t prefix = 0, used = strlen(label->text);

	if (!value)
		return;
	for (; value % 1000 == 0; prefix++)
		value /= 1000;
	snprintf(label->text + used, sizeof(label->text) - used, "%s%" PRIu64 "%s%s", used ? "," : "", value,
		 metric_prefixes[prefix], unit);
}

struct weir_label weir_format_rate(struct weir_rate rate)
{
	struct weir_label label = {0};

	append_rate(&label, rate.packets, "pps");
	append_rate(&label, rate.bits, "bps");
	return label;
}
