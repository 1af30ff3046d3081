#include "base/units.h"
#include "cli/commands.h"
#include "daemon/state_format.h"
#include "dataplane/dataplane.h"
#include "policy/listing.h"

static void print_amount(uint64_t count, const char *noun)
{
	if (count)
		printf(", %s %s%s", weir_format_count(count).text, noun, count == 1 ? "" : "s");
}

/* The maps outlive the attachment while they are open here. */
static void print_discarded(struct weir_plane *plane)
{
	WEIR_CLEANUP(weir_listing_free) struct weir_listing listing = {0};
	uint64_t rules = 0, lists = 0, automatic = 0, entries = 0, saved = 0;

	printf("%s: detached; discarded the counts", plane->name);
	if (!plane->stores[WEIR_ARRAY_totals].entries ||
	    weir_listing_read(&listing, &(struct weir_planes){plane, 1}))
		fputs(" and any rules", stdout);
	WEIR_EACH(row, &listing) {
		++*(row->conviction.expires ? &automatic : row->decree.name ? &lists : &rules);
		entries += row->decree.entries;
		saved += weir_decree_is_saved(&row->decree);
	}
	print_amount(rules, "rule");
	print_amount(automatic, "automatic rule");
	print_amount(lists, "list");
	if (lists)
		printf(" (%s %s)", weir_format_count(entries).text, entries == 1 ? "entry" : "entries");
	puts(saved ? ". Whatever `weir run` has saved stays in its state, and it will restore that" : "");
}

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
	if (lock == -ENXIO)
		return 0;
	WEIR_TRY(lock);
	WEIR_EACH(plane, &planes) {
		WEIR_TRY(weir_plane_detach(plane));
		print_discarded(plane);
	}
	return 0;
}
