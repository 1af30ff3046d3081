#include "cli/findings.h"

#include <stdarg.h>
#include <string.h>

#include "base/json.h"
#include "cli/table.h"

static const char *const level_names[] = {
	[WEIR_OK] = "ok", [WEIR_WARNING] = "warning", [WEIR_ERROR] = "error"};

void weir_find(struct weir_findings *findings, enum weir_level level, const char *topic, const char *format,
	       ...)
{
	struct weir_finding finding = {findings->interface, topic, level};
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&finding.message, format, arguments) < 0)
		finding.message = NULL;
	va_end(arguments);

	char *end = strstr(weir_must(finding.message), "; ");

	if (end) {
		*end = '\0';
		finding.remedy = end + 2;
	}
	*WEIR_PUSH(findings) = finding;
}

void weir_findings_print(const struct weir_findings *findings)
{
	struct weir_table table = {"llll"};

	WEIR_EACH(finding, findings) {
		bool heads = finding == findings->items || finding->interface != finding[-1].interface;

		weir_table_add(&table, !heads ? "" : finding->interface ? finding->interface : "host");
		weir_table_add(&table, level_names[finding->level]);
		weir_table_add(&table, finding->topic);
		weir_table_add(&table, finding->message);
		if (!finding->remedy)
			continue;
		weir_table_add(&table, "");
		weir_table_add(&table, "");
		weir_table_add(&table, "");
		weir_table_addf(&table, "-> %s", finding->remedy);
	}
	weir_table_print(&table);
}

void weir_findings_print_json(const struct weir_findings *findings, bool ok)
{
	json_t *list = json_array();

	WEIR_EACH(finding, findings)
		json_array_append_new(list, json_pack("{so ss ss so so}", "interface",
						      weir_json_text(finding->interface), "topic",
						      finding->topic, "level", level_names[finding->level],
						      "message", weir_json_text(finding->message), "remedy",
						      weir_json_text(finding->remedy)));
	weir_json_print(json_pack("{sb so}", "ok", ok, "findings", list));
}

void weir_findings_free(struct weir_findings *findings)
{
	WEIR_EACH(finding, findings)
		free(finding->message);
	free(findings->items);
	*findings = (struct weir_findings){0};
}
