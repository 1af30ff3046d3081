/* An [allow] or a [block] section. Each says what one `weir allow` or `weir block` would. */
#pragma once

#include "policy/book.h"

struct weir_rule_section {
	struct weir_decree terms;
	WEIR_VECTOR(struct weir_prefix) sources;
	char *file;
	uint32_t line; /* Of the heading. Zero while no such section is open. */
};

/* The value of `file` is the path to open. */
int weir_rule_section_set(struct weir_rule_section *section, const char *key, const char *value);
/* Appends its decrees, each with the section's line as its `slot`. */
int weir_rule_section_finish(struct weir_rule_section *section, bool skip_lists, struct weir_book *rules);
void weir_rule_section_free(struct weir_rule_section *section);

/* Refuses a rule or a list's name that comes twice, and gives the line of the second. */
int weir_rule_sections_check(struct weir_book *rules, uint64_t *line);

/* An edit for weir_amend(): makes `rules`, as the check leaves them, the plane's only configured ones. */
int weir_edit_configured(struct weir_book *book, struct weir_plane *plane, void *rules);
