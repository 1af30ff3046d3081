/*
 * A plane is one instance of the packet path with all its state. It lives in the kernel, on an
 * interface, or on the heap, for a capture. Everything above this header treats the two alike.
 *
 * To change one, replace arrays and settings, then commit. Until then packets see the old state.
 */
#pragma once

#include "base/memory.h"
#include "sketch/snapshot.h"

#define WEIR_DEFAULT_VIEWS WEIR_SOURCE_VIEWS
#define WEIR_DEFAULT_NET4 24
#define WEIR_DEFAULT_NET6 64

struct weir_store {
	void *memory;	  /* NULL until someone asks for it. */
	uint32_t entries; /* Zero where the plane lacks this array. */
	uint32_t identity;
	uint32_t copies; /* On the heap: one a CPU of a matrix, and one of any other array. */
	int fd;		 /* In the kernel. */
};

struct weir_plane;

struct weir_backend {
	int (*create)(const struct weir_plane *plane, enum weir_array array, struct weir_store *store);
	void *(*map)(enum weir_array array, const struct weir_store *store);
	void (*destroy)(enum weir_array array, struct weir_store *store);
	/* Copies one piece of a matrix, for every CPU. */
	int (*read_piece)(const struct weir_store *store, uint32_t index, struct weir_piece *pieces);
	uint64_t (*now)(const struct weir_plane *plane);
	/* For all of the planes, or for none. */
	int (*commit)(struct weir_plane *planes, size_t count);
};

struct weir_plane {
	const struct weir_backend *backend;
	char name[WEIR_NAME_SIZE];
	enum weir_mode mode;
	uint32_t cpus;
	struct weir_settings settings;
	struct weir_store stores[WEIR_ARRAY_COUNT];

	/* In the kernel. */
	int ifindex;
	int program_fd; /* Of the attached program, or -1. */
	uint32_t program_id;
	enum weir_mode attached_mode;

	/* On the heap. */
	uint64_t clock;
};

struct weir_planes {
	struct weir_plane *items;
	size_t count, capacity;
};

/* What `attach` was asked for. Zero keeps what a plane has, or else takes the default. */
struct weir_wishes {
	struct weir_shape shape;
	enum weir_mode mode;
	uint32_t views;
	uint32_t more_views; /* Tracked on top of the others. */
	uint32_t net_lengths[WEIR_FAMILIES];
	bool seeded;
	bool reset;
};

size_t weir_array_entry_size(enum weir_array array);

/* The array's entries, or NULL if the plane lacks it. A kernel plane's matrices cannot be mapped. */
void *weir_plane_array(struct weir_plane *plane, enum weir_array array);
#define WEIR_PLANE_ARRAY(plane, name) ((weir_##name##_entry *)weir_plane_array(plane, WEIR_ARRAY_##name))

/* Puts a zeroed array in place of the old one. No entries means no array. */
int weir_plane_replace(struct weir_plane *plane, enum weir_array array, size_t entries);
/* The same, with these bytes in the new one. */
int weir_plane_fill(struct weir_plane *plane, enum weir_array array, const void *bytes, size_t size);
/* Moves an array to another plane, which serves to keep it readable past a commit. */
void weir_plane_move(struct weir_plane *from, struct weir_plane *to, enum weir_array array);
/* A plane with the same backend and settings, and with no array and no program. */
struct weir_plane weir_plane_like(const struct weir_plane *plane);

/* Keeps the counts of every view whose shape and keys stay the same. */
int weir_plane_configure(struct weir_plane *plane, const struct weir_wishes *wishes);
struct weir_shape weir_plane_shape(const struct weir_plane *plane);

static inline uint64_t weir_plane_now(const struct weir_plane *plane)
{
	return plane->backend->now(plane);
}

/* After a failure the planes no longer say what packets see: close them. */
static inline int weir_planes_commit(struct weir_planes *planes)
{
	return planes->count ? planes->items->backend->commit(planes->items, planes->count) : 0;
}

void weir_plane_close(struct weir_plane *plane);
void weir_planes_close(struct weir_planes *planes);
