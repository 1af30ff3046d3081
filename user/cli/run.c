#include "cli/commands.h"
#include "cli/config_options.h"
#include "cli/limit_options.h"
#include "daemon/daemon.h"

static const struct argp service_options = {
	(const struct argp_option[]){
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

int weir_command_run(const struct weir_command_line *line)
{
	const struct argp *groups[] = {&service_options,
				       &weir_limit_options,
				       &weir_mode_option,
				       &weir_track_options,
				       &weir_size_options,
				       &weir_interface_option,
				       NULL};
	WEIR_CLEANUP(weir_config_options_free) struct weir_config config = {0};
	struct weir_syntax syntax = {
		"[IFACE...]",
		"This stays in the foreground, attaches where needed, and writes one JSON event a line. "
		"A key triggers once its exact count within one second is over its RATE. "
		"SIGHUP reloads the configuration. "
		"On exit it reports the peak rates that it saw, and leaves the program attached.",
	};

	WEIR_TRY(weir_parse_config_options(line, syntax, groups, &config));
	return weir_daemon_run(&config);
}
