/* libweir: a Count-Min Sketch that also lists its heaviest keys. See libweir(3). */
#ifndef WEIR_WEIR_H
#define WEIR_WEIR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A key is any bytes, up to this many. */
#define WEIR_KEY_MAX 4096

/*
 * A function that returns int returns 0 or a negative errno. After a failure nothing has changed,
 * and weir_last_error() says why. Threads may share a sketch only while none of them changes it.
 */
struct weir_sketch;

/* Zero asks for the default. */
struct weir_sketch_options {
	/* An estimate is over by more than epsilon x total with probability at most delta. */
	double epsilon, delta;
	uint32_t width,
		depth;	   /* Instead of epsilon and delta: 2048, 4. A width rounds up to a power of two. */
	uint64_t seed;	   /* Make it random and secret if an adversary chooses the keys. */
	uint32_t top;	   /* How many keys the sketch must be able to rank: 1024, at most 65536. */
	uint32_t panes;	   /* Of a sliding window: 1, at most 1024. */
	bool conservative; /* Conservative Update: tighter estimates, but no remove or subtract. */
	uint64_t reserved[4];
};

/* at_least <= the true count <= at_most. */
struct weir_hitter {
	const char *key; /* A NUL follows it. */
	size_t length;
	uint64_t at_least, likely, at_most;
};

/* `options` may be NULL. */
int weir_sketch_create(const struct weir_sketch_options *options, struct weir_sketch **sketch);
void weir_sketch_free(struct weir_sketch *sketch);
/* The line that describes this thread's last failure. */
const char *weir_last_error(void);

int weir_sketch_add(struct weir_sketch *sketch, const void *key, size_t length, uint64_t count);
/* Only what was added, and only with one pane and without Conservative Update. */
int weir_sketch_remove(struct weir_sketch *sketch, const void *key, size_t length, uint64_t count);

/* Never below the truth: the least of the key's cells, or a tighter bound where one is known. */
uint64_t weir_sketch_estimate(const struct weir_sketch *sketch, const void *key, size_t length);
/* Never above the truth. */
uint64_t weir_sketch_lower_bound(const struct weir_sketch *sketch, const void *key, size_t length);
/* Between the two: each cell less the noise expected in it. */
uint64_t weir_sketch_count_mean_min(const struct weir_sketch *sketch, const void *key, size_t length);

/* Heaviest first. The list and its keys are one block, for free(). */
int weir_sketch_top(const struct weir_sketch *sketch, size_t k, struct weir_hitter **hitters, size_t *count);
/* The keys that may have `share` of the total, such as 0.01. */
int weir_sketch_heavy_hitters(const struct weir_sketch *sketch, double share, struct weir_hitter **hitters,
			      size_t *count);

uint64_t weir_sketch_total(const struct weir_sketch *sketch);
/* Epsilon x total. */
uint64_t weir_sketch_error(const struct weir_sketch *sketch);
/* About how many keys were ever added to the window's panes. */
uint64_t weir_sketch_distinct(const struct weir_sketch *sketch);
uint32_t weir_sketch_width(const struct weir_sketch *sketch);
uint32_t weir_sketch_depth(const struct weir_sketch *sketch);

/* Adds all of `other` to the newest pane. Width, depth and seed must agree. */
int weir_sketch_merge(struct weir_sketch *sketch, const struct weir_sketch *other);
/* Removes all of `part`, under the conditions of remove and of merge. */
int weir_sketch_subtract(struct weir_sketch *sketch, const struct weir_sketch *part);
/* Multiplies every count by a fraction of at most 1. Upper bounds round up, and lower bounds down. */
int weir_sketch_decay(struct weir_sketch *sketch, uint32_t numerator, uint32_t denominator);
/* Forgets the oldest pane, and starts an empty one. With one pane, that clears the sketch. */
int weir_sketch_rotate(struct weir_sketch *sketch);

/* The bytes are a snapshot, as `weir top --from` reads it. They are for free(). */
int weir_sketch_serialize(const struct weir_sketch *sketch, void **bytes, size_t *size);
int weir_sketch_deserialize(const void *bytes, size_t size, struct weir_sketch **sketch);
/* The same in a file, which is replaced atomically and is private to its owner. */
int weir_sketch_save(const struct weir_sketch *sketch, const char *path);
int weir_sketch_load(const char *path, struct weir_sketch **sketch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
