#include "engine/heap.h"

#include <sys/mman.h>

#include "base/error.h"
#include "engine/host.h"

#include "path.h"

static size_t size_of(enum weir_array array, const struct weir_store *store)
{
	return weir_array_entry_size(array) * store->entries * store->copies;
}

static int create(const struct weir_plane *plane, enum weir_array array, struct weir_store *store)
{
	static uint32_t created;

	store->copies = array < WEIR_ARRAY_top_src ? plane->cpus : 1;
	store->identity = ++created;
	/* Zeroed, aligned, and only touched pages count. */
	store->memory =
		mmap(NULL, size_of(array, store), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	return store->memory == MAP_FAILED ? weir_out_of_memory() : 0;
}

static void destroy(enum weir_array array, struct weir_store *store)
{
	munmap(store->memory, size_of(array, store));
}

static int read_piece(const struct weir_store *store, uint32_t index, struct weir_piece *pieces)
{
	for (size_t cpu = 0; cpu < store->copies; cpu++)
		pieces[cpu] = ((const struct weir_piece *)store->memory)[cpu * store->entries + index];
	return 0;
}

static uint64_t now(const struct weir_plane *plane)
{
	return plane->clock;
}

/* No packet runs while a heap plane changes, so there is nothing to swap. */
static int commit(struct weir_plane *planes, size_t count)
{
	return 0;
}

static const struct weir_backend heap = {
	.create = create, .destroy = destroy, .read_piece = read_piece, .now = now, .commit = commit};

void weir_heap_plane_init(struct weir_plane *plane, const char *name, uint32_t cpus, uint64_t clock)
{
	*plane = (struct weir_plane){
		.backend = &heap, .mode = WEIR_MODE_OFFLINE, .cpus = cpus, .program_fd = -1, .clock = clock};
	snprintf(plane->name, sizeof(plane->name), "%s", name);
}

bool weir_heap_plane_drops(struct weir_plane *plane, const struct weir_frame *frame)
{
	weir_env env = {plane, frame};

	if (plane->settings.features & WEIR_DEFAULT_SIZE)
		return weir_drops_frame(&env, WEIR_DEFAULT_SIZE, WEIR_DEFAULT_SIZE);
	return weir_drops_frame(&env, WEIR_DEFAULT_SIZE, 0);
}

enum weir_parsed weir_plane_parse(const struct weir_plane *plane, const struct weir_frame *frame,
				  struct weir_packet *packet)
{
	return weir_parse_any(&(weir_env){plane, frame}, packet);
}

const struct weir_link *weir_plane_source_link(struct weir_plane *plane, const struct weir_key *source)
{
	for (enum weir_array array = WEIR_FIRST_RULE_ARRAY; array <= WEIR_ARRAY_rules; array++)
		weir_plane_array(plane, array);

	weir_env env = {plane, &(struct weir_frame){0}};
	struct weir_walk walk = {.trip = {.env = &env, .now = weir_plane_now(plane)},
				 .packet = &(struct weir_packet){*source}};

	walk.rest.heads[WEIR_CHAIN_SOURCE] = weir_source_chain(&walk.trip, source);
	weir_repeat(WEIR_MAX_LINKS, weir_walk_to_strongest, &walk);
	return walk.link ? WEIR_ENTRY(&env, links, walk.link) : NULL;
}
