#include "cli/commands.h"
#include "cli/limit_options.h"
#include "daemon/daemon.h"

int weir_command_run(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_run_settings_free)
	struct weir_run_settings settings = {.policy = weir_policy_default()};
	WEIR_CLEANUP(weir_words_free) struct weir_words names = {0};
	struct weir_words operands;
	struct weir_syntax syntax = {
		"[IFACE...]",
		"This stays in the foreground, attaches where needed, and writes one JSON event a line. A "
		"key "
		"triggers once its exact count within one second is over its RATE. On exit it reports the "
		"peak "
		"rates that it saw, and leaves the program attached.",
		{{&weir_limit_options, &settings.policy},
		 {&weir_mode_option, &settings.wishes},
		 {&weir_track_options, &settings.wishes},
		 {&weir_size_options, &settings.wishes},
		 {&weir_interface_option, &names}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &operands));
	weir_words_append(&names, &operands);
	WEIR_EACH(name, &names)
		*WEIR_PUSH(&settings.interfaces) = weir_strdup(*name);
	return weir_daemon_run(&settings);
}
