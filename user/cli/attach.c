/* attach and reset: both swap in a program on changed settings. */

#include "base/view.h"
#include "cli/commands.h"
#include "daemon/state_format.h"
#include "dataplane/dataplane.h"
#include "policy/listing.h"

static int reconfigure(struct weir_planes *planes, const struct weir_words *names, enum weir_opening opening,
		       const struct weir_wishes *wishes)
{
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(planes, names->items, names->count, opening);

	WEIR_TRY(lock);
	WEIR_EACH(plane, planes)
		WEIR_TRY(weir_plane_configure(plane, wishes));
	return weir_planes_commit(planes);
}

static bool was_given(const struct weir_listed *row, void *unused)
{
	return weir_decree_is_saved(&row->decree);
}

/* A rule goes to the interfaces that are attached when it is given, and to no later one. */
static void remark_on_missing_rules(const struct weir_planes *attached)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes all = {0};
	WEIR_CLEANUP(weir_listing_free) struct weir_listing rules = {0};

	if (weir_planes_open_all(&all, WEIR_OPEN_ATTACHED) || all.count == 1 ||
	    weir_listing_read(&rules, &all))
		return;
	weir_listing_keep(&rules, was_given, NULL);
	WEIR_EACH(plane, attached)
		if (rules.count && !plane->settings.book_size)
			weir_note("%s has none of the other interfaces' rules; `weir rules --export` prints "
				  "their commands",
				  plane->name);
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
	remark_on_missing_rules(&planes);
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
