/* What `run` and `replay` are told to hold traffic to. */
#pragma once

#include "base/address.h"
#include "base/memory.h"
#include "weir/rules.h"

#define WEIR_MOST_LIMITS 4096

struct weir_limit {
	enum weir_view view;
	/* It applies to each key within this. A service is a prefix too: 8 bits of protocol, or all 32. */
	struct weir_prefix scope;
	bool scoped;
	struct weir_rate rate;
	double factor; /* Not zero: this many times the learned normal, if that is above the floor. */
};

struct weir_policy {
	WEIR_VECTOR(struct weir_limit) limits;
	enum weir_action action;
	uint64_t duration;
	struct weir_rate floor;
	uint32_t max_rules;
	bool enforce;
};

enum weir_policy_setting {
	WEIR_SETTING_LIMIT,
	WEIR_SETTING_ACTION,
	WEIR_SETTING_FOR,
	WEIR_SETTING_FLOOR,
	WEIR_SETTING_MAX_RULES,
	WEIR_POLICY_SETTINGS,
};

/* The defaults, and no limit. */
struct weir_policy weir_policy_default(void);
struct weir_policy weir_policy_copy(const struct weir_policy *policy);
void weir_policy_free(struct weir_policy *policy);
/* A limit is "[VIEW[:KEY]=]RATE". Those of one scope join: a rate in packets, one in bits, and a factor. */
int weir_policy_parse(struct weir_policy *policy, enum weir_policy_setting setting, const char *text);
/* The set of the views that have limits. */
uint32_t weir_policy_views(const struct weir_policy *policy);
/* The narrowest limit that applies to a key, or NULL. */
const struct weir_limit *weir_policy_find(const struct weir_policy *policy, enum weir_view view,
					  const struct weir_key *key);
bool weir_limit_same_scope(const struct weir_limit *a, const struct weir_limit *b);

/* Whether more than the rate allows arrived within a duration. */
static inline bool weir_rate_exceeded(struct weir_rate rate, struct weir_counts counts, uint64_t duration)
{
	return (rate.packets &&
		(weir_u128)counts.packets * WEIR_SECOND > (weir_u128)rate.packets * duration) ||
	       (rate.bits && (weir_u128)counts.bytes * 8 * WEIR_SECOND > (weir_u128)rate.bits * duration);
}
