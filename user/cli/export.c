#include "cli/export.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "daemon/state_format.h"

/* Each command compiles the whole book, so one takes many prefixes, but well under the limit on arguments. */
#define PREFIXES_A_COMMAND 5000

/* A shell expands nothing within single quotes. What could steer a terminal is spelled in octal. */
static void print_quoted(const char *option, const char *text)
{
	char escaped[WEIR_ESCAPED_SIZE(WEIR_LONGEST_COMMENT)];
	bool harmless = strcmp(weir_escape(text, strlen(text), WEIR_FOR_TERMINAL, escaped), text) == 0;

	printf(" %s '", option);
	for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
		if (*at == '\'')
			fputs("'\\''", stdout);
		else if (harmless || *at == '\n' || (*at >= ' ' && *at <= '~'))
			putchar(*at);
		else
			printf("'\"$(printf '\\%03o')\"'", *at);
	}
	putchar('\'');
}

static void print_range(struct weir_range range, enum weir_family family)
{
	struct weir_key first = weir_key_of_number(range.first, family);
	weir_u128 hosts = range.last - range.first;
	uint32_t length =
		128 - __builtin_popcountll((uint64_t)hosts) - __builtin_popcountll((uint64_t)(hosts >> 64));

	if (hosts == weir_host_mask(length) && !(range.first & hosts)) {
		puts(weir_format_prefix(&(struct weir_prefix){first, length}).text);
		return;
	}
	struct weir_key last =
		weir_key_of_number(range.last & ~weir_host_mask(weir_family_bits(family)), family);

	printf("%s-%s\n", weir_format_address(&first).text, weir_format_address(&last).text);
}

static void print_terms(const struct weir_decree *decree, const char *interface, uint64_t now)
{
	struct weir_selector match = decree->selector;
	bool allows = decree->action == WEIR_ACTION_ALLOW;

	printf("weir %s", allows ? "allow" : "block");
	if (interface)
		print_quoted("-i", interface);
	match.given &= ~(1U << WEIR_FIELD_SOURCE);
	if (match.given)
		printf(" %s", weir_selector_format(&match).text);
	if (decree->action == WEIR_ACTION_LIMIT)
		printf(" --limit %s", weir_format_rate(decree->rate).text);
	if (decree->expires != WEIR_NEVER)
		printf(" --for %" PRIu64 "s",
		       (uint64_t)((decree->expires - now + WEIR_SECOND - 1) / WEIR_SECOND));
	if (!allows && (decree->forced || weir_ranges_cover_a_family(&decree->ranges)))
		fputs(" --force", stdout);
	if (decree->comment)
		print_quoted("--comment", decree->comment);
}

static void print_list(const struct weir_decree *list)
{
	print_quoted("--name", list->name);
	puts(" --file - <<'END'");
	for (enum weir_family family = 0; family < WEIR_FAMILIES; family++)
		for (size_t i = 0; i < weir_ranges_count(&list->ranges, family); i++)
			print_range(weir_ranges_at(&list->ranges, family, i), family);
	puts("END");
}

/* Zero for two rules that one command can make. */
static int compare_terms(const struct weir_decree *a, const struct weir_decree *b)
{
	const uint64_t first[] = {a->action, a->forced, a->rate.packets, a->rate.bits, a->expires};
	const uint64_t second[] = {b->action, b->forced, b->rate.packets, b->rate.bits, b->expires};
	struct weir_selector match = a->selector;

	if (a->name || b->name)
		return weir_decree_compare(a, b);
	for (size_t i = 0; i < WEIR_LENGTH(first); i++)
		if (first[i] != second[i])
			return first[i] < second[i] ? -1 : 1;
	match.source = b->selector.source;

	int order = weir_selector_compare(&match, &b->selector);

	return order ? order : strcmp(a->comment ? a->comment : "", b->comment ? b->comment : "");
}

static int compare_terms_then_source(const void *a, const void *b)
{
	int order = compare_terms(a, b);

	return order ? order : weir_decree_compare(a, b);
}

static void print_book(struct weir_book *book, const char *interface, uint64_t now)
{
	if (!book->count)
		return;
	qsort(book->items, book->count, sizeof(*book->items), compare_terms_then_source);
	for (const struct weir_decree *next = book->items, *end = next + book->count; next < end;) {
		const struct weir_decree *first = next;

		print_terms(first, interface, now);
		for (; next < end && next - first < PREFIXES_A_COMMAND && compare_terms(first, next) == 0;
		     next++)
			if (weir_selector_has(&next->selector, WEIR_FIELD_SOURCE))
				printf(" %s", weir_format_prefix(&next->selector.source).text);
		if (first->name)
			print_list(first);
		else
			putchar('\n');
	}
}

struct pass {
	uint32_t origins;
	bool allows;
	uint64_t now;
};

static bool is_left_out(const struct weir_decree *decree, void *state)
{
	const struct pass *pass = state;

	return !weir_decree_is_saved(decree) || !(pass->origins >> decree->origin & 1) ||
	       decree->expires <= pass->now || (decree->action == WEIR_ACTION_ALLOW) != pass->allows;
}

int weir_export_rules(struct weir_planes *planes, uint32_t origins, bool named)
{
	for (int allows = 1; allows >= 0; allows--) {
		WEIR_EACH(plane, planes) {
			WEIR_CLEANUP(weir_book_free) struct weir_book book = {0};
			struct pass pass = {origins, allows, weir_plane_now(plane)};

			WEIR_TRY(weir_book_load(&book, plane));
			weir_book_remove(&book, is_left_out, &pass);
			print_book(&book, named ? plane->name : NULL, pass.now);
		}
	}
	return 0;
}
