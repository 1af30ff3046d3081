/* Which packets a rule is about: a source prefix, a MATCH, or both. */
#pragma once

#include "base/address.h"
#include "weir/rules.h"

enum weir_field {
	WEIR_FIELD_SOURCE,
	WEIR_FIELD_DESTINATION,
	WEIR_FIELD_SPORT,
	WEIR_FIELD_DPORT,
	WEIR_FIELD_TCP_FLAGS,
	WEIR_FIELDS,
};

/* A field that is not given is zero. A service without a port stands for its whole protocol. */
struct weir_selector {
	uint32_t given; /* A set of enum weir_field. */
	struct weir_prefix source, destination;
	uint32_t sport, dport, tcp_flags;
};

static inline bool weir_selector_has(const struct weir_selector *selector, enum weir_field field)
{
	return selector->given >> field & 1;
}

static inline bool weir_selector_has_match(const struct weir_selector *selector)
{
	return selector->given & ~(1U << WEIR_FIELD_SOURCE);
}

static inline struct weir_selector weir_selector_of_source(const struct weir_prefix *source)
{
	return (struct weir_selector){.given = 1U << WEIR_FIELD_SOURCE, .source = *source};
}

/* The option that gives a field, such as "--sport". NULL for the source. */
const char *weir_field_option(enum weir_field field);
int weir_selector_parse(struct weir_selector *selector, enum weir_field field, const char *text);
struct weir_label weir_selector_format_field(const struct weir_selector *selector, enum weir_field field);

struct weir_selector_text {
	char text[192];
};

/* As `weir block` takes it: "192.0.2.0/24 --dport tcp/443". */
struct weir_selector_text weir_selector_format(const struct weir_selector *selector);
/* Refuses fields that no packet could have at once. */
int weir_selector_check(const struct weir_selector *selector);
int weir_selector_compare(const struct weir_selector *a, const struct weir_selector *b);
/* For weir_match_holds(). */
struct weir_match weir_selector_match(const struct weir_selector *selector);
