#include "policy/compile.h"

#include "base/error.h"

#define DROPS_A_CACHE_LINE 8

struct weir_link weir_link_of(const struct weir_book *book, uint32_t index, uint32_t next)
{
	const struct weir_decree *decree = &book->items[index];

	return (struct weir_link){
		.expires = decree->expires,
		.rule = index,
		.next = next,
		.action = decree->action,
		.origin = decree->origin,
		.conditional = weir_selector_has_match(&decree->selector),
		.forced = decree->forced || decree->action == WEIR_ACTION_ALLOW,
	};
}

static enum weir_chain chain_for(const struct weir_match *match, const struct weir_selector *selector)
{
	if (match->sport_mask == UINT32_MAX)
		return WEIR_CHAIN_SPORT;
	if (match->dport_mask == UINT32_MAX)
		return WEIR_CHAIN_DPORT;
	return selector->destination.length == weir_family_bits(selector->destination.address.family)
		       ? WEIR_CHAIN_HOST
		       : WEIR_CHAIN_OTHER;
}

/* These links come first, so that their indexes fit the heads' 16 bits. */
static int chain_matches(struct weir_plane *plane, const struct weir_book *book, struct weir_links *links)
{
	for (uint32_t i = book->count; i-- > 0;) {
		const struct weir_selector *selector = &book->items[i].selector;

		if (!weir_selector_has_match(selector))
			continue;
		if (!(plane->settings.features & WEIR_MATCHES))
			WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_matches, 1));
		plane->settings.features |= WEIR_MATCHES;

		struct weir_match match = weir_selector_match(selector);
		enum weir_chain chain = chain_for(&match, selector);
		uint16_t *head = &WEIR_PLANE_ARRAY(plane, matches)
					  ->heads[chain][weir_match_head(chain, match.sport, match.dport,
									 &match.destination)];

		*WEIR_PUSH(links) = weir_link_of(book, i, *head);
		*head = links->count - 1;
	}
	return 0;
}

static int store_chains(struct weir_plane *plane, const struct weir_book *book)
{
	struct weir_boundaries boundaries = {0};
	struct weir_links links = {0};

	*WEIR_PUSH(&links) = (struct weir_link){0};
	int error = chain_matches(plane, book, &links);
	size_t match_links = links.count;

	weir_flatten(book, &links, &boundaries);
	if (!error && links.count > match_links)
		error = weir_index_ranges(plane, &boundaries);
	if (!error)
		error = weir_plane_fill(plane, WEIR_ARRAY_links, links.items,
					links.count * sizeof(*links.items));
	free(boundaries.ipv4.items);
	free(boundaries.ipv6.items);
	free(links.items);
	return error;
}

static int store_rules(struct weir_plane *plane, const struct weir_book *book)
{
	plane->settings.rule_stride =
		(book->count + DROPS_A_CACHE_LINE - 1) / DROPS_A_CACHE_LINE * DROPS_A_CACHE_LINE;
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_drops,
				    (size_t)plane->cpus * plane->settings.rule_stride));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_rules, book->count));

	struct weir_rule *rule = WEIR_PLANE_ARRAY(plane, rules);

	WEIR_EACH(decree, book) {
		weir_meter_set(&rule->meter, decree->rate);
		rule->match = weir_selector_match(&decree->selector);
		rule++->match.hidden_flags = decree->action == WEIR_ACTION_ALLOW ? 0 : WEIR_TCP_HIDDEN;
	}
	return 0;
}

static int store_book(struct weir_plane *plane, const struct weir_book *book)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer writer = {0};

	weir_book_encode(book, 0, &writer);
	plane->settings.book_size = writer.size;
	return writer.failed ? weir_out_of_memory()
			     : weir_plane_fill(plane, WEIR_ARRAY_book, writer.bytes, writer.size);
}

int weir_compile(struct weir_plane *plane, const struct weir_book *book)
{
	plane->settings.features &= ~(uint64_t)(WEIR_PREFIXES | WEIR_COVERS | WEIR_MATCHES);
	plane->settings.book_size = 0;
	for (enum weir_array array = WEIR_FIRST_RULE_ARRAY; array < WEIR_ARRAY_COUNT; array++)
		WEIR_TRY(weir_plane_replace(plane, array, 0));
	if (!book->count)
		return 0;
	WEIR_TRY(store_rules(plane, book));
	WEIR_TRY(store_chains(plane, book));
	return store_book(plane, book);
}
