#include "cli/rule_options.h"

enum {
	NAME = WEIR_LONG_OPTION,
	DRY_RUN,
	FIRST_FIELD,
};

static error_t parse_request(int key, char *argument, struct argp_state *state)
{
	struct weir_rule_request *request = state->input;

	if (key >= FIRST_FIELD && key < FIRST_FIELD + WEIR_FIELDS)
		return weir_selector_parse(&request->match, key - FIRST_FIELD, argument);
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &request->interfaces;
		state->child_inputs[1] = &request->json;
		state->child_inputs[2] = &request->fleet;
		return 0;
	case NAME:
		if (request->name)
			return weir_bad_input("a command takes one --name; give a command for each list");
		request->name = argument;
		return *argument ? 0 : weir_bad_input("a list's name cannot be empty");
	case DRY_RUN:
		request->dry_run = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp weir_rule_request_options = {
	(const struct argp_option[]){
		{"dst", FIRST_FIELD + WEIR_FIELD_DESTINATION, "PREFIX", 0, "Match the destination"},
		{"sport", FIRST_FIELD + WEIR_FIELD_SPORT, "SERVICE", 0,
		 "Match the protocol and source port: udp/161, udp/fragment, icmp"},
		{"dport", FIRST_FIELD + WEIR_FIELD_DPORT, "SERVICE", 0,
		 "Match the protocol and destination port: tcp/443"},
		{"tcp-flags", FIRST_FIELD + WEIR_FIELD_TCP_FLAGS, "FLAGS", 0,
		 "Match exactly these among syn, ack, rst and fin, or none"},
		{"name", NAME, "NAME", 0, "A list's name (that of its file)"},
		{"dry-run", DRY_RUN, NULL, 0, "Show what would change, and change nothing"},
		{0},
	},
	parse_request,
	.children =
		(const struct argp_child[]){
			{&weir_interface_option}, {&weir_json_option}, {&weir_fleet_options}, {0}},
};

void weir_rule_request_free(struct weir_rule_request *request)
{
	weir_words_free(&request->interfaces);
}

int weir_rule_request_selector(const struct weir_rule_request *request, const char *prefix,
			       struct weir_selector *selector)
{
	*selector = request->match;
	if (prefix)
		WEIR_TRY(weir_selector_parse(selector, WEIR_FIELD_SOURCE, prefix));
	return weir_selector_check(selector);
}
