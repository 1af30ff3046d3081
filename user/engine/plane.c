#include "engine/plane.h"

#include <string.h>

#include "base/address.h"
#include "base/error.h"
#include "base/keymap.h"

#define ENTRY_SIZE(name, entry, kind) sizeof(entry),

size_t weir_array_entry_size(enum weir_array array)
{
	static const size_t sizes[] = {WEIR_ARRAYS(ENTRY_SIZE)};

	return sizes[array];
}

void *weir_plane_array(struct weir_plane *plane, enum weir_array array)
{
	struct weir_store *store = &plane->stores[array];

	if (store->entries && !store->memory)
		store->memory = weir_must(plane->backend->map(array, store));
	return store->memory;
}

static void discard(struct weir_plane *plane, enum weir_array array)
{
	if (plane->stores[array].entries)
		plane->backend->destroy(array, &plane->stores[array]);
	plane->stores[array] = (struct weir_store){0};
}

int weir_plane_replace(struct weir_plane *plane, enum weir_array array, size_t entries)
{
	struct weir_store store = {.entries = (uint32_t)entries};

	if (entries > UINT32_MAX)
		return weir_out_of_memory();
	if (entries)
		WEIR_TRY(plane->backend->create(plane, array, &store));
	discard(plane, array);
	plane->stores[array] = store;
	return 0;
}

int weir_plane_fill(struct weir_plane *plane, enum weir_array array, const void *bytes, size_t size)
{
	size_t entry_size = weir_array_entry_size(array);

	WEIR_TRY(weir_plane_replace(plane, array, (size + entry_size - 1) / entry_size));
	if (size)
		memcpy(weir_plane_array(plane, array), bytes, size);
	return 0;
}

void weir_plane_move(struct weir_plane *from, struct weir_plane *to, enum weir_array array)
{
	discard(to, array);
	to->stores[array] = from->stores[array];
	from->stores[array] = (struct weir_store){0};
}

struct weir_plane weir_plane_like(const struct weir_plane *plane)
{
	return (struct weir_plane){.backend = plane->backend,
				   .cpus = plane->cpus,
				   .settings = plane->settings,
				   .program_fd = -1};
}

struct weir_shape weir_plane_shape(const struct weir_plane *plane)
{
	return (struct weir_shape){plane->settings.width_bits, plane->settings.depth, plane->settings.seed};
}

static uint32_t first_given(uint32_t wished, uint32_t present, uint32_t otherwise)
{
	return wished ? wished : present ? present : otherwise;
}

/* Returns whether a length changed. */
static bool set_net_lengths(struct weir_settings *settings, const uint32_t wished[WEIR_FAMILIES])
{
	static const uint32_t defaults[] = {WEIR_DEFAULT_NET4, WEIR_DEFAULT_NET6};
	bool changed = false;

	for (int family = 0; family < WEIR_FAMILIES; family++) {
		uint32_t length =
			first_given(wished[family], settings->net_lengths[family], defaults[family]);

		changed |= length != settings->net_lengths[family];
		settings->net_lengths[family] = length;
		settings->net_masks[family] = weir_key_of_number(~weir_host_mask(length), family);
	}
	return changed;
}

static void set_shape(struct weir_settings *settings, const struct weir_shape *shape)
{
	settings->width_bits = shape->width_bits;
	settings->depth = shape->depth;
	settings->pieces = (weir_shape_cells(shape) + WEIR_PIECE_CELLS - 1) / WEIR_PIECE_CELLS;
	settings->seed = shape->seed;
	settings->secret = weir_secret_of(shape->seed);
	settings->features &= ~(uint64_t)WEIR_DEFAULT_SIZE;
	if (shape->width_bits == WEIR_DEFAULT_WIDTH_BITS && shape->depth == WEIR_DEFAULT_DEPTH)
		settings->features |= WEIR_DEFAULT_SIZE;
}

static int restart_view(struct weir_plane *plane, enum weir_view view, bool tracked)
{
	size_t pieces = tracked ? plane->settings.pieces : 0;

	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_cms_src + view, pieces));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_big_src + view, pieces * plane->cpus));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_top_src + view, tracked ? plane->cpus : 0));
	plane->settings.view_started[view] = weir_plane_now(plane);
	return 0;
}

int weir_plane_configure(struct weir_plane *plane, const struct weir_wishes *wishes)
{
	struct weir_settings *settings = &plane->settings;
	bool fresh = !plane->stores[WEIR_ARRAY_totals].entries;
	struct weir_shape before = weir_plane_shape(plane);
	struct weir_shape shape = {
		first_given(wishes->shape.width_bits, before.width_bits, WEIR_DEFAULT_WIDTH_BITS),
		first_given(wishes->shape.depth, before.depth, WEIR_DEFAULT_DEPTH),
		wishes->seeded ? wishes->shape.seed
		: fresh	       ? weir_random_seed()
			       : before.seed,
	};
	uint32_t tracked = settings->features & WEIR_ALL_VIEWS;
	uint32_t views = first_given(wishes->views, tracked, WEIR_DEFAULT_VIEWS) | wishes->more_views;
	uint32_t kept = wishes->reset || !weir_shape_equal(&shape, &before) ? 0 : tracked & views;

	if (set_net_lengths(settings, wishes->net_lengths))
		kept &= ~(1U << WEIR_VIEW_NET);
	WEIR_TRY(weir_shape_check_memory(&shape, (uint64_t)plane->cpus * __builtin_popcount(views & ~kept)));
	settings->magic = WEIR_MAGIC;
	settings->layout = WEIR_LAYOUT;
	settings->features = (settings->features & ~(uint64_t)WEIR_ALL_VIEWS) | views;
	set_shape(settings, &shape);
	if (wishes->mode)
		plane->mode = wishes->mode;
	WEIR_EACH_VIEW(view)
		if (!(kept >> view & 1))
			WEIR_TRY(restart_view(plane, view, views >> view & 1));
	if (fresh)
		settings->lineage = weir_random_seed() | 1;
	if (fresh || wishes->reset) {
		WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_totals, plane->cpus));
		settings->started = weir_plane_now(plane);
	}
	return 0;
}

void weir_plane_close(struct weir_plane *plane)
{
	if (!plane->backend)
		return;
	for (enum weir_array array = 0; array < WEIR_ARRAY_COUNT; array++)
		discard(plane, array);
	weir_close(&plane->program_fd);
	*plane = (struct weir_plane){0};
}

void weir_planes_close(struct weir_planes *planes)
{
	WEIR_EACH(plane, planes)
		weir_plane_close(plane);
	free(planes->items);
	*planes = (struct weir_planes){0};
}
