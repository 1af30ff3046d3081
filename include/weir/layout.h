/* All the state of one attached program: its settings and its arrays. */
#pragma once

#include "weir/candidates.h"
#include "weir/cells.h"
#include "weir/distinct.h"
#include "weir/rules.h"

#define WEIR_MAGIC 0x72696577U
/* Raise this with any change to a structure of this directory: weir refuses maps of another layout. */
#define WEIR_LAYOUT 1

#define WEIR_DEFAULT_WIDTH_BITS 11
#define WEIR_DEFAULT_DEPTH 4
#define WEIR_MAX_WIDTH_BITS 24
#define WEIR_MAX_DEPTH 32

/* Bit n below WEIR_VIEWS says that view n is tracked. The verifier deletes the code of what is off. */
#define WEIR_CONVICTS(view) (1U << (WEIR_VIEWS + (view)))
#define WEIR_CONVICTS_ANY (WEIR_ALL_VIEWS << WEIR_VIEWS)
#define WEIR_DEFAULT_SIZE (1U << 10)
#define WEIR_RAW_IP (1U << 11)	   /* The link has no header. */
#define WEIR_AGGREGATES (1U << 12) /* A frame may stand for many segments, as in generic mode. */
#define WEIR_PREFIXES (1U << 13)
#define WEIR_COVERS (1U << 14) /* Some region's cover is not empty. */
#define WEIR_MATCHES (1U << 15)
#define WEIR_REGULARS (1U << 16)
#define WEIR_SAMPLING (1U << 17)

/* Times are nanoseconds on the kernel's jiffies clock. */
struct weir_settings {
	uint32_t magic, layout;
	uint64_t features;
	struct weir_secret secret;
	uint64_t seed;
	uint32_t width_bits, depth;
	uint32_t pieces; /* Of one matrix. */
	uint32_t tick;	 /* The length of a jiffy. */
	uint32_t net_lengths[WEIR_FAMILIES];
	struct weir_key net_masks[WEIR_FAMILIES];
	uint32_t filter_words;
	uint32_t probes6;			 /* Bit n: some IPv6 range is marked by probe n. */
	uint32_t rule_stride, conviction_stride; /* Entries a CPU in `drops` and `usage`. */
	uint64_t started, view_started[WEIR_VIEWS];
	uint64_t sampling_until;
	uint64_t book_size;
	/* Drawn at the first attach and kept by every swap, as the rules are. Never zero. */
	uint64_t lineage;
	/* Stands for the configuration file that chose this interface, or is zero. Swaps keep it too. */
	uint64_t chosen_by;
};

/* A network's conviction would cover others too once the length of networks has changed. */
WEIR_INLINE bool weir_conviction_applies(const struct weir_conviction *conviction, enum weir_view view,
					 const struct weir_settings *settings, uint64_t now)
{
	return WEIR_READ(conviction->expires) > now &&
	       (view != WEIR_VIEW_NET ||
		conviction->net_length == settings->net_lengths[conviction->key.family & 1]);
}

struct weir_totals {
	struct weir_counts frames;
	uint64_t typical_length;
	uint64_t dropped[WEIR_ORIGINS];
	uint64_t not_ip, malformed;
	uint64_t aggregates;	     /* Frames whose segments were estimated. */
	struct weir_counts measured; /* `frames` when `typical_length` was last taken. */
	uint64_t followed; /* In the first CPU's: the id of the last program whose rules `run` has noted. */
	uint64_t unused[3];
	struct weir_distinct sources;
};

#define WEIR_SAMPLE_BYTES 176
#define WEIR_SAMPLES_PER_CPU 8192
#define WEIR_SAMPLING_LEASES 7

struct weir_sample {
	uint64_t time;
	uint32_t length, captured;
	uint8_t head[WEIR_SAMPLE_BYTES];
};

/* A uniform sample of the `seen` frames of one CPU. */
struct weir_reservoir {
	uint64_t seen;
	uint64_t leases[WEIR_SAMPLING_LEASES]; /* In the first CPU's: the deadline of each reader. */
	struct weir_sample samples[WEIR_SAMPLES_PER_CPU];
};

#define WEIR_PAGE_BYTES 4096

struct weir_page {
	uint8_t bytes[WEIR_PAGE_BYTES];
};

/*
 * X(name, entry, kind). The matrices of words are per-CPU maps. Every other array is mapped into userspace,
 * which can then retry a torn read and skip an idle CPU; where CPUs write, each has entries of its own.
 */
#define WEIR_VIEW_ARRAYS(X, name, entry, kind)                                                               \
	X(name##_src, entry, kind)                                                                           \
	X(name##_net, entry, kind)                                                                           \
	X(name##_sport, entry, kind)                                                                         \
	X(name##_dport, entry, kind)                                                                         \
	X(name##_dst, entry, kind)

#define WEIR_ARRAYS(X)                                                                                       \
	WEIR_VIEW_ARRAYS(X, cms, struct weir_piece, PERCPU_ARRAY)                                            \
	WEIR_VIEW_ARRAYS(X, top, struct weir_candidates, ARRAY)                                              \
	WEIR_VIEW_ARRAYS(X, big, struct weir_big_piece, ARRAY)                                               \
	X(totals, struct weir_totals, ARRAY)                                                                 \
	X(docket, struct weir_docket, ARRAY)                                                                 \
	X(convicts, struct weir_conviction, ARRAY)                                                           \
	X(usage, struct weir_usage, ARRAY)                                                                   \
	X(regulars, struct weir_regular_set, ARRAY)                                                          \
	X(samples, struct weir_reservoir, ARRAY)                                                             \
	X(filter, uint64_t, ARRAY)                                                                           \
	X(covers, uint64_t, ARRAY) /* Two regions an entry. */                                               \
	X(spans, struct weir_span, ARRAY)                                                                    \
	X(ranges4, struct weir_range4, ARRAY)                                                                \
	X(ranges6, struct weir_range6, ARRAY)                                                                \
	X(matches, struct weir_match_index, ARRAY)                                                           \
	X(links, struct weir_link, ARRAY)                                                                    \
	X(rules, struct weir_rule, ARRAY)                                                                    \
	X(drops, uint64_t, ARRAY)                                                                            \
	X(book, struct weir_page, ARRAY) /* The rules as they were given. */

#define WEIR_ARRAY_ID(name, entry, kind) WEIR_ARRAY_##name,
#define WEIR_ARRAY_TYPE(name, entry, kind) typedef entry weir_##name##_entry;

enum weir_array {
	WEIR_ARRAYS(WEIR_ARRAY_ID) WEIR_ARRAY_COUNT
};

WEIR_ARRAYS(WEIR_ARRAY_TYPE)

/* From here on the arrays are compiled from the rule book, and are replaced together. */
#define WEIR_FIRST_RULE_ARRAY WEIR_ARRAY_filter
