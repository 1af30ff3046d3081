#include "cli/print_rules.h"

#include <string.h>

#include "base/units.h"
#include "cli/table.h"

static void print_json_rows(const struct weir_listing *listing)
{
	WEIR_EACH(row, listing) {
		WEIR_AUTO_FREE char *line = weir_json_line(weir_rule_json(row));

		printf("%s%s", row == listing->items ? "" : ", ", line);
	}
}

void weir_print_rules_json(const struct weir_listing *listing)
{
	fputs("{\"rules\": [", stdout);
	print_json_rows(listing);
	puts("]}");
}

static struct weir_label count_entries(const struct weir_decree *list)
{
	struct weir_label label;

	snprintf(label.text, sizeof(label.text), "%.30s %s", weir_format_count(list->entries).text,
		 list->entries == 1 ? "entry" : "entries");
	return label;
}

void weir_print_only_on(FILE *to, const json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++) {
		const json_t *name = json_array_get(names, i);
		char escaped[WEIR_ESCAPED_SIZE(sizeof(struct weir_label))];

		fprintf(to, "%s%s", i ? ", " : "; only on ",
			weir_escape(json_string_value(name), json_string_length(name), WEIR_FOR_TERMINAL,
				    escaped));
	}
}

static void add_note(struct weir_table *table, const struct weir_listed *row)
{
	const struct weir_decree *decree = &row->decree;
	WEIR_AUTO_FREE char *note = NULL;
	size_t size;
	FILE *parts = weir_must(open_memstream(&note, &size));

	weir_print_only_on(parts, row->only_on);
	if (decree->configured)
		fputs("; configured", parts);
	if (row->conviction.expires)
		fprintf(parts, "; sent %s, %s",
			weir_format_metric((double)row->conviction.evidence.packets, "pps").text,
			weir_format_metric(8 * (double)row->conviction.evidence.bytes, "bps").text);
	if (decree->name)
		fprintf(parts, "; %s", count_entries(decree).text);
	if (decree->comment)
		fprintf(parts, "; %s", decree->comment);
	fclose(parts);
	weir_table_add(table, size ? note + strlen("; ") : "");
}

void weir_print_rules_table(const struct weir_listing *listing)
{
	struct weir_table table = {"lllrrl"};

	weir_table_add_headings(&table, "RULE\tACTION\tORIGIN\tEXPIRES\tDROPPED\tNOTE");
	WEIR_EACH(row, listing) {
		weir_table_add(&table, weir_decree_key(&row->decree).text);
		weir_table_addf(&table, "%s%s%s", weir_action_name(row->decree.action),
				row->decree.action == WEIR_ACTION_LIMIT ? " " : "",
				weir_format_rate(row->decree.rate).text);
		weir_table_add(&table, weir_origin_name(row->decree.origin));
		weir_table_add(&table, row->expires_in == WEIR_NEVER
					       ? "never"
					       : weir_format_duration(row->expires_in).text);
		weir_table_add(&table, weir_format_count(row->decree.dropped).text);
		add_note(&table, row);
	}
	weir_table_print(&table);
}

void weir_print_rule(const struct weir_listed *row)
{
	const struct weir_decree *decree = &row->decree;
	struct weir_decree_key key = weir_decree_key(decree);
	char escaped[WEIR_ESCAPED_SIZE(sizeof(key.text))];

	printf("%s %s%s", weir_action_name(decree->action), decree->name ? "list " : "",
	       weir_escape(key.text, strlen(key.text), WEIR_FOR_TERMINAL, escaped));
	if (decree->name)
		printf(" (%s)", count_entries(decree).text);
	if (decree->action == WEIR_ACTION_LIMIT)
		printf(" to %s", weir_format_rate(decree->rate).text);
	if (row->expires_in != WEIR_NEVER)
		printf(" for %s", weir_format_duration(row->expires_in).text);
	if (decree->comment)
		printf(": %s",
		       weir_escape(decree->comment, strlen(decree->comment), WEIR_FOR_TERMINAL, escaped));
	putchar('\n');
}

static void print_changes(const struct weir_listing *listing, const char *verb)
{
	WEIR_EACH(row, listing) {
		printf("%s: ", verb);
		weir_print_rule(row);
	}
}

void weir_print_addition(const struct weir_addition *addition, bool dry_run, bool json)
{
	if (!json) {
		print_changes(&addition->replaced, dry_run ? "would replace" : "replaced");
		print_changes(&addition->added, dry_run ? "would add" : "added");
		return;
	}
	fputs("{\"rules\": [", stdout);
	print_json_rows(&addition->added);
	fputs("], \"replaced\": [", stdout);
	print_json_rows(&addition->replaced);
	puts("]}");
}

void weir_print_removal(const struct weir_listing *removed, bool dry_run, bool json)
{
	if (json)
		weir_print_rules_json(removed);
	else
		print_changes(removed, dry_run ? "would remove" : "removed");
}
