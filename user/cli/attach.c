/* attach and reset: both swap in a program on changed settings. */

#include "base/view.h"
#include "cli/commands.h"
#include "dataplane/dataplane.h"

static int reconfigure(struct weir_planes *planes, const struct weir_words *names, enum weir_opening opening,
		       const struct weir_wishes *wishes)
{
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(planes, names->items, names->count, opening);

	WEIR_TRY(lock);
	WEIR_EACH(plane, planes)
		WEIR_TRY(weir_plane_configure(plane, wishes));
	return weir_planes_commit(planes);
}

int weir_command_attach(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_words_free) struct weir_words names = {0};
	struct weir_wishes wishes = {0};
	struct weir_words operands;
	struct weir_syntax syntax = {
		"IFACE...",
		"Where weir is attached already, this swaps the program without a gap. It keeps the rules, "
		"the "
		"settings that are not given, and the counts of each view whose size and seed stay the same.",
		{{&weir_mode_option, &wishes},
		 {&weir_track_options, &wishes},
		 {&weir_size_options, &wishes},
		 {&weir_interface_option, &names}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &operands));
	weir_words_append(&names, &operands);
	if (!names.count)
		return weir_bad_input("attach needs an interface; `ip link` lists them");
	WEIR_TRY(reconfigure(&planes, &names, WEIR_OPEN_OR_NEW, &wishes));
	WEIR_EACH(plane, &planes)
		printf("%s: counting %s in %s mode, %u x %u\n", plane->name,
		       weir_format_views(plane->settings.features & WEIR_ALL_VIEWS).text,
		       weir_mode_name(plane->mode), 1U << plane->settings.width_bits, plane->settings.depth);
	return 0;
}

int weir_command_reset(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_words_free) struct weir_words names = {0};

	WEIR_TRY(weir_parse_options(line, &(struct weir_syntax){.groups = {{&weir_interface_option, &names}}},
				    NULL));
	return reconfigure(&planes, &names, WEIR_OPEN_ATTACHED, &(struct weir_wishes){.reset = true});
}
