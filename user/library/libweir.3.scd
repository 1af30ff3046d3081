libweir(3)

# NAME

libweir - count keys in fixed memory, and list the heaviest

# SYNOPSIS

```
#include <weir/weir.h>

int weir_sketch_create(const struct weir_sketch_options *options,
                       struct weir_sketch **sketch);
void weir_sketch_free(struct weir_sketch *sketch);
const char *weir_last_error(void);

int weir_sketch_add(struct weir_sketch *sketch,
                    const void *key, size_t length, uint64_t count);
int weir_sketch_remove(struct weir_sketch *sketch,
                       const void *key, size_t length, uint64_t count);

uint64_t weir_sketch_estimate(const struct weir_sketch *sketch,
                              const void *key, size_t length);
uint64_t weir_sketch_lower_bound(const struct weir_sketch *sketch,
                                 const void *key, size_t length);
uint64_t weir_sketch_count_mean_min(const struct weir_sketch *sketch,
                                    const void *key, size_t length);

int weir_sketch_top(const struct weir_sketch *sketch, size_t k,
                    struct weir_hitter **hitters, size_t *count);
int weir_sketch_heavy_hitters(const struct weir_sketch *sketch,
                              double share,
                              struct weir_hitter **hitters,
                              size_t *count);

uint64_t weir_sketch_total(const struct weir_sketch *sketch);
uint64_t weir_sketch_error(const struct weir_sketch *sketch);
uint64_t weir_sketch_distinct(const struct weir_sketch *sketch);
uint32_t weir_sketch_width(const struct weir_sketch *sketch);
uint32_t weir_sketch_depth(const struct weir_sketch *sketch);

int weir_sketch_merge(struct weir_sketch *sketch,
                      const struct weir_sketch *other);
int weir_sketch_subtract(struct weir_sketch *sketch,
                         const struct weir_sketch *part);
int weir_sketch_decay(struct weir_sketch *sketch,
                      uint32_t numerator, uint32_t denominator);
int weir_sketch_rotate(struct weir_sketch *sketch);

int weir_sketch_serialize(const struct weir_sketch *sketch,
                          void **bytes, size_t *size);
int weir_sketch_deserialize(const void *bytes, size_t size,
                            struct weir_sketch **sketch);
int weir_sketch_save(const struct weir_sketch *sketch, const char *path);
int weir_sketch_load(const char *path, struct weir_sketch **sketch);
```

Build with the flags of *pkg-config --cflags --libs weir*.

# DESCRIPTION

A sketch is a Count-Min Sketch, a table of its likely heaviest keys, and a
HyperLogLog. A key is any bytes, up to *WEIR_KEY_MAX* (4096). The counts of a
sketch add up to at most 2^63 - 1.

## Options

A member of _options_ that is zero gets its default. So do all if _options_ is
NULL.

_epsilon_, _delta_
	An estimate is above the truth by more than epsilon times the total with
	probability at most delta.

_width_, _depth_
	The size of the matrix, instead of epsilon and delta: 2048 and 4. A width
	is rounded up to a power of two. A cell takes 16 bytes.

_seed_
	Of the hash: 0. Make it random and secret if an adversary chooses the keys.

_top_
	How many keys the sketch must be able to rank: 1024, at most 65536. For
	heavy hitters, at least 1 / _share_.

_panes_
	Of a sliding window: 1, at most 1024. Each takes the memory of a sketch.

_conservative_
	Conservative Update. Estimates are tighter, and nothing can be removed.

## Counting

*weir_sketch_add*() counts a key _count_ times. *weir_sketch_remove*() takes
that back. Removing what was never added breaks the bounds of other keys, and
is not always detected.

*weir_sketch_estimate*() is never below the true count, and
*weir_sketch_lower_bound*() never above it. *weir_sketch_count_mean_min*() lies
between them: it takes the expected noise off each cell. Under Conservative
Update it equals the estimate.

*weir_sketch_top*() lists up to _k_ keys, the heaviest first.
*weir_sketch_heavy_hitters*() lists those that may have _share_ of the total.
Pass the list to *free*(3), which frees its keys too.

```
struct weir_hitter {
	const char *key;    /* A NUL follows it. */
	size_t length;
	uint64_t at_least, likely, at_most;
};
```

*weir_sketch_error*() is e / width times the total. *weir_sketch_distinct*()
estimates the number of keys, with a standard error of 1.15%. Only rotating
lowers it.

## Whole sketches

*weir_sketch_merge*() adds all of _other_ to the newest pane. If either is
conservative, the pane is from then on. *weir_sketch_subtract*() removes all of
_part_. Both need equal widths, depths and seeds.

*weir_sketch_decay*() multiplies every count by a fraction of at most 1. Upper
bounds round up, and lower bounds down.

*weir_sketch_rotate*() forgets the oldest pane, and starts an empty one. Adding
goes to the newest pane, and every answer covers all of them. With one pane it
clears the sketch.

*weir_sketch_serialize*() returns a snapshot, to pass to *free*(3).
*weir_sketch_save*() writes one atomically, readable by its owner alone.
*weir_sketch_deserialize*() and *weir_sketch_load*() take untrusted bytes, and
read what *weir count --save* writes too. The path "-" is stdout or stdin.

# RETURN VALUE

A function that returns int returns 0 or a negative error number. After a
failure nothing has changed, and *weir_last_error*() returns one line on the
calling thread's last failure. The library never prints or ends the process.

# ERRORS

*EINVAL*
	An argument is out of range, the sketches differ in size or seed, or the
	snapshot is damaged or not of one text sketch.

*ENOTSUP*
	Removing or subtracting with Conservative Update, or from several panes.

*ERANGE*
	Removing or subtracting more than was added.

*EOVERFLOW*
	The total would pass 2^63 - 1.

*ENOMEM*
	Memory ran out.

Saving and loading also return the errors of *open*(2), *read*(2) and *write*(2).

# THREADS

Threads may share a sketch while none of them changes it. To count in parallel,
give each thread a sketch with the same options, and merge them.

# SEE ALSO

*weir*(8)
