#include "cli/print.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "base/view.h"
#include "cli/table.h"

static void print_key_json(const struct weir_report *report, const struct weir_estimate *estimate)
{
	if (!estimate->text) {
		putchar('"');
		fputs(weir_format_key(&estimate->key, report->view, report->net_lengths).text, stdout);
		putchar('"');
		return;
	}
	char escaped[WEIR_ESCAPED_SIZE(WEIR_LONGEST_TEXT)];
	WEIR_AUTO_FREE char *quoted = weir_json_line(json_string(
		weir_escape(estimate->text->bytes, estimate->text->length, WEIR_FOR_JSON, escaped)));

	fputs(quoted, stdout);
}

static void print_counts_json(const struct weir_estimate *estimate)
{
	char text[256], *out = text;

	out = weir_write_decimal(stpcpy(out, ", \"packets\": "), estimate->at_most.packets);
	out = weir_write_decimal(stpcpy(out, ", \"packets_at_least\": "), estimate->at_least.packets);
	out = weir_write_decimal(stpcpy(out, ", \"packets_likely\": "), estimate->likely.packets);
	out = weir_write_decimal(stpcpy(out, ", \"bytes\": "), estimate->at_most.bytes);
	out = weir_write_decimal(stpcpy(out, ", \"bytes_at_least\": "), estimate->at_least.bytes);
	out = weir_write_decimal(stpcpy(out, ", \"bytes_likely\": "), estimate->likely.bytes);
	*out++ = '}';
	fwrite(text, 1, out - text, stdout);
}

void weir_print_report_json(const struct weir_report *report, json_t *more)
{
	json_t *head = json_pack("{ss so sI sI sI}", "view", weir_view_name(report->view), "seconds",
				 weir_json_seconds(report->duration), "packets",
				 weir_json_count(report->total.packets), "bytes",
				 weir_json_count(report->total.bytes), "error_packets",
				 weir_json_count(report->error_packets));

	if (report->view == WEIR_VIEW_TEXT)
		json_object_set_new(head, "distinct", json_integer(weir_json_count(report->distinct)));
	if (more)
		json_object_update_new(head, more);
	WEIR_AUTO_FREE char *line = weir_json_line(head);

	/* The keys go out one by one: a tree of a million of them would take most of a gigabyte. */
	printf("%.*s, \"keys\": [", (int)strlen(line) - 1, line);
	WEIR_EACH(estimate, report) {
		fputs(estimate == report->items ? "{\"key\": " : ", {\"key\": ", stdout);
		print_key_json(report, estimate);
		print_counts_json(estimate);
	}
	puts("]}");
}

static double percent_of_doubt(const struct weir_estimate *estimate, bool by_bytes)
{
	uint64_t least = weir_counts_measure(estimate->at_least, by_bytes);
	uint64_t likely = weir_counts_measure(estimate->likely, by_bytes);
	uint64_t most = weir_counts_measure(estimate->at_most, by_bytes);

	return 100 * (double)weir_max(likely - least, most - likely) / (double)weir_max(likely, 1);
}

bool weir_estimate_is_vague(const struct weir_estimate *estimate, bool by_bytes)
{
	return percent_of_doubt(estimate, by_bytes) >= 10;
}

struct weir_label weir_format_certainty(const struct weir_estimate *estimate, bool by_bytes)
{
	uint64_t least = weir_counts_measure(estimate->at_least, by_bytes);
	uint64_t most = weir_counts_measure(estimate->at_most, by_bytes);
	double percent = percent_of_doubt(estimate, by_bytes);
	struct weir_label label = {"exact"};

	if (weir_estimate_is_vague(estimate, by_bytes))
		snprintf(label.text, sizeof(label.text), "%.26s to %.26s", weir_format_count(least).text,
			 weir_format_count(most).text);
	else if (least != most)
		snprintf(label.text, sizeof(label.text), "±%.1f%%", ceil(percent * 10) / 10);
	return label;
}

struct weir_label weir_format_speed(double amount, uint64_t duration, const char *unit)
{
	return duration ? weir_format_metric(amount * WEIR_SECOND / (double)duration, unit)
			: (struct weir_label){"-"};
}

static void add_share(struct weir_table *table, const struct weir_report *report,
		      const struct weir_estimate *estimate, bool by_bytes)
{
	weir_table_addf(table, "%.1f%%",
			100 * (double)weir_counts_measure(estimate->likely, by_bytes) /
				(double)weir_max(weir_counts_measure(report->total, by_bytes), 1));
	weir_table_add(table, weir_format_certainty(estimate, by_bytes).text);
}

static void add_row(struct weir_table *table, const struct weir_report *report,
		    const struct weir_estimate *estimate, bool by_bytes)
{
	weir_table_add(table, weir_format_key(&estimate->key, report->view, report->net_lengths).text);
	weir_table_add(table, weir_format_count(estimate->likely.packets).text);
	weir_table_add(table,
		       weir_format_speed((double)estimate->likely.packets, report->duration, "pps").text);
	weir_table_add(table, weir_format_metric((double)estimate->likely.bytes, "B").text);
	weir_table_add(table,
		       weir_format_speed(8 * (double)estimate->likely.bytes, report->duration, "bps").text);
	add_share(table, report, estimate, by_bytes);
}

/* The key comes last, since it may be of any length. */
static void print_text_table(const struct weir_report *report, bool by_bytes)
{
	struct weir_table table = {"rrll"};
	char escaped[WEIR_ESCAPED_SIZE(WEIR_LONGEST_TEXT)];

	printf("%s counted, about %s distinct\n", weir_format_count(report->total.packets).text,
	       weir_format_count(report->distinct).text);
	if (!report->count)
		return;
	putchar('\n');
	weir_table_add(&table, by_bytes ? "BYTES" : "COUNT");
	weir_table_add_headings(&table, "SHARE\tCERTAINTY\tKEY");
	WEIR_EACH(estimate, report) {
		weir_table_add(&table,
			       weir_format_count(weir_counts_measure(estimate->likely, by_bytes)).text);
		add_share(&table, report, estimate, by_bytes);
		weir_table_add(&table, weir_escape(estimate->text->bytes, estimate->text->length,
						   WEIR_FOR_TERMINAL, escaped));
	}
	weir_table_print(&table);
}

void weir_print_report_table(const struct weir_report *report, bool by_bytes)
{
	struct weir_table table = {"lrrrrrl"};

	if (report->view == WEIR_VIEW_TEXT) {
		print_text_table(report, by_bytes);
		return;
	}
	printf("%s packets and %s in %s: %s, %s\n", weir_format_count(report->total.packets).text,
	       weir_format_metric((double)report->total.bytes, "B").text,
	       weir_format_duration(report->duration).text,
	       weir_format_speed((double)report->total.packets, report->duration, "pps").text,
	       weir_format_speed(8 * (double)report->total.bytes, report->duration, "bps").text);
	if (!report->count)
		return;
	putchar('\n');
	weir_table_add(&table, weir_view_heading(report->view));
	weir_table_add_headings(&table, "PACKETS\tRATE\tBYTES\tBIT RATE\tSHARE\tCERTAINTY");
	WEIR_EACH(estimate, report)
		add_row(&table, report, estimate, by_bytes);
	weir_table_print(&table);
}
