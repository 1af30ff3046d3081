#include "base/clocks.h"
#include "base/units.h"
#include "cli/commands.h"
#include "daemon/state_format.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"
#include "policy/listing.h"

/* Short, since this command is the way out when all else is stuck. */
#define PATIENCE (2 * WEIR_SECOND)

static void print_amount(uint64_t count, const char *noun)
{
	if (count)
		printf(", %s %s%s", weir_format_count(count).text, noun, count == 1 ? "" : "s");
}

struct inventory {
	bool known;
	uint64_t rules, lists, automatic, entries, saved;
};

static struct inventory take_inventory(struct weir_plane *plane)
{
	WEIR_CLEANUP(weir_listing_free) struct weir_listing listing = {0};
	struct inventory held = {plane->stores[WEIR_ARRAY_totals].entries &&
				 weir_listing_read(&listing, &(struct weir_planes){plane, 1}) == 0};

	WEIR_EACH(row, &listing) {
		++*(row->conviction.expires ? &held.automatic : row->decree.name ? &held.lists : &held.rules);
		held.entries += row->decree.entries;
		held.saved += weir_decree_is_saved(&row->decree);
	}
	return held;
}

static void print_discarded(const char *name, const struct inventory *held)
{
	printf("%s: detached; discarded the counts%s", name, held->known ? "" : " and any rules");
	print_amount(held->rules, "rule");
	print_amount(held->automatic, "automatic rule");
	print_amount(held->lists, "list");
	if (held->lists)
		printf(" (%s %s)", weir_format_count(held->entries).text,
		       held->entries == 1 ? "entry" : "entries");
	puts(held->saved ? ". Whatever `weir run` has saved stays in its state, and it will restore that"
			 : "");
}

/* An interface that has joined a bridge since its attach can only follow the bridge. */
static int detach_all(struct weir_planes *planes, const struct inventory *held)
{
	int error;
	bool progressed;

	do {
		error = 0;
		progressed = false;
		WEIR_EACH(plane, planes) {
			if (plane->program_fd < 0)
				continue;
			int refusal = weir_plane_detach(plane);

			if (refusal) {
				error = refusal;
			} else {
				print_discarded(plane->name, &held[plane - planes->items]);
				progressed = true;
			}
		}
	} while (error && progressed);
	return error;
}

static bool is_unsaved(struct weir_plane *plane)
{
	return plane->stores[WEIR_ARRAY_totals].entries && weir_run_watches(plane->ifindex) &&
	       WEIR_READ(WEIR_PLANE_ARRAY(plane, totals)->followed) != plane->program_id;
}

/* `run` takes a change of the rules from the program, and needs the lock for that. */
static void let_run_catch_up(const struct weir_words *names)
{
	for (uint64_t end = weir_monotonic_time() + PATIENCE; weir_monotonic_time() < end;) {
		WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
		bool unsaved = false;

		if (weir_planes_open(&planes, names->items, names->count, WEIR_OPEN_TO_DETACH))
			return;
		WEIR_EACH(plane, &planes)
			unsaved |= is_unsaved(plane);
		if (!unsaved)
			return;
		weir_sleep_until(weir_monotonic_time() + 20 * WEIR_MILLISECOND);
	}
	weir_note("`weir run` does not keep up, so its saved rules may lack the latest change");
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
	let_run_catch_up(&names);

	WEIR_AUTO_CLOSE int lock =
		weir_planes_open_locked(&planes, names.items, names.count, WEIR_OPEN_TO_DETACH);

	/* With nothing attached anywhere, the job is done. */
	if (lock == -ENXIO)
		return 0;
	WEIR_TRY(lock);

	/* Reading takes memory, and a command that fails for lack of it must have changed nothing. */
	WEIR_AUTO_FREE struct inventory *held = weir_calloc(planes.count, sizeof(*held));

	for (size_t i = 0; i < planes.count; i++)
		held[i] = take_inventory(&planes.items[i]);
	return detach_all(&planes, held);
}
