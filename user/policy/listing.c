#include "policy/listing.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "base/view.h"
#include "policy/docket.h"
#include "policy/event.h"
#include "policy/removal.h"

void weir_listing_add_decree(struct weir_listing *listing, const struct weir_decree *decree, uint64_t now)
{
	struct weir_listed row = {*decree, .expires_in = decree->expires == WEIR_NEVER
								 ? WEIR_NEVER
								 : weir_excess(decree->expires, now)};

	row.decree.comment = weir_strdup(decree->comment);
	row.decree.name = weir_strdup(decree->name);
	row.decree.ranges = (struct weir_ranges){0};
	*WEIR_PUSH(listing) = row;
}

void weir_listing_add_conviction(struct weir_listing *listing, struct weir_plane *plane,
				 const struct weir_conviction *conviction)
{
	struct weir_decree decree = {
		.action = conviction->action,
		.origin = conviction->origin,
		.selector = weir_conviction_selector(conviction),
		.rate = conviction->action == WEIR_ACTION_LIMIT ? conviction->rate : (struct weir_rate){0},
		.expires = conviction->expires,
		.dropped = weir_docket_usage(plane, conviction).dropped,
	};

	weir_listing_add_decree(listing, &decree, weir_plane_now(plane));
	listing->items[listing->count - 1].conviction = *conviction;
}

static void row_free(struct weir_listed *row)
{
	weir_decree_free(&row->decree);
	json_decref(row->only_on);
}

void weir_listing_keep(struct weir_listing *listing,
		       bool (*stays)(const struct weir_listed *row, void *state), void *state)
{
	size_t kept = 0;

	WEIR_EACH(row, listing) {
		if (stays(row, state))
			listing->items[kept++] = *row;
		else
			row_free(row);
	}
	listing->count = kept;
}

static int compare_rows(const void *first, const void *second)
{
	const struct weir_listed *a = first, *b = second;
	int order = (a->conviction.expires != 0) - (b->conviction.expires != 0);

	if (!order)
		order = (int)b->decree.action - (int)a->decree.action;
	if (!order)
		order = weir_decree_compare(&a->decree, &b->decree);
	return order ? order : memcmp(&a->decree.rate, &b->decree.rate, sizeof(a->decree.rate));
}

void weir_listing_join(struct weir_listing *listing)
{
	size_t kept = 0;

	if (listing->count)
		qsort(listing->items, listing->count, sizeof(*listing->items), compare_rows);
	WEIR_EACH(row, listing) {
		if (kept && compare_rows(row, &listing->items[kept - 1]) == 0) {
			listing->items[kept - 1].decree.dropped += row->decree.dropped;
			listing->items[kept - 1].expires_in =
				weir_max(listing->items[kept - 1].expires_in, row->expires_in);
			json_array_extend(listing->items[kept - 1].only_on, row->only_on);
			row_free(row);
		} else {
			listing->items[kept++] = *row;
		}
	}
	listing->count = kept;
}

json_t *weir_unless_everywhere(json_t *names, const struct weir_planes *planes)
{
	if (json_array_size(names) < planes->count)
		return names;
	json_decref(names);
	return NULL;
}

int weir_listing_read(struct weir_listing *listing, struct weir_planes *planes)
{
	WEIR_EACH(plane, planes) {
		WEIR_CLEANUP(weir_book_free) struct weir_book book = {.outline = true};
		uint64_t now = weir_plane_now(plane);
		size_t first = listing->count;

		WEIR_TRY(weir_book_load(&book, plane));
		WEIR_EACH(decree, &book)
			if (decree->action != WEIR_ACTION_GUARD && decree->expires > now)
				weir_listing_add_decree(listing, decree, now);
		for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));)
			if (live->enforced)
				weir_listing_add_conviction(listing, plane, live);
		for (size_t i = first; planes->count > 1 && i < listing->count; i++)
			listing->items[i].only_on = json_pack("[o]", weir_json_text(plane->name));
	}
	weir_listing_join(listing);
	WEIR_EACH(row, listing)
		row->only_on = weir_unless_everywhere(row->only_on, planes);
	return 0;
}

void weir_listing_free(struct weir_listing *listing)
{
	WEIR_EACH(row, listing)
		row_free(row);
	free(listing->items);
	*listing = (struct weir_listing){0};
}

static int compare_decrees(const void *a, const void *b)
{
	return weir_decree_compare(a, b);
}

void weir_addition_note(struct weir_addition *addition, const struct weir_book *book,
			struct weir_book *additions, uint64_t now)
{
	qsort(additions->items, additions->count, sizeof(*additions->items), compare_decrees);
	WEIR_EACH(decree, book)
		if (decree->expires > now &&
		    bsearch(decree, additions->items, additions->count, sizeof(*decree), compare_decrees))
			weir_listing_add_decree(&addition->replaced, decree, now);
	WEIR_EACH(decree, additions)
		weir_listing_add_decree(&addition->added, decree, now);
	weir_listing_join(&addition->replaced);
	weir_listing_join(&addition->added);
}

void weir_addition_free(struct weir_addition *addition)
{
	weir_listing_free(&addition->added);
	weir_listing_free(&addition->replaced);
}

struct weir_decree_key weir_decree_key(const struct weir_decree *decree)
{
	struct weir_decree_key key;

	snprintf(key.text, sizeof(key.text), "%s",
		 decree->name ? decree->name : weir_selector_format(&decree->selector).text);
	return key;
}

json_t *weir_rule_json(const struct weir_listed *row)
{
	const struct weir_decree *decree = &row->decree;
	json_t *expires_in =
		row->expires_in == WEIR_NEVER
			? json_null()
			: json_integer(weir_json_count((row->expires_in + WEIR_SECOND - 1) / WEIR_SECOND));
	json_t *object =
		json_pack("{so ss ss so sI}", "key", weir_json_text(weir_decree_key(decree).text), "action",
			  weir_action_name(decree->action), "origin", weir_origin_name(decree->origin),
			  "expires_in", expires_in, "dropped", weir_json_count(decree->dropped));

	if (decree->name)
		json_object_update_new(object, json_pack("{so sI}", "name", weir_json_text(decree->name),
							 "entries", weir_json_count(decree->entries)));
	if (decree->action == WEIR_ACTION_LIMIT)
		json_object_set_new(object, "limit", json_string(weir_format_rate(decree->rate).text));
	if (decree->comment)
		json_object_set_new(object, "comment", weir_json_text(decree->comment));
	if (decree->configured)
		json_object_set_new(object, "configured", json_true());
	if (row->only_on)
		json_object_set(object, "only_on", row->only_on);
	if (row->conviction.expires) {
		json_object_set_new(object, "view", json_string(weir_view_name(row->conviction.view)));
		json_object_update_new(object, weir_conviction_json(&row->conviction));
	}
	return object;
}
