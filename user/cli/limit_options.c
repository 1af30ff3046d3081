#include "cli/limit_options.h"

enum {
	ENFORCE = WEIR_LONG_OPTION,
	FIRST_SETTING,
};

static error_t parse_limit(int key, char *argument, struct argp_state *state)
{
	struct weir_policy *policy = state->input;

	if (key >= FIRST_SETTING && key < FIRST_SETTING + WEIR_POLICY_SETTINGS)
		return weir_policy_parse(policy, key - FIRST_SETTING, argument);
	if (key != ENFORCE)
		return ARGP_ERR_UNKNOWN;
	policy->enforce = true;
	return 0;
}

const struct argp weir_limit_options = {
	(const struct argp_option[]){
		{"limit", FIRST_SETTING + WEIR_SETTING_LIMIT, "[VIEW[:KEY]=]RATE", 0,
		 "Hold each key to RATE: 5kpps, net=50kpps, sport:udp/53=20Mbps, or 10x its normal"},
		{"action", FIRST_SETTING + WEIR_SETTING_ACTION, "ACTION", 0, "limit (the default) or block"},
		{"for", FIRST_SETTING + WEIR_SETTING_FOR, "DURATION", 0,
		 "How long a rule outlasts the excess (60s)"},
		{"floor", FIRST_SETTING + WEIR_SETTING_FLOOR, "RATE", 0,
		 "The least that a limit like 10x allows (45kpps, 1.1Gbps)"},
		{"max-rules", FIRST_SETTING + WEIR_SETTING_MAX_RULES, "N", 0,
		 "The cap on automatic rules (10000)"},
		{"enforce", ENFORCE, NULL, 0,
		 "Drop packets. Without this, run only reports what it would do"},
		{0},
	},
	parse_limit,
};
