/* The options that several commands take. */
#include <string.h>

#include "base/units.h"
#include "base/view.h"
#include "cli/options.h"
#include "engine/wishes.h"

#define DEFAULT_KEYS 10

enum {
	JSON = WEIR_LONG_OPTION,
	VIEW,
	BY,
	OVER,
	FIRST_WISH,
};

static error_t parse_json(int key, char *argument, struct argp_state *state)
{
	if (key != JSON)
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

const struct argp weir_json_option = {
	(const struct argp_option[]){{"json", JSON, NULL, 0, "Print one JSON object"}, {0}},
	parse_json,
};

static error_t parse_interface(int key, char *argument, struct argp_state *state)
{
	struct weir_words *names = state->input;

	if (key != 'i')
		return ARGP_ERR_UNKNOWN;
	*WEIR_PUSH(names) = argument;
	return 0;
}

const struct argp weir_interface_option = {
	(const struct argp_option[]){
		{"interface", 'i', "IFACE", 0, "Only this interface, not all that weir is attached to"},
		{0},
	},
	parse_interface,
};

static error_t parse_view(int key, char *argument, struct argp_state *state)
{
	return key == VIEW ? weir_parse_view(argument, state->input) : ARGP_ERR_UNKNOWN;
}

const struct argp weir_view_option = {
	(const struct argp_option[]){{"view", VIEW, "VIEW", 0, "src (the default), net, dst, sport or dport"},
				     {0}},
	parse_view,
};

static error_t parse_wish(int key, char *argument, struct argp_state *state)
{
	if (key < FIRST_WISH || key >= FIRST_WISH + WEIR_WISHES)
		return ARGP_ERR_UNKNOWN;
	return weir_wishes_parse(state->input, key - FIRST_WISH, argument);
}

const struct argp weir_size_options = {
	(const struct argp_option[]){
		{"width", FIRST_WISH + WEIR_WISH_WIDTH, "W", 0,
		 "Cells a row, rounded up to a power of two (2048)"},
		{"depth", FIRST_WISH + WEIR_WISH_DEPTH, "D", 0, "Rows (4)"},
		{"epsilon", FIRST_WISH + WEIR_WISH_EPSILON, "E", 0,
		 "Choose the width for an error of E times the total"},
		{"delta", FIRST_WISH + WEIR_WISH_DELTA, "D", 0,
		 "Choose the depth for a chance D of a larger error"},
		{"seed", FIRST_WISH + WEIR_WISH_SEED, "N", 0,
		 "The hash's seed. Whoever knows it can aim at a cell"},
		{0},
	},
	parse_wish,
};

const struct argp weir_track_options = {
	(const struct argp_option[]){
		{"track", FIRST_WISH + WEIR_WISH_TRACK, "VIEWS", 0,
		 "Any of src, net, dst, sport and dport, or all (src,net)"},
		{"net4", FIRST_WISH + WEIR_WISH_NET4, "BITS", 0, "The net view's IPv4 prefix length (24)"},
		{"net6", FIRST_WISH + WEIR_WISH_NET6, "BITS", 0, "The net view's IPv6 prefix length (64)"},
		{0},
	},
	parse_wish,
};

const struct argp weir_mode_option = {
	(const struct argp_option[]){
		{"mode", FIRST_WISH + WEIR_WISH_MODE, "MODE", 0,
		 "native or generic (native if the driver has it)"},
		{0},
	},
	parse_wish,
};

static error_t parse_ranking(int key, char *argument, struct argp_state *state)
{
	struct weir_ranking *ranking = state->input;
	uint64_t keys;

	switch (key) {
	case 'n':
		WEIR_TRY(weir_parse_integer(argument, "-n", 1, UINT32_MAX, &keys));
		ranking->keys = keys;
		ranking->keys_given = true;
		return 0;
	case BY:
		ranking->by_bytes = strcmp(argument, "bytes") == 0;
		if (!ranking->by_bytes && strcmp(argument, "packets") != 0)
			return weir_bad_input("--by takes packets or bytes, not \"%s\"", argument);
		return 0;
	case OVER:
		return weir_parse_share(argument, "--over", &ranking->over);
	case ARGP_KEY_END:
		if (!ranking->keys)
			ranking->keys = ranking->over > 0 ? SIZE_MAX : DEFAULT_KEYS;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp weir_ranking_options = {
	(const struct argp_option[]){
		{"keys", 'n', "K", 0, "List at most K keys (10, or with --over all)"},
		{"by", BY, "UNIT", 0, "Rank by packets (the default) or bytes"},
		{"over", OVER, "SHARE", 0, "List only keys with this share of the total, such as 1%"},
		{0},
	},
	parse_ranking,
};
