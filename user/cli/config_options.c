#include "cli/config_options.h"

#include <string.h>

#include "fleet/url.h"

struct recorder {
	struct argp argp;
	struct weir_config *config;
};

static error_t parse_path(int key, char *argument, struct argp_state *state)
{
	struct weir_config *config = state->input;

	if (key != 'c')
		return ARGP_ERR_UNKNOWN;
	if (config->path)
		return weir_bad_input("weir reads one configuration file; join them");
	config->path = argument;
	return 0;
}

static const struct argp path_option = {
	(const struct argp_option[]){
		{"config", 'c', "FILE", 0, "Read settings, rules and lists. Options override it"},
		{0},
	},
	parse_path,
};

/* Such a flag owns its value, since the argument is overwritten. */
static bool holds_secret(const char *name)
{
	return strcmp(name, "fleet") == 0;
}

static error_t record(int key, char *argument, struct argp_state *state)
{
	struct recorder *recorder = state->input;
	const struct argp_option *option = recorder->argp.options;

	while (option->name && option->key != key)
		option++;
	if (!option->name)
		return ARGP_ERR_UNKNOWN;

	const char *value = argument ? argument : "yes";

	if (argument && holds_secret(option->name)) {
		value = weir_strdup(argument);
		weir_url_conceal(argument);
	}
	*WEIR_PUSH(&recorder->config->flags) = (struct weir_flag){option->name, value};
	return 0;
}

int weir_parse_config_options(const struct weir_command_line *line, struct weir_syntax syntax,
			      const struct argp *const *settings, struct weir_config *config)
{
	struct recorder recorders[WEIR_LENGTH(syntax.groups)];
	struct weir_option_group *group = syntax.groups;
	struct weir_words operands;

	while (group->argp)
		group++;
	*group++ = (struct weir_option_group){&path_option, config};
	for (size_t i = 0; settings[i]; i++) {
		recorders[i] = (struct recorder){{settings[i]->options, record}, config};
		*group++ = (struct weir_option_group){&recorders[i].argp, &recorders[i]};
	}
	WEIR_TRY(weir_parse_options(line, &syntax, &operands));
	WEIR_EACH(name, &operands)
		*WEIR_PUSH(&config->flags) = (struct weir_flag){"interface", *name};
	return 0;
}

void weir_config_options_free(struct weir_config *config)
{
	WEIR_EACH(flag, &config->flags)
		if (holds_secret(flag->name))
			free((void *)flag->value);
	free(config->flags.items);
}
