#include "cli/diagnosis_print.h"

#include <math.h>
#include <string.h>

#include "base/units.h"
#include "cli/print.h"

#define COLUMNS 79
#define HEADING_COLUMNS 12
#define HARMLESS_RATE 100

static const struct {
	const char *heading, *field, *otherwise;
} facets[WEIR_FACETS] = {
	{"Victims", "victims", "none stands out"},
	{"Sources", "sources", "none sends 1%"},
	{"Protocols", "protocols"},
	{"From ports", "sports", "none stands out"},
	{"To ports", "dports", "none stands out"},
	{"TCP flags", "tcp_flags"},
	{"Bytes each", "sizes"},
};

/* An interface's name may hold what a shell reads. */
static void put_quoted(FILE *out, const char *word)
{
	bool plain = !word[strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-")];

	fputs(plain ? "" : "'", out);
	for (; *word; word++)
		if (*word == '\'')
			fputs("'\\''", out);
		else
			fputc(*word, out);
	fputs(plain ? "" : "'", out);
}

static char *command_of(const struct weir_remedy *finding, const struct weir_words *interfaces)
{
	char *command;
	size_t size;
	FILE *out = weir_must(open_memstream(&command, &size));

	fprintf(out, "weir block %s", weir_selector_format(&finding->selector).text);
	if (finding->limit.packets)
		fprintf(out, " --limit %s", weir_format_rate(finding->limit).text);
	fputs(" --for 1h", out);
	WEIR_EACH(name, interfaces) {
		fputs(" -i ", out);
		put_quoted(out, *name);
	}
	fclose(out);
	return command;
}

static json_t *share_json(double share)
{
	return json_real(round(share * 1e4) / 1e4);
}

static json_t *finding_json(const struct weir_remedy *finding, const struct weir_words *interfaces)
{
	WEIR_AUTO_FREE char *command = command_of(finding, interfaces);
	struct weir_selector_text words = weir_selector_format(&finding->selector);
	json_t *match = json_array();

	for (char *rest = words.text, *word; (word = strsep(&rest, " "));)
		json_array_append_new(match, json_string(word));
	return json_pack("{so so ss so so ss? so}", "share", share_json(finding->share), "match", match,
			 "kind", weir_remedy_name(finding).text, "byte_share",
			 share_json(finding->byte_share), "collateral", share_json(finding->collateral),
			 "limit", finding->limit.packets ? weir_format_rate(finding->limit).text : NULL,
			 "command", weir_json_text(command));
}

void weir_print_diagnosis_json(const struct weir_diagnosis *diagnosis, const struct weir_words *interfaces)
{
	json_t *findings = json_array();
	json_t *object = json_pack(
		"{so sI sI sI sI so so sb}", "seconds", weir_json_seconds(diagnosis->duration), "packets",
		weir_json_count(diagnosis->total.packets), "bytes", weir_json_count(diagnosis->total.bytes),
		"sampled", weir_json_count(diagnosis->sampled), "distinct",
		weir_json_count(diagnosis->distinct), "outbound_share", share_json(diagnosis->outbound_share),
		"flood_share", share_json(diagnosis->flood_share), "spoofed", diagnosis->spoofed);

	for (int facet = 0; facet < WEIR_FACETS; facet++) {
		json_t *items = json_array();

		for (size_t i = 0; i < diagnosis->facets[facet].count; i++)
			json_array_append_new(items,
					      json_pack("{ss so}", "key",
							diagnosis->facets[facet].items[i].value.text, "share",
							share_json(diagnosis->facets[facet].items[i].share)));
		json_object_set_new(object, facets[facet].field, items);
	}
	for (size_t i = 0; i < diagnosis->findings.count; i++)
		json_array_append_new(findings, finding_json(&diagnosis->findings.items[i], interfaces));
	json_object_set_new(object, "findings", findings);
	weir_json_print(object);
}

static void print_facet(const struct weir_diagnosis *diagnosis, enum weir_facet facet)
{
	const struct weir_breakdown *breakdown = &diagnosis->facets[facet];

	if (!breakdown->count && !facets[facet].otherwise)
		return;
	int column = printf("%-*s", HEADING_COLUMNS, facets[facet].heading);

	if (facet == WEIR_FACET_SOURCES)
		column += printf("%s%s: ", diagnosis->sampled < diagnosis->total.packets ? "about " : "",
				 weir_format_count(diagnosis->distinct).text);
	for (size_t i = 0; i < breakdown->count; i++)
		if (column + strlen(breakdown->items[i].value.text) + strlen(", 100%") <= COLUMNS)
			column += printf("%s%s %.0f%%", i ? ", " : "", breakdown->items[i].value.text,
					 100 * breakdown->items[i].share);
	puts(breakdown->count ? "" : facets[facet].otherwise);
}

/* Names each kind once, as far as the line has room. */
static void print_verdict(const struct weir_diagnosis *diagnosis)
{
	char kinds[COLUMNS] = "";

	for (size_t i = 0; i < diagnosis->findings.count; i++) {
		struct weir_label name = weir_remedy_name(&diagnosis->findings.items[i]);
		size_t used = strlen(kinds);

		if (!strstr(kinds, name.text) && used + strlen(name.text) + 2 <= COLUMNS - HEADING_COLUMNS)
			snprintf(kinds + used, sizeof(kinds) - used, "%s%.40s", used ? ", " : "", name.text);
	}
	printf("%-*s%s\n%*s%.0f%% of packets, %.0f%% of bytes%s%s\n", HEADING_COLUMNS, "FLOOD", kinds,
	       HEADING_COLUMNS, "", 100 * diagnosis->flood_share, 100 * diagnosis->flood_byte_share,
	       diagnosis->spoofed ? ", forged sources" : "",
	       diagnosis->flood_rate < HARMLESS_RATE ? ", at a low rate" : "");
}

/* Breaks before an option, with the backslash that keeps it one command. */
static void print_command(const char *command)
{
	while (strlen(command) > COLUMNS - 4) {
		const char *cut = NULL;

		for (const char *at = command; (at = strstr(at + 1, " -")) && at - command <= COLUMNS - 6;)
			if (!cut || strncmp(cut, " --limit", 8) != 0)
				cut = at;
		if (!cut)
			break;
		printf("%.*s \\\n   ", (int)(cut - command), command);
		command = cut;
	}
	puts(command);
}

static void print_findings(const struct weir_remedies *findings, const struct weir_words *interfaces)
{
	/* Many findings fit on the screen only without the lines between them. */
	bool roomy = findings->count <= 3;

	for (const struct weir_remedy *finding = findings->items; finding < findings->items + findings->count;
	     finding++) {
		WEIR_AUTO_FREE char *command = command_of(finding, interfaces);
		WEIR_AUTO_FREE char *escaped = weir_calloc(WEIR_ESCAPED_SIZE(strlen(command)), 1);

		if (roomy)
			printf("\n# %s, %.0f%% of packets. %s\n", weir_remedy_name(finding).text,
			       100 * finding->share,
			       finding->limit.packets ? "Clients share the limit with it:"
						      : "No real client was seen to match:");
		else if (finding == findings->items)
			puts("\n# The largest first. Real clients must share each limit with the flood.");
		print_command(weir_escape(command, strlen(command), WEIR_FOR_TERMINAL, escaped));
	}
}

void weir_print_diagnosis(const struct weir_diagnosis *diagnosis, const struct weir_words *interfaces)
{
	if (!diagnosis->sampled) {
		puts("No IP packet was seen.");
		return;
	}
	printf("%-*s%s, %s: %s packets in %s\n", HEADING_COLUMNS, "Traffic",
	       weir_format_speed((double)diagnosis->total.packets, diagnosis->duration, "pps").text,
	       weir_format_speed(8 * (double)diagnosis->total.bytes, diagnosis->duration, "bps").text,
	       weir_format_count(diagnosis->total.packets).text,
	       weir_format_duration(diagnosis->duration).text);
	if (diagnosis->outbound_share >= 0.01)
		printf("%*s%.0f%% of them look outbound, and are left out below\n", HEADING_COLUMNS, "",
		       100 * diagnosis->outbound_share);
	for (enum weir_facet facet = 0; facet < WEIR_FACETS; facet++)
		print_facet(diagnosis, facet);
	putchar('\n');
	if (diagnosis->findings.count) {
		print_verdict(diagnosis);
		print_findings(&diagnosis->findings, interfaces);
	} else if (diagnosis->flood_share > 0) {
		puts("This looks like a flood, but no narrow rule covers much of it. See `weir top`.");
	} else {
		puts("No flood found. If the host suffers all the same, see `weir top`.");
	}
}
