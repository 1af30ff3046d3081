/* Sweeps over all prefixes and lists at once, in the order of their addresses. */
#include "base/keymap.h"
#include "policy/compile.h"

/* Where one decree next starts or stops to apply. */
struct edge {
	weir_u128 position;
	uint32_t decree;
	uint32_t passed; /* Edges so far: two a range. */
};

struct sweep {
	const struct weir_book *book;
	enum weir_family family;
	WEIR_VECTOR(struct edge) heap;
	WEIR_VECTOR(uint32_t) active, chain; /* Decrees, in the book's order of precedence. */
	struct weir_links *links;
	struct weir_keymap known_links;
};

/* Returns false after the decree's last edge. */
static bool place_edge(const struct sweep *sweep, struct edge *edge)
{
	const struct weir_decree *decree = &sweep->book->items[edge->decree];
	const struct weir_prefix *source = &decree->selector.source;
	size_t index = edge->passed / 2;

	if (decree->name ? index >= weir_ranges_count(&decree->ranges, sweep->family)
			 : index > 0 || source->address.family != sweep->family)
		return false;
	struct weir_range range =
		decree->name ? weir_ranges_at(&decree->ranges, sweep->family, index) : weir_range_of(source);

	edge->position = edge->passed % 2 ? range.last + 1 : range.first;
	return edge->passed % 2 == 0 || range.last != WEIR_U128_MAX;
}

static void sift_down(struct sweep *sweep, size_t at)
{
	struct edge *heap = sweep->heap.items, moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < sweep->heap.count; at = child) {
		child += child + 1 < sweep->heap.count && heap[child + 1].position < heap[child].position;
		if (heap[child].position >= moving.position)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static void toggle(struct sweep *sweep, uint32_t decree)
{
	size_t at = 0;

	while (at < sweep->active.count && sweep->active.items[at] < decree)
		at++;
	if (at < sweep->active.count && sweep->active.items[at] == decree) {
		for (sweep->active.count--; at < sweep->active.count; at++)
			sweep->active.items[at] = sweep->active.items[at + 1];
		return;
	}
	*WEIR_PUSH(&sweep->active) = 0;
	for (size_t i = sweep->active.count - 1; i > at; i--)
		sweep->active.items[i] = sweep->active.items[i - 1];
	sweep->active.items[at] = decree;
}

/* Leaves out each decree that an earlier one decides for, as long as it lives. Equal tails are shared. */
static uint32_t chain_of_active(struct sweep *sweep)
{
	uint64_t decided_until = 0;
	bool guarded = false;
	uint32_t next = 0;

	sweep->chain.count = 0;
	WEIR_EACH(index, &sweep->active) {
		const struct weir_decree *decree = &sweep->book->items[*index];

		if (decree->expires <= decided_until)
			continue;
		*WEIR_PUSH(&sweep->chain) = *index;
		guarded |= decree->action == WEIR_ACTION_GUARD;
		if (decree->action == WEIR_ACTION_ALLOW ||
		    (decree->action == WEIR_ACTION_BLOCK && (decree->forced || !guarded)))
			decided_until = decree->expires;
	}
	for (size_t i = sweep->chain.count; i-- > 0;) {
		uint32_t *link = weir_must(weir_keymap_insert(
			&sweep->known_links, &(struct weir_key){sweep->chain.items[i], next}));

		if (!*link) {
			*link = sweep->links->count;
			*WEIR_PUSH(sweep->links) = weir_link_of(sweep->book, sweep->chain.items[i], next);
		}
		next = *link;
	}
	return next;
}

static void add_boundary(struct weir_boundaries *boundaries, enum weir_family family, weir_u128 position,
			 uint32_t link)
{
	if (family == WEIR_IPV4)
		*WEIR_PUSH(&boundaries->ipv4) = (struct weir_range4){(uint32_t)(position >> 96), link};
	else
		*WEIR_PUSH(&boundaries->ipv6) =
			(struct weir_range6){(uint64_t)(position >> 64), (uint64_t)position, link};
}

static void sweep_family(struct sweep *sweep, struct weir_boundaries *boundaries)
{
	weir_u128 position = 0;

	sweep->active.count = 0;
	for (uint32_t i = 0; i < sweep->book->count; i++) {
		struct edge edge = {.decree = i};

		if (!weir_selector_has_match(&sweep->book->items[i].selector) && place_edge(sweep, &edge))
			*WEIR_PUSH(&sweep->heap) = edge;
	}
	for (size_t i = sweep->heap.count / 2; i-- > 0;)
		sift_down(sweep, i);
	for (uint32_t previous = UINT32_MAX;; position = sweep->heap.items->position) {
		for (struct edge *first = sweep->heap.items;
		     sweep->heap.count && first->position == position;) {
			toggle(sweep, first->decree);
			first->passed++;
			if (!place_edge(sweep, first))
				*first = sweep->heap.items[--sweep->heap.count];
			sift_down(sweep, 0);
		}
		uint32_t link = chain_of_active(sweep);

		if (link != previous)
			add_boundary(boundaries, sweep->family, position, link);
		previous = link;
		if (!sweep->heap.count)
			return;
	}
}

void weir_flatten(const struct weir_book *book, struct weir_links *links, struct weir_boundaries *boundaries)
{
	struct sweep sweep = {.book = book, .links = links};

	for (sweep.family = 0; sweep.family < WEIR_FAMILIES; sweep.family++)
		sweep_family(&sweep, boundaries);
	free(sweep.heap.items);
	free(sweep.active.items);
	free(sweep.chain.items);
	weir_keymap_free(&sweep.known_links);
}
