#include "cli/commands.h"
#include "cli/source.h"
#include "sketch/store.h"

int weir_command_save(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_source_free) struct weir_source source = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	struct weir_words files;
	struct weir_syntax syntax = {
		"FILE",
		"The file holds every tracked view, and the seed, so only its owner may read it.",
		{{&weir_interface_option, &source.interfaces}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &files));
	if (files.count != 1)
		return weir_bad_input("save takes one file, as in `weir save today.weir`");
	WEIR_TRY(weir_source_read(&source, WEIR_ALL_VIEWS, &snapshot));
	return weir_snapshot_save(&snapshot, files.items[0]);
}
