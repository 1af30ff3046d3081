#include "cli/commands.h"
#include "cli/print_rules.h"
#include "dataplane/dataplane.h"

struct choice {
	bool by_origin;
	enum weir_origin origin;
};

static error_t parse_choice(int key, char *argument, struct argp_state *state)
{
	struct choice *choice = state->input;

	if (key != WEIR_LONG_OPTION)
		return ARGP_ERR_UNKNOWN;
	choice->by_origin = true;
	return weir_parse_origin(argument, &choice->origin);
}

static const struct argp choice_options = {
	(const struct argp_option[]){
		{"origin", WEIR_LONG_OPTION, "ORIGIN", 0, "Only manual, file, auto or fleet rules"}, {0}},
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
	bool json = false;
	struct weir_syntax syntax = {.groups = {{&choice_options, &choice},
						{&weir_interface_option, &names},
						{&weir_json_option, &json}}};

	WEIR_TRY(weir_parse_options(line, &syntax, NULL));
	WEIR_TRY(weir_planes_open(&planes, names.items, names.count, WEIR_OPEN_ATTACHED));
	WEIR_TRY(weir_listing_read(&listing, &planes));
	weir_listing_keep(&listing, is_chosen, &choice);
	if (json)
		weir_print_rules_json(&listing);
	else if (listing.count)
		weir_print_rules_table(&listing);
	else
		puts("no rules");
	return 0;
}
