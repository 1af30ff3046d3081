#include "cli/commands.h"
#include "cli/fleet_rules.h"
#include "cli/print_rules.h"
#include "cli/rule_options.h"
#include "dataplane/dataplane.h"
#include "policy/amend.h"
#include "policy/docket.h"
#include "policy/guards.h"
#include "policy/removal.h"

static error_t parse_auto(int key, char *argument, struct argp_state *state)
{
	if (key != WEIR_LONG_OPTION)
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

static const struct argp auto_option = {
	(const struct argp_option[]){{"auto", WEIR_LONG_OPTION, NULL, 0, "Remove every automatic rule"}, {0}},
	parse_auto,
};

static int edit_remove(struct weir_book *book, struct weir_plane *plane, void *removal)
{
	weir_book_remove(book, weir_removal_takes_decree, removal);
	return 0;
}

static bool goes(const struct weir_listed *row, void *removal)
{
	return row->conviction.expires ? weir_removal_takes_conviction(removal, &row->conviction)
				       : weir_removal_takes_decree(&row->decree, removal);
}

static int repeal(struct weir_removal *removal, const struct weir_rule_request *request,
		  struct weir_listing *removed)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book guards = {0};
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(&planes, request->interfaces.items,
							   request->interfaces.count, WEIR_OPEN_ATTACHED);

	WEIR_TRY(lock);
	WEIR_TRY(weir_listing_read(removed, &planes));
	weir_listing_keep(removed, goes, removal);
	WEIR_TRY(weir_removal_check(removal));
	if (request->dry_run)
		return 0;
	/* A listing has the automatic rules last, and those need no new program. */
	if (removed->count && !removed->items->conviction.expires) {
		WEIR_TRY(weir_guards_find(&guards, weir_plane_now(planes.items)));
		WEIR_TRY(weir_amend(&planes, &(struct weir_amendment){edit_remove, removal, &guards}));
	}
	WEIR_EACH(plane, &planes)
		for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));)
			if (weir_removal_takes_conviction(removal, live))
				weir_conviction_withdraw(live);
	return 0;
}

int weir_command_remove(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_rule_request_free) struct weir_rule_request request = {0};
	WEIR_CLEANUP(weir_removal_free) struct weir_removal removal = {0};
	WEIR_CLEANUP(weir_listing_free) struct weir_listing removed = {0};
	struct weir_words prefixes;
	struct weir_syntax syntax = {
		"[PREFIX...]",
		"This removes the blocks, limits and allows of exactly these prefixes and this MATCH, "
		"automatic ones "
		"included. A source that goes over its limit again is convicted again: allow it to prevent "
		"that.",
		{{&auto_option, &removal.automatic}, {&weir_rule_request_options, &request}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &prefixes));
	for (size_t i = 0; i < weir_max(prefixes.count, request.match.given != 0); i++)
		WEIR_TRY(weir_rule_request_selector(&request, prefixes.count ? prefixes.items[i] : NULL,
						    WEIR_PUSH(&removal.selectors)));
	removal.name = request.name;
	if (!removal.selectors.count && !removal.name && !removal.automatic)
		return weir_bad_input(
			"give a prefix, a MATCH, --name or --auto; `weir rules` lists the rules");
	weir_removal_prepare(&removal);
	WEIR_TRY(request.fleet.given ? weir_fleet_remove(&request, &removal, &removed)
				     : repeal(&removal, &request, &removed));
	weir_print_removal(&removed, request.dry_run, request.json);
	return 0;
}
