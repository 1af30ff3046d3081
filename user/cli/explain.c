#include "policy/explain.h"

#include "base/units.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "cli/print_rules.h"
#include "dataplane/dataplane.h"
#include "engine/reading.h"
#include "policy/docket.h"

struct account {
	struct weir_key address;
	enum weir_action action;
	struct weir_listing deciding; /* One row, or none. */
	struct weir_listing others;   /* What else may touch the address's packets. */
	struct weir_listing observed;
	json_t *only_on;	   /* The names of the interfaces with that verdict, unless all have it. */
	struct weir_report counts; /* Without keys where the src view is not tracked. */
};

static void account_free(struct account *account)
{
	weir_listing_free(&account->deciding);
	weir_listing_free(&account->others);
	weir_listing_free(&account->observed);
	json_decref(account->only_on);
	weir_report_free(&account->counts);
}

static int severity_on(struct weir_plane *plane, const struct weir_key *address)
{
	static const int severity[WEIR_ACTION_ALLOW + 1] = {[WEIR_ACTION_LIMIT] = 1, [WEIR_ACTION_BLOCK] = 2};

	return severity[weir_explain(plane, WEIR_VIEW_SRC, address).action];
}

/* Of several interfaces, the one that is hardest on the address gives the verdict. */
static struct weir_plane *find_strictest(struct account *account, struct weir_planes *planes)
{
	struct weir_plane *worst = planes->items;
	json_t *names = json_array();

	WEIR_EACH(plane, planes)
		if (severity_on(plane, &account->address) > severity_on(worst, &account->address))
			worst = plane;
	WEIR_EACH(plane, planes)
		if (severity_on(plane, &account->address) == severity_on(worst, &account->address))
			json_array_append_new(names, weir_json_text(plane->name));
	account->only_on = weir_unless_everywhere(names, planes);
	return worst;
}

static int find_rules(struct account *account, struct weir_plane *plane)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {0};
	struct weir_explanation found = weir_explain(plane, WEIR_VIEW_SRC, &account->address);
	uint64_t now = weir_plane_now(plane);

	WEIR_TRY(weir_book_load(&book, plane));
	account->action = found.action;
	WEIR_EACH(decree, &book) {
		if (found.link && !found.conviction && decree == &book.items[found.link->rule])
			weir_listing_add_decree(&account->deciding, decree, now);
		else if (decree->expires > now && decree->action != WEIR_ACTION_GUARD &&
			 weir_decree_covers(decree, &account->address))
			weir_listing_add_decree(&account->others, decree, now);
	}
	if (found.conviction)
		weir_listing_add_conviction(&account->deciding, plane, found.conviction);
	if (found.observed)
		weir_listing_add_conviction(&account->observed, plane, found.observed);
	for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));)
		if (live->enforced && !(WEIR_SOURCE_VIEWS >> live->view & 1))
			weir_listing_add_conviction(&account->others, plane, live);
	return 0;
}

static int find_counts(struct account *account, struct weir_planes *planes)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	WEIR_EACH(plane, planes)
		if (plane->settings.features >> WEIR_VIEW_SRC & 1)
			WEIR_TRY(weir_plane_read(plane, 1U << WEIR_VIEW_SRC, &snapshot));
	if (!snapshot.count)
		return 0;
	WEIR_TRY(weir_report_init(&account->counts, &snapshot, WEIR_VIEW_SRC));
	account->counts.items = weir_calloc(1, sizeof(*account->counts.items));
	account->counts.items[account->counts.count++].key = account->address;
	return weir_report_estimate(&account->counts, &snapshot);
}

static json_t *first_json(const struct weir_listing *listing)
{
	return listing->count ? weir_rule_json(listing->items) : json_null();
}

static void print_json(const struct account *account)
{
	json_t *others = json_array();

	WEIR_EACH(row, &account->others)
		json_array_append_new(others, weir_rule_json(row));

	json_t *object =
		json_pack("{ss ss so so so}", "verdict", weir_verdict_name(account->action), "address",
			  weir_format_address(&account->address).text, "rule", first_json(&account->deciding),
			  "other_rules", others, "observed", first_json(&account->observed));

	if (account->only_on)
		json_object_set(object, "only_on", account->only_on);
	WEIR_EACH(estimate, &account->counts)
		json_object_update_new(
			object, json_pack("{sI sI sI}", "packets", weir_json_count(estimate->at_most.packets),
					  "packets_at_least", weir_json_count(estimate->at_least.packets),
					  "bytes", weir_json_count(estimate->at_most.bytes)));
	weir_json_print(object);
}

static void print_rows(const char *label, const struct weir_listing *listing)
{
	WEIR_EACH(row, listing) {
		const struct weir_conviction *conviction = &row->conviction;

		printf("  %-10s", label);
		weir_print_rule(row);
		if (row->decree.action == WEIR_ACTION_GUARD)
			continue;
		printf("%12s%s, %s packets dropped\n", "", weir_origin_name(row->decree.origin),
		       weir_format_count(row->decree.dropped).text);
		if (conviction->expires)
			printf("%12ssent at least %s and %s, over a limit of %s\n", "",
			       weir_format_metric((double)conviction->evidence.packets, "pps").text,
			       weir_format_metric(8 * (double)conviction->evidence.bytes, "bps").text,
			       weir_format_rate(conviction->rate).text);
		if (conviction->learned)
			printf("%12sthe learned normal is %s and %s\n", "",
			       weir_format_metric((double)conviction->normal.packets, "pps").text,
			       weir_format_metric((double)conviction->normal.bits, "bps").text);
	}
}

static void print_text(const struct account *account)
{
	printf("%s: %s", weir_format_address(&account->address).text, weir_verdict_name(account->action));
	weir_print_only_on(stdout, account->only_on);
	puts(account->deciding.count ? "" : ", since no rule names it");
	print_rows("rule", &account->deciding);
	print_rows("observed", &account->observed);
	print_rows("also", &account->others);
	WEIR_EACH(estimate, &account->counts)
		printf("  %-10s%s packets (%s) in %s\n", "counted",
		       weir_format_count(estimate->likely.packets).text,
		       weir_format_certainty(estimate, false).text,
		       weir_format_duration(account->counts.duration).text);
}

int weir_command_explain(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_words_free) struct weir_words names = {0};
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(account_free) struct account account = {0};
	struct weir_prefix source = {0};
	struct weir_words operands;
	bool json = false;
	struct weir_syntax syntax = {
		"ADDRESS",
		"The verdict is for the source alone. Rules that also look at ports, flags or the "
		"destination are "
		"listed under \"also\", with those that the deciding rule overrides.",
		{{&weir_interface_option, &names}, {&weir_json_option, &json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &operands));
	if (operands.count == 1)
		WEIR_TRY(weir_parse_rule_prefix(operands.items[0], &source));
	if (source.length != weir_family_bits(source.address.family))
		return weir_bad_input("explain takes one address, such as 192.0.2.7");
	account.address = source.address;
	WEIR_TRY(weir_planes_open(&planes, names.items, names.count, WEIR_OPEN_ATTACHED));
	WEIR_TRY(find_rules(&account, find_strictest(&account, &planes)));
	WEIR_TRY(find_counts(&account, &planes));
	(json ? print_json : print_text)(&account);
	return 0;
}
