#include "cli/fleet_options.h"

enum {
	FLEET = WEIR_LONG_OPTION,
	PASSWORD_FILE,
};

static error_t parse_fleet(int key, char *argument, struct argp_state *state)
{
	struct weir_fleet_choice *choice = state->input;

	switch (key) {
	case FLEET:
		if (choice->given)
			return weir_bad_input("a command goes to one fleet; give --fleet once");
		choice->given = true;
		choice->text = weir_strdup(argument);
		weir_url_conceal(argument);
		return 0;
	case PASSWORD_FILE:
		choice->password_file = argument;
		return 0;
	case ARGP_KEY_END:
		if (choice->given)
			return weir_url_parse(&choice->url, choice->text, choice->password_file);
		return choice->password_file ? weir_bad_input("--fleet-password-file needs --fleet URL") : 0;
	case ARGP_KEY_FINI:
		free(choice->text);
		choice->text = NULL;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp weir_fleet_options = {
	(const struct argp_option[]){
		{"fleet", FLEET, "URL", 0, "Go to the fleet at redis://HOST:PORT, and not to this host"},
		{"fleet-password-file", PASSWORD_FILE, "FILE", 0, "Read the fleet's password from this file"},
		{0},
	},
	parse_fleet,
};
