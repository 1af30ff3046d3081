#include "sketch/merge.h"

#include "base/file.h"
#include "cli/commands.h"
#include "sketch/store.h"

static error_t parse_output(int key, char *argument, struct argp_state *state)
{
	if (key != 'o')
		return ARGP_ERR_UNKNOWN;
	*(const char **)state->input = argument;
	return 0;
}

static const struct argp output_option = {
	(const struct argp_option[]){{"output", 'o', "OUT", 0, "Write the sum here. It may be a FILE"}, {0}},
	parse_output,
};

static bool counts_text(const struct weir_snapshot *snapshot)
{
	return snapshot->items->tracked >> WEIR_VIEW_TEXT & 1;
}

static int add_file(struct weir_snapshot *sum, const char *path)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot part = {0};

	WEIR_TRY(weir_snapshot_load(path, &part));
	if (sum->count && part.count && counts_text(sum) != counts_text(&part))
		return weir_bad_input(
			"%s counts %s, and shares no view with the files before it; leave it out",
			weir_input_name(path), counts_text(&part) ? "text" : "packets");
	int error = weir_snapshot_merge(sum, &part);

	if (error)
		weir_error_context("%s", weir_input_name(path));
	return error;
}

int weir_command_merge(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot sum = {0};
	const char *output = NULL;
	struct weir_words files;
	struct weir_syntax syntax = {
		"-o OUT FILE...",
		"Sketches of one size and seed become one. Others stay side by side, and reports sum them.",
		{{&output_option, &output}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &files));
	if (!output || !files.count)
		return weir_bad_input("%s missing; write `weir merge -o OUT FILE...`",
				      output ? "the snapshots are" : "the output is");
	WEIR_TRY(weir_file_check_writable(output));
	WEIR_EACH(file, &files)
		WEIR_TRY(add_file(&sum, *file));
	return weir_snapshot_save(&sum, output);
}
