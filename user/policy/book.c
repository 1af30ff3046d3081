#include "policy/book.h"

#include <string.h>

#include "base/error.h"

#define PREFIX_LENGTHS 129

static const char *const origin_names[] = {"manual", "file", "auto", "fleet"};

const char *weir_action_name(enum weir_action action)
{
	static const char *const names[] = {"none", "guard", "limit", "block", "allow"};

	return names[action];
}

const char *weir_origin_name(enum weir_origin origin)
{
	return origin_names[origin];
}

int weir_parse_origin(const char *text, enum weir_origin *origin)
{
	int index = weir_find_name(origin_names, WEIR_ORIGINS, text);

	if (index < 0)
		return weir_bad_input("\"%.80s\" is not an origin; choose manual, file, auto or fleet", text);
	*origin = index;
	return 0;
}

void weir_decree_free(struct weir_decree *decree)
{
	free(decree->comment);
	free(decree->name);
	weir_ranges_free(&decree->ranges);
	*decree = (struct weir_decree){0};
}

bool weir_decree_covers(const struct weir_decree *decree, const struct weir_key *address)
{
	if (decree->name)
		return weir_ranges_contain(&decree->ranges, address);
	return !weir_selector_has(&decree->selector, WEIR_FIELD_SOURCE) ||
	       weir_prefix_contains(&decree->selector.source, address);
}

void weir_book_add(struct weir_book *book, const struct weir_decree *decree)
{
	struct weir_decree copy = *decree;

	copy.comment = weir_strdup(decree->comment);
	copy.name = weir_strdup(decree->name);
	copy.ranges = weir_ranges_copy(&decree->ranges);
	copy.dropped = copy.slot = 0;
	*WEIR_PUSH(book) = copy;
}

size_t weir_book_remove(struct weir_book *book, bool (*goes)(const struct weir_decree *decree, void *state),
			void *state)
{
	size_t before = book->count, kept = 0;

	WEIR_EACH(decree, book) {
		if (goes(decree, state))
			weir_decree_free(decree);
		else
			book->items[kept++] = *decree;
	}
	book->count = kept;
	return before - kept;
}

static int kind_of(const struct weir_decree *decree)
{
	enum weir_action action = decree->action == WEIR_ACTION_LIMIT ? WEIR_ACTION_BLOCK : decree->action;

	return (int)(action * WEIR_ORIGINS + decree->origin) * 2 + decree->configured;
}

/* Commands, the configuration and the fleet each name their lists without knowing of the others'. */
static int owner_of(const struct weir_decree *list)
{
	return list->origin == WEIR_ORIGIN_FLEET ? 2 : list->configured;
}

int weir_decree_compare(const struct weir_decree *a, const struct weir_decree *b)
{
	if (a->name && b->name && owner_of(a) != owner_of(b))
		return owner_of(a) - owner_of(b);
	if (a->name || b->name)
		return a->name && b->name ? strcmp(a->name, b->name) : a->name ? 1 : -1;
	return kind_of(a) != kind_of(b) ? kind_of(a) - kind_of(b)
					: weir_selector_compare(&a->selector, &b->selector);
}

static int compare_identity_then_age(const void *first, const void *second)
{
	const struct weir_decree *a = *(void *const *)first, *b = *(void *const *)second;
	int order = weir_decree_compare(a, b);

	return order ? order : (a > b) - (a < b);
}

/* A guard leads, then the strongest action. Within one, the narrowest rule gets to count a drop. */
static size_t precedence_of(const struct weir_decree *decree)
{
	static const size_t ranks[] = {
		[WEIR_ACTION_ALLOW] = 1, [WEIR_ACTION_BLOCK] = 2, [WEIR_ACTION_LIMIT] = 3};

	return (ranks[decree->action] + 1) * PREFIX_LENGTHS - 1 - decree->selector.source.length;
}

