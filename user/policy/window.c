#include "policy/window.h"

static struct weir_window_item *item_at(const struct weir_window *window, uint64_t number)
{
	return &window->ring[number & (window->capacity - 1)];
}

void weir_window_expire(struct weir_window *window, uint64_t now)
{
	while (window->expired < window->added &&
	       item_at(window, window->expired + 1)->stretch.start + WEIR_SECOND < now) {
		const struct weir_window_item *item = item_at(window, ++window->expired);
		struct weir_suspect *suspect = &window->suspects.items[item->suspect];

		if (window->expired > suspect->forgiven)
			suspect->counts = weir_counts_since(suspect->counts, item->counts);
		if (window->expired == suspect->newest) {
			weir_keymap_remove(&window->places, &suspect->key);
			*suspect = (struct weir_suspect){0};
			*WEIR_PUSH(&window->free) = item->suspect;
		}
	}
}

static void make_room(struct weir_window *window)
{
	struct weir_window old = *window;

	window->capacity = old.capacity ? 2 * old.capacity : 1024;
	window->ring = weir_calloc(window->capacity, sizeof(*window->ring));
	for (uint64_t number = old.expired + 1; number <= old.added; number++)
		*item_at(window, number) = *item_at(&old, number);
	free(old.ring);
}

static uint32_t find_suspect(struct weir_window *window, const struct weir_key *key)
{
	uint32_t *place = weir_must(weir_keymap_insert(&window->places, key));

	if (!*place) {
		if (!window->free.count) {
			*WEIR_PUSH(&window->free) = window->suspects.count;
			*WEIR_PUSH(&window->suspects) = (struct weir_suspect){0};
		}
		*place = window->free.items[--window->free.count] + 1;
		window->suspects.items[*place - 1].key = *key;
	}
	return *place - 1;
}

void weir_window_add(struct weir_window *window, const struct weir_key *key, struct weir_counts counts,
		     struct weir_stretch stretch)
{
	uint32_t index = find_suspect(window, key);
	struct weir_suspect *suspect = &window->suspects.items[index];

	if (suspect->newest <= suspect->forgiven ||
	    item_at(window, suspect->newest)->stretch.start != stretch.start) {
		if (window->added - window->expired == window->capacity)
			make_room(window);
		*item_at(window, ++window->added) = (struct weir_window_item){
			.stretch = stretch, .previous = suspect->newest, .suspect = index};
		suspect->newest = window->added;
		*WEIR_PUSH(&window->touched) = index;
	}
	weir_counts_add(&item_at(window, suspect->newest)->counts, counts);
	weir_counts_add(&suspect->counts, counts);
}

void weir_window_forgive(struct weir_window *window, const struct weir_key *key)
{
	const uint32_t *place = weir_keymap_find(&window->places, key);

	if (place) {
		window->suspects.items[*place - 1].counts = (struct weir_counts){0};
		window->suspects.items[*place - 1].forgiven = window->added;
	}
}

struct weir_counts weir_window_since(const struct weir_window *window, const struct weir_suspect *suspect,
				     uint64_t start)
{
	uint64_t gone = weir_max(window->expired, suspect->forgiven);
	struct weir_counts sum = {0};

	start = weir_max(start, suspect->clean_from);
	for (uint64_t number = suspect->newest;
	     number > gone && item_at(window, number)->stretch.start >= start;
	     number = item_at(window, number)->previous)
		weir_counts_add(&sum, item_at(window, number)->counts);
	return sum;
}

uint64_t weir_window_onset(const struct weir_window *window, const struct weir_suspect *suspect,
			   struct weir_rate rate)
{
	const struct weir_window_item *item = item_at(window, suspect->newest);

	while (item->previous > window->expired) {
		const struct weir_window_item *before = item_at(window, item->previous);

		if (before->stretch.end < item->stretch.start ||
		    !weir_rate_exceeded(rate, before->counts, before->stretch.end - before->stretch.start))
			break;
		item = before;
	}
	return item->stretch.start;
}

void weir_window_free(struct weir_window *window)
{
	weir_keymap_free(&window->places);
	free(window->suspects.items);
	free(window->free.items);
	free(window->touched.items);
	free(window->ring);
	*window = (struct weir_window){0};
}
