#include "daemon/config_rules.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "daemon/settings.h"
#include "policy/amend.h"
#include "policy/guards.h"
#include "policy/list.h"
#include "policy/listing.h"

static int add_sources(struct weir_rule_section *section, const char *value)
{
	WEIR_CLEANUP(weir_names_free) struct weir_names words = weir_names_split(value);

	/* A MATCH beside it would apply to every source. */
	if (!words.count)
		return weir_bad_input("source names no prefix; give one, or take the line out");
	WEIR_EACH(word, &words) {
		WEIR_TRY(word > words.items ? weir_check_not_mask(*word) : 0);
		WEIR_TRY(weir_parse_rule_prefix(*word, WEIR_PUSH(&section->sources)));
	}
	return section->sources.count > WEIR_MOST_RULES
		       ? weir_bad_input("too many sources; load them as a list with file =")
		       : 0;
}

static int set_text(char **place, const char *value)
{
	*place = weir_strdup(value);
	return strlen(value) > WEIR_LONGEST_COMMENT
		       ? weir_bad_input("a comment or a name may have %d bytes; shorten it",
					WEIR_LONGEST_COMMENT)
		       : 0;
}

int weir_rule_section_set(struct weir_rule_section *section, const char *key, const char *value)
{
	struct weir_decree *terms = &section->terms;
	bool blocks = terms->action != WEIR_ACTION_ALLOW;

	for (enum weir_field field = WEIR_FIELD_DESTINATION; field < WEIR_FIELDS; field++)
		if (strcmp(key, weir_field_option(field) + strlen("--")) == 0)
			return weir_selector_parse(&terms->selector, field, value);
	if (strcmp(key, "source") == 0)
		return add_sources(section, value);
	if (strcmp(key, "comment") == 0)
		return set_text(&terms->comment, value);
	if (strcmp(key, "name") == 0)
		return set_text(&terms->name, value);
	if (strcmp(key, "file") == 0) {
		section->file = weir_strdup(value);
		return 0;
	}
	if (blocks && strcmp(key, "force") == 0)
		return weir_parse_switch(value, &terms->forced);
	if (blocks && strcmp(key, "limit") == 0) {
		terms->action = WEIR_ACTION_LIMIT;
		return weir_parse_rates(value, &terms->rate);
	}
	return weir_bad_input(
		"[%s] has no key \"%s\"; %s", blocks ? "block" : "allow", key,
		weir_setting_find(key)
			? "that one belongs under [run]"
			: "choose from source, dst, sport, dport, tcp-flags, file, name and comment");
}

static struct weir_decree *add(struct weir_book *rules, const struct weir_rule_section *section)
{
	weir_book_add(rules, &section->terms);
	rules->items[rules->count - 1].slot = section->line;
	return &rules->items[rules->count - 1];
}

static int finish_list(struct weir_rule_section *section, bool unread, struct weir_book *rules)
{
	if (section->sources.count || section->terms.selector.given)
		return weir_bad_input(
			"a list takes no source and no MATCH beside it; give those a section of "
			"their own");
	struct weir_decree *list = add(rules, section);

	list->origin = WEIR_ORIGIN_FILE;
	if (!list->name)
		WEIR_TRY(set_text(&list->name, basename(section->file)));
	WEIR_TRY(unread ? 0 : weir_list_read(section->file, list));
	/* `force` admits any entry, but no list may drop what the host depends on. */
	list->forced = false;
	return weir_book_check_limits(rules);
}

int weir_rule_section_finish(struct weir_rule_section *section, bool skip_lists, struct weir_book *rules)
{
	if (section->file)
		return finish_list(section, skip_lists, rules);
	if (section->terms.name)
		return weir_bad_input("name names a list; give a file too, or use comment");
	if (!section->sources.count && !section->terms.selector.given)
		return weir_bad_input("this section names no packets; give it a source, a file or a key like "
				      "sport, or take it out");
	for (size_t i = 0; i < weir_max(section->sources.count, 1); i++) {
		struct weir_decree *rule = add(rules, section);

		if (section->sources.count) {
			rule->selector.given |= 1U << WEIR_FIELD_SOURCE;
			rule->selector.source = section->sources.items[i];
		}
		WEIR_TRY(weir_selector_check(&rule->selector));
		/* By width alone: a file must not turn bad when someone logs in, and guards still pass. */
		if (weir_guards_check(&(struct weir_book){0}, rule))
			return weir_bad_input("%s is very wide; add force = yes if you mean that",
					      weir_selector_format(&rule->selector).text);
	}
	return rules->count > WEIR_MOST_RULES
		       ? weir_bad_input("too many rules; load addresses as a list with file =")
		       : 0;
}

void weir_rule_section_free(struct weir_rule_section *section)
{
	weir_decree_free(&section->terms);
	free(section->sources.items);
	free(section->file);
	*section = (struct weir_rule_section){0};
}

static int compare_decrees(const void *a, const void *b)
{
	return weir_decree_compare(a, b);
}

/* A rule that stays is replaced and not removed, so that it keeps its drops and its meter. */
static bool is_no_longer_configured(const struct weir_decree *decree, void *state)
{
	const struct weir_book *rules = state;

	return decree->configured && !(rules->count && bsearch(decree, rules->items, rules->count,
							       sizeof(*decree), compare_decrees));
}

int weir_edit_configured(struct weir_book *book, struct weir_plane *plane, void *rules)
{
	weir_book_remove(book, is_no_longer_configured, rules);
	return weir_edit_add(book, plane, rules);
}

static int compare_identity_then_line(const void *first, const void *second)
{
	const struct weir_decree *a = first, *b = second;
	int order = weir_decree_compare(a, b);

	return order ? order : (a->slot > b->slot) - (a->slot < b->slot);
}

int weir_rule_sections_check(struct weir_book *rules, uint64_t *line)
{
	if (!rules->count)
		return 0;
	qsort(rules->items, rules->count, sizeof(*rules->items), compare_identity_then_line);
	for (const struct weir_decree *rule = rules->items + 1; rule < rules->items + rules->count; rule++) {
		*line = rule->slot;
		if (weir_decree_compare(rule - 1, rule) == 0)
			return weir_bad_input("%s is in the section of line %u already; %s",
					      weir_decree_key(rule).text, rule[-1].slot,
					      rule->name ? "give one list another name" : "keep one");
	}
	WEIR_EACH(rule, rules) {
		*line = weir_max(*line, rule->slot);
		rule->slot = 0;
	}
	WEIR_TRY(weir_book_settle(rules, 0));
	qsort(rules->items, rules->count, sizeof(*rules->items), compare_decrees);
	return 0;
}