/* Leaves only `sorted`, in that order within each precedence. In place, since a book may be large. */
static void arrange(struct weir_book *book, struct weir_decree *const *sorted, size_t count)
{
	/* One more than where each decree belongs. Zero for one that is gone. */
	WEIR_AUTO_FREE size_t *places = weir_calloc(book->count, sizeof(*places));
	size_t starts[4 * PREFIX_LENGTHS + 1] = {0};

	for (size_t i = 0; i < count; i++)
		starts[precedence_of(sorted[i]) + 1]++;
	for (size_t i = 1; i < WEIR_LENGTH(starts); i++)
		starts[i] += starts[i - 1];
	for (size_t i = 0; i < count; i++)
		places[sorted[i] - book->items] = ++starts[precedence_of(sorted[i])];
	for (size_t i = 0; i < book->count; i++) {
		while (places[i] && places[i] != i + 1) {
			size_t other = places[i] - 1;
			struct weir_decree displaced = book->items[other];

			book->items[other] = book->items[i];
			book->items[i] = displaced;
			places[i] = places[other];
			places[other] = other + 1;
		}
	}
	book->count = count;
}

static bool has_expired(const struct weir_decree *decree, void *now)
{
	return decree->expires <= *(uint64_t *)now;
}

void weir_book_expire(struct weir_book *book, uint64_t now)
{
	weir_book_remove(book, has_expired, &now);
}

int weir_book_check_limits(const struct weir_book *book)
{
	size_t rules = 0, lists = 0, matches = 0, entries = 0;

	WEIR_EACH(decree, book) {
		if ((decree->comment && strlen(decree->comment) > WEIR_LONGEST_COMMENT) ||
		    (decree->name && strlen(decree->name) > WEIR_LONGEST_COMMENT))
			return weir_bad_input("a comment or a name may have %d bytes; shorten it",
					      WEIR_LONGEST_COMMENT);
		if (decree->name && !*decree->name)
			return weir_bad_input("a list's name cannot be empty");
		rules += decree->action != WEIR_ACTION_GUARD;
		lists += decree->name != NULL;
		matches += weir_selector_has_match(&decree->selector);
		entries += decree->ranges.ipv4.count + decree->ranges.ipv6.count;
	}
	if (rules > WEIR_MOST_RULES || book->count > WEIR_MOST_DECREES)
		return weir_bad_input("that makes more than %d rules; load addresses as a list with --file",
				      WEIR_MOST_RULES);
	if (matches > WEIR_MOST_MATCH_RULES)
		return weir_bad_input("that makes more than %d rules with a MATCH; remove some",
				      WEIR_MOST_MATCH_RULES);
	if (lists > WEIR_MOST_LISTS || entries > WEIR_MOST_ENTRIES)
		return weir_bad_input("that makes more than %d lists, or %d entries in all; remove a list",
				      WEIR_MOST_LISTS, WEIR_MOST_ENTRIES);
	return 0;
}

int weir_book_settle(struct weir_book *book, uint64_t now)
{
	WEIR_AUTO_FREE struct weir_decree **sorted = weir_calloc(book->count, sizeof(void *));
	size_t kept = 0;

	weir_book_expire(book, now);
	for (size_t i = 0; i < book->count; i++)
		sorted[i] = &book->items[i];
	qsort(sorted, book->count, sizeof(void *), compare_identity_then_age);
	for (size_t i = 0; i < book->count; i++) {
		if (kept && weir_decree_compare(sorted[kept - 1], sorted[i]) == 0) {
			sorted[i]->slot = sorted[--kept]->slot;
			weir_decree_free(sorted[kept]);
		}
		sorted[kept++] = sorted[i];
	}
	arrange(book, sorted, kept);
	return weir_book_check_limits(book);
}

void weir_book_free(struct weir_book *book)
{
	WEIR_EACH(decree, book)
		weir_decree_free(decree);
	free(book->items);
	*book = (struct weir_book){0};
}

uint64_t weir_plane_rule_drops(struct weir_plane *plane, uint32_t index)
{
	const uint64_t *drops = WEIR_PLANE_ARRAY(plane, drops);
	uint64_t dropped = WEIR_PLANE_ARRAY(plane, rules)[index].dropped_earlier;

	for (size_t cpu = 0; cpu < plane->cpus; cpu++)
		dropped += WEIR_READ(drops[cpu * plane->settings.rule_stride + index]);
	return dropped;
}

int weir_book_load(struct weir_book *book, struct weir_plane *plane)
{
	struct weir_reader reader = {weir_plane_array(plane, WEIR_ARRAY_book), plane->settings.book_size};

	if (!reader.bytes)
		return 0;
	WEIR_TRY(weir_book_decode(book, 0, &reader));
	for (uint32_t i = 0; i < book->count; i++) {
		book->items[i].slot = i + 1;
		book->items[i].dropped = weir_plane_rule_drops(plane, i);
	}
	return 0;
}
