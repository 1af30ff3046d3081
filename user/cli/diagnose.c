#include <string.h>

#include "base/file.h"
#include "cli/capture_options.h"
#include "cli/commands.h"
#include "cli/diagnosis_print.h"

#define DEFAULT_INTERVAL (2 * WEIR_SECOND)

static error_t parse_write(int key, char *argument, struct argp_state *state)
{
	if (key != 'w')
		return ARGP_ERR_UNKNOWN;
	*(const char **)state->input = argument;
	return strcmp(argument, "-") == 0 ? weir_bad_input("the diagnosis takes stdout; give --write a file")
					  : 0;
}

static const struct argp write_option = {
	(const struct argp_option[]){{"write", 'w', "FILE", 0, "Save the sample's headers as a pcap file"},
				     {0}},
	parse_write,
};

int weir_command_diagnose(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_words_free) struct weir_words interfaces = {0};
	WEIR_CLEANUP(weir_excerpt_free) struct weir_excerpt excerpt = {0};
	struct weir_captures captures = {0};
	struct weir_diagnosis diagnosis;
	struct weir_words paths;
	const char *output = NULL;
	bool json = false;
	struct weir_syntax syntax = {
		"[CAPTURE...]",
		"Without a capture it samples what arrives for 2s, dropped packets included. It changes no "
		"rule: it prints the commands that would.",
		{{&weir_interface_option, &interfaces},
		 {&weir_capture_options, &captures},
		 {&write_option, &output},
		 {&weir_json_option, &json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &paths));
	captures.paths = paths.items;
	captures.count = paths.count;
	if (paths.count && interfaces.count)
		return weir_bad_input("give a capture or -i, not both");
	if (!paths.count && captures.filter)
		return weir_bad_input("--filter needs a capture; make one with `weir diagnose --write FILE`");
	if (output)
		WEIR_TRY(weir_file_check_output(output, paths.items, paths.count, "capture"));
	WEIR_TRY(paths.count ? weir_excerpt_captures(&excerpt, &captures)
			     : weir_excerpt_live(&excerpt, interfaces.items, interfaces.count,
						 captures.interval ? captures.interval : DEFAULT_INTERVAL));
	if (output)
		WEIR_TRY(weir_excerpt_write(&excerpt, output));
	weir_diagnose(&excerpt, &diagnosis);
	(json ? weir_print_diagnosis_json : weir_print_diagnosis)(&diagnosis, &interfaces);
	return 0;
}
