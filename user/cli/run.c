#include "cli/commands.h"
#include "cli/limit_options.h"
#include "daemon/daemon.h"

/* Options are only noted here, by name. They are parsed over the file, at the start and at each reload. */
struct recorder {
	struct argp argp;
	struct weir_config *config;
};

static const struct argp service_options = {
	(const struct argp_option[]){
		{"config", 'c', "FILE", 0,
		 "Read settings, rules and lists. Options override it, and SIGHUP reloads it"},
		{"state", WEIR_LONG_OPTION, "DIR", 0, "Keep manual rules and lists here (/var/lib/weir)"},
		{"metrics", WEIR_LONG_OPTION + 1, "HOST:PORT", 0, "Serve Prometheus metrics here"},
		{"history", WEIR_LONG_OPTION + 2, "DURATION", 0, "How far back --last reaches, or off (24h)"},
		{"on-event", WEIR_LONG_OPTION + 3, "COMMAND", 0,
		 "Run this without a shell, with each event on stdin"},
		{"hook-timeout", WEIR_LONG_OPTION + 4, "DURATION", 0,
		 "Kill that command after this long (10s)"},
		{"hook-jobs", WEIR_LONG_OPTION + 5, "N", 0, "Run at most this many of it at once (4)"},
		{"fleet", WEIR_LONG_OPTION + 6, "URL", 0, "Join the fleet at redis://HOST:PORT"},
		{"node", WEIR_LONG_OPTION + 7, "NAME", 0, "This host's name in the fleet"},
		{"fleet-password-file", WEIR_LONG_OPTION + 8, "FILE", 0,
		 "Read the fleet's password from this file"},
		{0},
	},
};

static error_t record(int key, char *argument, struct argp_state *state)
{
	struct recorder *recorder = state->input;
	struct weir_config *config = recorder->config;
	const struct argp_option *option = recorder->argp.options;

	while (option->name && option->key != key)
		option++;
	if (!option->name)
		return ARGP_ERR_UNKNOWN;
	if (key != 'c')
		*WEIR_PUSH(&config->flags) = (struct weir_flag){option->name, argument ? argument : "yes"};
	else if (config->path)
		return weir_bad_input("run reads one configuration file; join them");
	else
		config->path = argument;
	return 0;
}

static void config_free(struct weir_config *config)
{
	free(config->flags.items);
}

int weir_command_run(const struct weir_command_line *line)
{
	const struct argp *groups[] = {&service_options,    &weir_limit_options, &weir_mode_option,
				       &weir_track_options, &weir_size_options,	 &weir_interface_option};
	WEIR_CLEANUP(config_free) struct weir_config config = {0};
	struct recorder recorders[WEIR_LENGTH(groups)];
	struct weir_words operands;
	struct weir_syntax syntax = {
		"[IFACE...]",
		"This stays in the foreground, attaches where needed, and writes one JSON event a line. "
		"A key triggers once its exact count within one second is over its RATE. "
		"On exit it reports the peak rates that it saw, and leaves the program attached.",
	};

	for (size_t i = 0; i < WEIR_LENGTH(groups); i++) {
		recorders[i] = (struct recorder){{groups[i]->options, record}, &config};
		syntax.groups[i] = (struct weir_option_group){&recorders[i].argp, &recorders[i]};
	}
	WEIR_TRY(weir_parse_options(line, &syntax, &operands));
	WEIR_EACH(name, &operands)
		*WEIR_PUSH(&config.flags) = (struct weir_flag){"interface", *name};
	return weir_daemon_run(&config);
}
