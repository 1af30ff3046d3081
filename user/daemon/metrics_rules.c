/* The metrics of the rules. */
#include "base/error.h"
#include "daemon/metrics.h"
#include "policy/docket.h"

static int refresh(struct weir_book_notes *notes, struct weir_plane *plane)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {.outline = true};

	if (notes->identity == plane->stores[WEIR_ARRAY_book].identity)
		return 0;
	WEIR_TRY(weir_book_load(&book, plane));
	notes->identity = plane->stores[WEIR_ARRAY_book].identity;
	notes->rules.count = 0;
	WEIR_EACH(decree, &book)
		*WEIR_PUSH(&notes->rules) = (struct weir_rule_note){decree->expires, decree->entries,
								    decree->action, decree->origin};
	return 0;
}

static void expose_rules(struct weir_exposition *out, const struct weir_book_notes *notes,
			 struct weir_plane *plane)
{
	uint64_t counts[WEIR_ORIGINS][WEIR_ACTION_ALLOW + 1] = {0}, now = weir_plane_now(plane);

	WEIR_EACH(rule, &notes->rules)
		counts[rule->origin][rule->action] += rule->expires > now;
	for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));)
		counts[live->origin][live->action] += live->enforced;
	for (enum weir_origin origin = 0; origin < WEIR_ORIGINS; origin++)
		for (enum weir_action action = WEIR_ACTION_LIMIT; action <= WEIR_ACTION_ALLOW; action++)
			weir_expose_count(out,
					  WEIR_LABELS("interface", plane->name, "origin",
						      weir_origin_name(origin), "action",
						      weir_action_name(action)),
					  counts[origin][action]);
}

static uint64_t live_entries(const struct weir_book_notes *notes, uint64_t now)
{
	uint64_t entries = 0;

	WEIR_EACH(rule, &notes->rules)
		entries += rule->expires > now ? rule->entries : 0;
	return entries;
}

static void keep_books(struct weir_metrics_cache *cache, size_t count)
{
	while (cache->books.count > count)
		free(cache->books.items[--cache->books.count].rules.items);
	while (cache->books.count < count)
		*WEIR_PUSH(&cache->books) = (struct weir_book_notes){0};
}

int weir_metrics_of_rules(struct weir_exposition *out, struct weir_metrics_cache *cache,
			  struct weir_planes *planes)
{
	keep_books(cache, planes->count);
	weir_expose_family(out, "weir_rules", "gauge", "Rules in force. A list is one.");
	for (size_t i = 0; i < planes->count; i++) {
		WEIR_TRY(refresh(&cache->books.items[i], &planes->items[i]));
		expose_rules(out, &cache->books.items[i], &planes->items[i]);
	}
	weir_expose_family(out, "weir_list_entries", "gauge", "Entries of the lists in force.");
	for (size_t i = 0; i < planes->count; i++)
		weir_expose_count(out, WEIR_LABELS("interface", planes->items[i].name),
				  live_entries(&cache->books.items[i], weir_plane_now(&planes->items[i])));
	weir_expose_gauge(out, "weir_rules_capacity",
			  "The most rules of an interface, beside automatic ones.", WEIR_MOST_RULES);
	weir_expose_gauge(out, "weir_list_entries_capacity", "The most entries of an interface's lists.",
			  WEIR_MOST_ENTRIES);
	return 0;
}

void weir_metrics_cache_free(struct weir_metrics_cache *cache)
{
	keep_books(cache, 0);
	free(cache->books.items);
}
