#include "cli/commands.h"
#include "dataplane/dataplane.h"

int weir_command_detach(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_words_free) struct weir_words names = {0};
	struct weir_words operands;
	struct weir_syntax syntax = {
		"[IFACE...]",
		"Without an interface, this detaches weir from all of them. Another's XDP program is never "
		"touched.",
		{{&weir_interface_option, &names}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &operands));
	weir_words_append(&names, &operands);

	WEIR_AUTO_CLOSE int lock =
		weir_planes_open_locked(&planes, names.items, names.count, WEIR_OPEN_TO_DETACH);

	/* With nothing attached anywhere, the job is done. */
	if (lock == -ENOENT && !names.count)
		return 0;
	WEIR_TRY(lock);
	WEIR_EACH(plane, &planes) {
		WEIR_TRY(weir_plane_detach(plane));
		printf("%s: detached\n", plane->name);
	}
	return 0;
}
