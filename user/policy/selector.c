#include "policy/selector.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/service.h"

#define PROTOCOL_MASK 0xff000000U

const char *weir_field_option(enum weir_field field)
{
	static const char *const options[] = {NULL, "--dst", "--sport", "--dport", "--tcp-flags"};

	return options[field];
}

int weir_selector_parse(struct weir_selector *selector, enum weir_field field, const char *text)
{
	if (weir_selector_has(selector, field))
		return weir_bad_input("a rule has one %s; give a rule for each",
				      field == WEIR_FIELD_SOURCE ? "source" : weir_field_option(field));
	selector->given |= 1U << field;
	switch (field) {
	case WEIR_FIELD_SOURCE:
		return weir_parse_rule_prefix(text, &selector->source);
	case WEIR_FIELD_DESTINATION:
		return weir_parse_rule_prefix(text, &selector->destination);
	case WEIR_FIELD_SPORT:
		return weir_parse_service(text, &selector->sport);
	case WEIR_FIELD_DPORT:
		return weir_parse_service(text, &selector->dport);
	default:
		return weir_parse_tcp_flags(text, &selector->tcp_flags);
	}
}

struct weir_label weir_selector_format_field(const struct weir_selector *selector, enum weir_field field)
{
	switch (field) {
	case WEIR_FIELD_SOURCE:
		return weir_format_prefix(&selector->source);
	case WEIR_FIELD_DESTINATION:
		return weir_format_prefix(&selector->destination);
	case WEIR_FIELD_SPORT:
		return weir_format_service(selector->sport);
	case WEIR_FIELD_DPORT:
		return weir_format_service(selector->dport);
	default:
		return weir_format_tcp_flags(selector->tcp_flags);
	}
}

struct weir_selector_text weir_selector_format(const struct weir_selector *selector)
{
	struct weir_selector_text words = {0};

	for (enum weir_field field = 0; field < WEIR_FIELDS; field++) {
		const char *option = weir_field_option(field);
		size_t used = strlen(words.text);

		if (weir_selector_has(selector, field))
			snprintf(words.text + used, sizeof(words.text) - used, "%s%s%s%s", used ? " " : "",
				 option ? option : "", option ? " " : "",
				 weir_selector_format_field(selector, field).text);
	}
	return words;
}

int weir_selector_check(const struct weir_selector *selector)
{
	bool sport = weir_selector_has(selector, WEIR_FIELD_SPORT),
	     dport = weir_selector_has(selector, WEIR_FIELD_DPORT);
	uint32_t service = sport ? selector->sport : selector->dport,
		 details = selector->sport | selector->dport;
	const char *conflict = NULL;

	if (weir_selector_has(selector, WEIR_FIELD_SOURCE) &&
	    weir_selector_has(selector, WEIR_FIELD_DESTINATION) &&
	    selector->source.address.family != selector->destination.address.family)
		conflict = "IPv4 and IPv6";
	else if (sport && dport && (selector->sport ^ selector->dport) & PROTOCOL_MASK)
		conflict = "two protocols";
	else if ((details & WEIR_SERVICE_FRAGMENT) && ((details & WEIR_SERVICE_PORT) || selector->tcp_flags))
		conflict = "a later fragment with a header that only the first one has";
	else if (selector->tcp_flags && (sport || dport) && service >> 24 != WEIR_IP_TCP)
		conflict = "TCP flags with another protocol";
	return conflict ? weir_bad_input("no packet matches \"%s\", which mixes %s; give a rule for each",
					 weir_selector_format(selector).text, conflict)
			: 0;
}

int weir_selector_compare(const struct weir_selector *a, const struct weir_selector *b)
{
	const uint32_t first[] = {a->given, a->sport, a->dport, a->tcp_flags};
	const uint32_t second[] = {b->given, b->sport, b->dport, b->tcp_flags};

	for (size_t i = 0; i < WEIR_LENGTH(first); i++)
		if (first[i] != second[i])
			return first[i] < second[i] ? -1 : 1;
	int order = weir_prefix_compare(&a->source, &b->source);

	return order ? order : weir_prefix_compare(&a->destination, &b->destination);
}

static struct weir_key prefix_mask(const struct weir_prefix *prefix, bool given)
{
	return weir_key_of_number(~weir_host_mask(prefix->length), given);
}

static uint32_t service_mask(uint32_t service, bool given)
{
	return !given ? 0 : service & ~PROTOCOL_MASK ? UINT32_MAX : PROTOCOL_MASK;
}

struct weir_match weir_selector_match(const struct weir_selector *selector)
{
	return (struct weir_match){
		.source = selector->source.address,
		.source_mask = prefix_mask(&selector->source, weir_selector_has(selector, WEIR_FIELD_SOURCE)),
		.destination = selector->destination.address,
		.destination_mask = prefix_mask(&selector->destination,
						weir_selector_has(selector, WEIR_FIELD_DESTINATION)),
		.sport = selector->sport,
		.sport_mask = service_mask(selector->sport, weir_selector_has(selector, WEIR_FIELD_SPORT)),
		.dport = selector->dport,
		.dport_mask = service_mask(selector->dport, weir_selector_has(selector, WEIR_FIELD_DPORT)),
		.tcp_flags = selector->tcp_flags,
		.tcp_flags_mask = selector->tcp_flags ? UINT32_MAX : 0,
	};
}
