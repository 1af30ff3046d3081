#include "cli/capture_options.h"

#include "base/units.h"

enum {
	FILTER = WEIR_LONG_OPTION,
	INTERVAL,
};

static error_t parse_capture(int key, char *argument, struct argp_state *state)
{
	struct weir_captures *captures = state->input;

	if (key == INTERVAL)
		return weir_parse_duration(argument, &captures->interval);
	if (key != FILTER)
		return ARGP_ERR_UNKNOWN;
	if (captures->filter)
		return weir_bad_input("--filter is given twice; join the two with \"and\"");
	captures->filter = argument;
	return 0;
}

const struct argp weir_capture_options = {
	(const struct argp_option[]){
		{"filter", FILTER, "EXPRESSION", 0,
		 "Read only the packets that match, in tcpdump's language"},
		{"interval", INTERVAL, "DURATION", 0, "Look at this much time, from the start"},
		{0},
	},
	parse_capture,
};
