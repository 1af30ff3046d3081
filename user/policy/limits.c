#include "policy/limits.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/service.h"
#include "base/units.h"
#include "base/view.h"
#include "policy/docket.h"

#define DEFAULT_DURATION (60 * WEIR_SECOND)
#define SHORTEST_DURATION (100 * WEIR_MILLISECOND)
/* A little over what a download at 1 Gbit/s brings: 41,000 ACKs a second one way, the data the other. */
#define DEFAULT_FLOOR ((struct weir_rate){.packets = 45000, .bits = 1100000000})

struct weir_policy weir_policy_default(void)
{
	return (struct weir_policy){.action = WEIR_ACTION_LIMIT,
				    .duration = DEFAULT_DURATION,
				    .floor = DEFAULT_FLOOR,
				    .max_rules = WEIR_DEFAULT_MAX_RULES};
}

struct weir_policy weir_policy_copy(const struct weir_policy *policy)
{
	struct weir_policy copy = *policy;

	memset(&copy.limits, 0, sizeof(copy.limits));
	WEIR_EACH(limit, &policy->limits)
		*WEIR_PUSH(&copy.limits) = *limit;
	return copy;
}

void weir_policy_free(struct weir_policy *policy)
{
	free(policy->limits.items);
	*policy = (struct weir_policy){0};
}

static int parse_scope(struct weir_limit *limit, char *text)
{
	const char *view = strsep(&text, ":");
	uint32_t service;

	WEIR_TRY(weir_parse_view(weir_trim((char *)view), &limit->view));
	if (limit->view == WEIR_VIEW_TEXT)
		return weir_bad_input("text has no limits; choose src, net, dst, sport or dport");
	limit->scoped = text;
	if (!text)
		return 0;
	if (weir_view_has_addresses(limit->view))
		return weir_parse_rule_prefix(weir_trim(text), &limit->scope);
	WEIR_TRY(weir_parse_service(weir_trim(text), &service));
	limit->scope = (struct weir_prefix){weir_key_of_word(service), service << 8 ? 32 : 8};
	return 0;
}

static int parse_allowance(struct weir_limit *limit, const char *text)
{
	double factor;
	const char *unit = weir_split_number(text, &factor);

	if (!unit || strcasecmp(unit, "x") != 0)
		return weir_parse_rates(text, &limit->rate);
	if (factor <= 1 || factor > 1e6)
		return weir_bad_input("%s is no limit above normal; write one like 10x", text);
	limit->factor = factor;
	return 0;
}

bool weir_limit_same_scope(const struct weir_limit *a, const struct weir_limit *b)
{
	return a->view == b->view && a->scoped == b->scoped && weir_prefix_compare(&a->scope, &b->scope) == 0;
}

static int add_limit(struct weir_policy *policy, const char *text)
{
	WEIR_AUTO_FREE char *copy = weir_strdup(text);
	struct weir_limit limit = {.view = WEIR_VIEW_SRC};
	char *equals = strchr(copy, '=');

	if (equals) {
		*equals = '\0';
		WEIR_TRY(parse_scope(&limit, copy));
	}

	const char *allowance = weir_trim(equals ? equals + 1 : copy);

	WEIR_EACH(same, &policy->limits)
		if (weir_limit_same_scope(same, &limit))
			return parse_allowance(same, allowance);
	WEIR_TRY(parse_allowance(&limit, allowance));
	if (policy->limits.count == WEIR_MOST_LIMITS)
		return weir_bad_input("that makes more than %d limits; join some under a wider prefix",
				      WEIR_MOST_LIMITS);
	*WEIR_PUSH(&policy->limits) = limit;
	return 0;
}

int weir_policy_parse(struct weir_policy *policy, enum weir_policy_setting setting, const char *text)
{
	uint64_t number;

	switch (setting) {
	case WEIR_SETTING_LIMIT:
		return add_limit(policy, text);
	case WEIR_SETTING_ACTION:
		if (strcasecmp(text, "limit") != 0 && strcasecmp(text, "block") != 0)
			return weir_bad_input("the action is limit or block, not \"%.80s\"", text);
		policy->action = strcasecmp(text, "limit") == 0 ? WEIR_ACTION_LIMIT : WEIR_ACTION_BLOCK;
		return 0;
	case WEIR_SETTING_FOR:
		WEIR_TRY(weir_parse_duration(text, &policy->duration));
		return policy->duration < SHORTEST_DURATION
			       ? weir_bad_input("an automatic rule lasts at least 100ms, not %s", text)
			       : 0;
	case WEIR_SETTING_FLOOR:
		return weir_parse_rates(text, &policy->floor);
	default:
		WEIR_TRY(weir_parse_integer(text, "the cap on automatic rules", 1, WEIR_MOST_MAX_RULES,
					    &number));
		policy->max_rules = (uint32_t)number;
		return 0;
	}
}

uint32_t weir_policy_views(const struct weir_policy *policy)
{
	uint32_t views = 0;

	WEIR_EACH(limit, &policy->limits)
		views |= 1U << limit->view;
	return views;
}

const struct weir_limit *weir_policy_find(const struct weir_policy *policy, enum weir_view view,
					  const struct weir_key *key)
{
	const struct weir_limit *narrowest = NULL;

	WEIR_EACH(limit, &policy->limits)
		if (limit->view == view && (!limit->scoped || weir_prefix_contains(&limit->scope, key)) &&
		    (!narrowest ||
		     limit->scoped + limit->scope.length > narrowest->scoped + narrowest->scope.length))
			narrowest = limit;
	return narrowest;
}
