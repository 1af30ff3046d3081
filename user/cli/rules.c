#include "cli/commands.h"
#include "cli/export.h"
#include "cli/fleet_rules.h"
#include "cli/print_rules.h"
#include "dataplane/dataplane.h"

enum {
	ORIGIN = WEIR_LONG_OPTION,
	EXPORT,
};

struct choice {
	bool by_origin, exports;
	enum weir_origin origin;
};

static error_t parse_choice(int key, char *argument, struct argp_state *state)
{
	struct choice *choice = state->input;

	switch (key) {
	case ORIGIN:
		choice->by_origin = true;
		return weir_parse_origin(argument, &choice->origin);
	case EXPORT:
		choice->exports = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp choice_options = {
	(const struct argp_option[]){
		{"origin", ORIGIN, "ORIGIN", 0, "Only manual, file, auto or fleet rules"},
		{"export", EXPORT, NULL, 0, "Print shell commands that rebuild the manual rules and lists"},
		{0},
	},
	parse_choice,
};

static bool is_chosen(const struct weir_listed *row, void *state)
{
	const struct choice *choice = state;

	return !choice->by_origin || row->decree.origin == choice->origin;
}

int weir_command_rules(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_words_free) struct weir_words names = {0};
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_listing_free) struct weir_listing listing = {0};
	struct choice choice = {0};
	struct weir_fleet_choice fleet = {0};
	bool json = false;
	struct weir_syntax syntax = {.groups = {{&choice_options, &choice},
						{&weir_interface_option, &names},
						{&weir_fleet_options, &fleet},
						{&weir_json_option, &json}}};

	WEIR_TRY(weir_parse_options(line, &syntax, NULL));
	if (choice.exports && json)
		return weir_bad_input("--export prints commands; leave out --json");
	if (fleet.given && (choice.exports || names.count))
		return weir_bad_input("--fleet lists the rules that Redis holds; leave out --export and -i");
	if (!fleet.given)
		WEIR_TRY(weir_planes_open(&planes, names.items, names.count, WEIR_OPEN_ATTACHED));
	if (choice.exports)
		return weir_export_rules(&planes, choice.by_origin ? 1U << choice.origin : UINT32_MAX,
					 names.count || planes.count > 1);
	WEIR_TRY(fleet.given ? weir_fleet_list(&fleet.url, &listing) : weir_listing_read(&listing, &planes));
	weir_listing_keep(&listing, is_chosen, &choice);
	if (json)
		weir_print_rules_json(&listing);
	else if (listing.count)
		weir_print_rules_table(&listing);
	else
		puts("no rules");
	return 0;
}
