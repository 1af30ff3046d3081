/* Bounds the memory that a counter's texts take, however long the keys are. */
#include "base/memory.h"
#include "sketch/counter.h"

/* A slot, or past those a way of the archive. */
struct place {
	uint64_t weight;
	struct weir_shelf *shelf;
	uint32_t home, seat;
};

void weir_counter_free_text(struct weir_counter *counter, struct weir_text **text)
{
	counter->text_bytes -= *text ? (*text)->length : 0;
	free(*text);
	*text = NULL;
}

static uint64_t weight_at(const struct weir_shelf *shelf, uint32_t home, uint32_t seat)
{
	return seat < WEIR_SLOTS ? shelf->polls[home].votes[1 + seat]
				 : shelf->archives[home].ways[seat - WEIR_SLOTS].held.packets;
}

static struct weir_text **text_at(struct weir_shelf *shelf, uint32_t home, uint32_t seat)
{
	return seat < WEIR_SLOTS ? &shelf->seated[home][seat] : &shelf->archived[home][seat - WEIR_SLOTS];
}

static int compare_lightest_first(const void *first, const void *second)
{
	const struct place *a = first, *b = second;

	return (a->weight > b->weight) - (a->weight < b->weight);
}

/* An empty slot keeps its votes, or the next stray would take it at once. */
static void vacate(const struct place *place)
{
	struct weir_shelf *shelf = place->shelf;

	if (place->seat >= WEIR_SLOTS) {
		shelf->archives[place->home].ways[place->seat - WEIR_SLOTS] = (struct weir_archived){0};
		return;
	}
	struct weir_slot *slot = &shelf->slots[place->home][place->seat];

	weir_counts_add(&shelf->lobbies[place->home].unseated, weir_slot_held(slot));
	shelf->polls[place->home].tags &= ~(0xffffULL << place->seat * 16);
	*slot = (struct weir_slot){0};
}

void weir_counter_prune(struct weir_counter *counter)
{
	WEIR_AUTO_FREE struct place *places =
		calloc((size_t)WEIR_BUCKETS * counter->matrix.room, sizeof(*places));
	size_t count = 0;

	/* The next new key tries again. */
	if (!places)
		return;
	for (struct weir_shelf *shelf = counter->shelves; shelf < counter->shelves + counter->shelf_count;
	     shelf++)
		for (uint32_t home = 0; home < WEIR_BUCKETS; home++)
			for (uint32_t seat = 0; seat < WEIR_SLOTS + WEIR_ARCHIVE_WAYS; seat++)
				if (*text_at(shelf, home, seat))
					places[count++] = (struct place){weight_at(shelf, home, seat), shelf,
									 home, seat};
	qsort(places, count, sizeof(*places), compare_lightest_first);
	for (size_t i = 0; i < count && counter->text_bytes > counter->text_room / 4 * 3; i++) {
		vacate(&places[i]);
		weir_counter_free_text(counter, text_at(places[i].shelf, places[i].home, places[i].seat));
	}
}
