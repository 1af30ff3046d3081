/* block and allow. */
#include <string.h>

#include "base/units.h"
#include "cli/commands.h"
#include "cli/fleet_rules.h"
#include "cli/print_rules.h"
#include "cli/rule_options.h"
#include "dataplane/dataplane.h"
#include "policy/amend.h"
#include "policy/guards.h"
#include "policy/list.h"

#define MOST_REMARKS 10

struct terms {
	struct weir_decree decree; /* Until the planes are open, `expires` is a duration. */
	const char *file;
};

enum {
	FOR = WEIR_LONG_OPTION,
	COMMENT,
	LIST_FILE,
	LIMIT,
	FORCE,
};

static error_t parse_terms(int key, char *argument, struct argp_state *state)
{
	struct terms *terms = state->input;

	switch (key) {
	case FOR:
		return weir_parse_duration(argument, &terms->decree.expires);
	case COMMENT:
		terms->decree.comment = *argument ? argument : NULL;
		return 0;
	case LIST_FILE:
		if (terms->file)
			return weir_bad_input("a command loads one list; give a command for each file");
		terms->file = argument;
		return 0;
	case LIMIT:
		terms->decree.action = WEIR_ACTION_LIMIT;
		return weir_parse_rates(argument, &terms->decree.rate);
	case FORCE:
		terms->decree.forced = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

/* The first two are for block alone. */
static const struct argp_option term_options[] = {
	{"limit", LIMIT, "RATE", 0, "Pass this much, such as 10kpps or 100Mbps, and drop the rest"},
	{"force", FORCE, NULL, 0, "Block what is wider than /8, or what this host depends on"},
	{"for", FOR, "DURATION", 0, "Let the rule expire after this long, such as 10m"},
	{"comment", COMMENT, "TEXT", 0, "Say why"},
	{"file", LIST_FILE, "FILE", 0, "Load a list of addresses, in place of the earlier one of its name"},
	{0},
};

static int draft_list(struct weir_book *additions, const struct terms *terms, char *name)
{
	weir_book_add(additions, &terms->decree);

	struct weir_decree *list = additions->items;

	list->origin = WEIR_ORIGIN_FILE;
	list->name = weir_strdup(name);
	WEIR_TRY(weir_list_read(terms->file, list));
	/* --force admits any entry, but no list may drop what the host depends on. */
	list->forced = false;
	return 0;
}

static int draft(struct weir_book *additions, struct terms *terms, const struct weir_rule_request *request,
		 const struct weir_words *prefixes)
{
	if (terms->file && (prefixes->count || request->match.given))
		return weir_bad_input(
			"--file takes no prefix and no MATCH beside it; give those a command of their own");
	if (terms->file)
		return draft_list(additions, terms, request->name);
	if (request->name)
		return weir_bad_input("--name names a list; give --file too, or use --comment");
	if (!prefixes->count && !request->match.given)
		return weir_bad_input("give a prefix, a MATCH such as --sport udp/161, or --file");
	for (size_t i = 0; i < weir_max(prefixes->count, 1); i++) {
		WEIR_TRY(i ? weir_check_not_mask(prefixes->items[i]) : 0);
		WEIR_TRY(weir_rule_request_selector(request, prefixes->count ? prefixes->items[i] : NULL,
						    &terms->decree.selector));
		weir_book_add(additions, &terms->decree);
	}
	return 0;
}

static void remark_on_guards(const struct weir_decree *decree, const struct weir_book *guards)
{
	size_t remarks = 0;

	WEIR_EACH(guard, guards)
		if (decree->name && decree->action != WEIR_ACTION_ALLOW &&
		    weir_decree_covers(decree, &guard->selector.source.address) && remarks++ < MOST_REMARKS)
			weir_note("the list covers %s, %s, which will still pass",
				  weir_format_address(&guard->selector.source.address).text, guard->comment);
}

struct enactment {
	struct weir_book *additions;
	const struct weir_rule_request *request;
	struct weir_addition *outcome;
	uint64_t now;
};

static int edit_add(struct weir_book *book, struct weir_plane *plane, void *state)
{
	const struct enactment *enactment = state;
	const struct weir_decree *list = enactment->additions->items;

	weir_addition_note(enactment->outcome, book, enactment->additions, enactment->now);
	/* Two files may share a name by chance, as all that come on stdin do. */
	WEIR_EACH(other, &enactment->outcome->replaced)
		if (!enactment->request->name &&
		    (other->decree.action == WEIR_ACTION_ALLOW) != (list->action == WEIR_ACTION_ALLOW))
			return weir_bad_input("this would replace the %s list \"%s\"; give --name, with that "
					      "name if you mean it",
					      weir_action_name(other->decree.action), list->name);
	return weir_edit_add(book, plane, enactment->additions);
}

static int enact(const struct weir_rule_request *request, struct weir_book *additions,
		 struct weir_addition *outcome)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book guards = {0};
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(&planes, request->interfaces.items,
							   request->interfaces.count, WEIR_OPEN_ATTACHED);

	WEIR_TRY(lock);
	uint64_t now = weir_plane_now(planes.items);

	WEIR_TRY(weir_guards_find(&guards, now));
	WEIR_EACH(decree, additions) {
		WEIR_TRY(weir_guards_check(&guards, decree));
		decree->expires += decree->expires == WEIR_NEVER ? 0 : now;
	}
	WEIR_TRY(weir_amend(&planes, &(struct weir_amendment){
					     edit_add, &(struct enactment){additions, request, outcome, now},
					     &guards, request->dry_run}));
	/* A reader of stderr that has stalled must not hold up other commands. */
	weir_close(&lock);
	remark_on_guards(additions->items, &guards);
	return 0;
}

static int add_rules(const struct weir_command_line *line, enum weir_action action, const char *notes)
{
	WEIR_CLEANUP(weir_rule_request_free) struct weir_rule_request request = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book additions = {0};
	WEIR_CLEANUP(weir_addition_free) struct weir_addition outcome = {0};
	struct terms terms = {
		{.action = action, .expires = WEIR_NEVER, .forced = action == WEIR_ACTION_ALLOW}};
	struct argp options = {term_options + (action == WEIR_ACTION_ALLOW ? 2 : 0), parse_terms};
	struct weir_words prefixes;
	struct weir_syntax syntax = {
		"[PREFIX...]", notes, {{&options, &terms}, {&weir_rule_request_options, &request}}};

	WEIR_TRY(weir_parse_options(line, &syntax, &prefixes));
	if (request.fleet.given && action != WEIR_ACTION_ALLOW && terms.decree.forced)
		return weir_bad_input(
			"no node takes a forced rule from its fleet; leave out --force, or --fleet");
	WEIR_TRY(draft(&additions, &terms, &request, &prefixes));
	WEIR_TRY((request.fleet.given ? weir_fleet_add : enact)(&request, &additions, &outcome));
	weir_print_addition(&outcome, request.dry_run, request.json);
	return 0;
}

int weir_command_block(const struct weir_command_line *line)
{
	return add_rules(line, WEIR_ACTION_BLOCK,
			 "A PREFIX is a source, and gets a rule of its own. Every MATCH that is given must "
			 "hold. Without "
			 "--force, no rule drops this host's addresses, its gateways, its resolvers or its "
			 "users' logins.");
}

int weir_command_allow(const struct weir_command_line *line)
{
	return add_rules(
		line, WEIR_ACTION_ALLOW,
		"A PREFIX is a source, and gets a rule of its own. Every MATCH that is given must hold. An "
		"allow "
		"wins over every block and limit, and what it passes counts towards no automatic limit.");
}
