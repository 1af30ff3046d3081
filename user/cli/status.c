#include "base/json.h"
#include "base/units.h"
#include "base/view.h"
#include "cli/commands.h"
#include "cli/source.h"
#include "cli/table.h"
#include "fleet/muster.h"

static json_t *census_json(const struct weir_census *census)
{
	json_t *views = json_array();

	for (enum weir_view view = 0; view <= WEIR_VIEW_TEXT; view++)
		if (census->tracked >> view & 1)
			json_array_append_new(views, json_string(weir_view_name(view)));
	return json_pack(
		"{so ss sI si sI sI sI sI so so sI sI sI}", "name", weir_json_text(census->name), "mode",
		weir_mode_name(census->mode), "width", weir_json_count(weir_shape_width(&census->shape)),
		"depth", census->shape.depth, "packets", weir_json_count(census->frames.packets), "bytes",
		weir_json_count(census->frames.bytes), "dropped",
		weir_json_count(weir_census_dropped(census)), "distinct",
		weir_json_count(weir_distinct_estimate(&census->distinct)), "views", views, "seconds",
		weir_json_seconds(census->duration), "not_ip", weir_json_count(census->not_ip), "malformed",
		weir_json_count(census->malformed), "aggregates", weir_json_count(census->aggregates));
}

/* `nodes` may be NULL. It is taken over. */
static void print_json(const struct weir_snapshot *snapshot, json_t *nodes)
{
	json_t *interfaces = json_array();

	WEIR_EACH(census, snapshot)
		json_array_append_new(interfaces, census_json(census));
	json_t *status = json_pack("{so so*}", "interfaces", interfaces, "nodes", nodes);

	if (snapshot->count)
		json_object_set_new(status, "distinct",
				    json_integer(weir_json_count(weir_snapshot_distinct(snapshot))));
	weir_json_print(status);
}

static void add_field(struct weir_table *table, const char *name, const char *value)
{
	weir_table_addf(table, "  %s", name);
	weir_table_add(table, value);
}

static void print_census(const struct weir_census *census)
{
	struct weir_table table = {"ll"};

	weir_table_add(&table, census->name);
	weir_table_addf(&table, "%s mode, %s in %ju x %u, for %s", weir_mode_name(census->mode),
			weir_format_views(census->tracked).text, (uintmax_t)weir_shape_width(&census->shape),
			census->shape.depth, weir_format_duration(census->duration).text);
	add_field(&table, "packets", weir_format_count(census->frames.packets).text);
	add_field(&table, "bytes", weir_format_metric((double)census->frames.bytes, "B").text);
	if (!(census->tracked >> WEIR_VIEW_TEXT & 1)) {
		add_field(&table, "dropped", weir_format_count(weir_census_dropped(census)).text);
		add_field(&table, "not IP", weir_format_count(census->not_ip).text);
		add_field(&table, "malformed", weir_format_count(census->malformed).text);
	}
	weir_table_add(&table, "  distinct");
	weir_table_addf(&table, "about %s",
			weir_format_count(weir_distinct_estimate(&census->distinct)).text);
	if (census->mode == WEIR_MODE_GENERIC || census->aggregates) {
		weir_table_add(&table, "  aggregates");
		weir_table_addf(&table, "%s, whose packets are estimated from their length and the MTU",
				weir_format_count(census->aggregates).text);
	}
	weir_table_print(&table);
}

static void print_nodes(const struct weir_roster *roster, const struct weir_snapshot *cards)
{
	struct weir_table table = {"lrrrrrl"};

	weir_table_add_headings(&table, "NODE\tAGE\tPACKETS\tBYTES\tDROPPED\tDISTINCT\tVIEWS");
	WEIR_EACH(card, cards) {
		weir_table_add(&table, card->name);
		weir_table_addf(&table, "%.1fs",
				(double)roster->items[card - cards->items].age / WEIR_SECOND);
		weir_table_add(&table, weir_format_count(card->frames.packets).text);
		weir_table_add(&table, weir_format_metric((double)card->frames.bytes, "B").text);
		weir_table_add(&table, weir_format_count(weir_census_dropped(card)).text);
		weir_table_add(&table, weir_format_count(weir_distinct_estimate(&card->distinct)).text);
		weir_table_add(&table, weir_format_views(card->tracked).text);
	}
	weir_table_print(&table);
	printf("about %s distinct in all\n", weir_format_count(weir_snapshot_distinct(cards)).text);
}

static int show_fleet(const struct weir_source *source, bool json, struct weir_snapshot *cards)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&source->fleet.url};
	WEIR_CLEANUP(weir_roster_free) struct weir_roster roster = {0};

	WEIR_TRY(weir_roster_read(&redis, source->interfaces.items, source->interfaces.count, &roster));
	WEIR_TRY(weir_muster_cards(&redis, &roster, cards));
	if (json) {
		json_t *nodes = json_array();

		WEIR_EACH(member, &roster)
			json_array_append_new(nodes, json_pack("{ss so}", "name", member->name, "age",
							       weir_json_seconds(member->age)));
		print_json(cards, nodes);
	} else if (roster.count) {
		print_nodes(&roster, cards);
	} else {
		puts("no node publishes to this fleet");
	}
	return 0;
}

int weir_command_status(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_source_free) struct weir_source source = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	bool json = false;
	struct weir_syntax syntax = {.groups = {{&weir_source_options, &source}, {&weir_json_option, &json}}};

	WEIR_TRY(weir_parse_options(line, &syntax, NULL));
	if (source.fleet.given)
		return show_fleet(&source, json, &snapshot);
	WEIR_TRY(weir_source_read(&source, 0, &snapshot));
	if (json) {
		print_json(&snapshot, NULL);
		return 0;
	}
	WEIR_EACH(census, &snapshot)
		print_census(census);
	if (snapshot.count > 1)
		printf("about %s distinct in all\n",
		       weir_format_count(weir_snapshot_distinct(&snapshot)).text);
	if (!snapshot.count)
		puts("weir is not attached to any interface");
	return 0;
}
