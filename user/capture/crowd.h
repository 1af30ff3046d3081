/* Sets of sampled packets, and how to split and measure them. */
#pragma once

#include "base/address.h"
#include "capture/excerpt.h"

enum weir_trait {
	WEIR_BY_SOURCE,
	WEIR_BY_NET,
	WEIR_BY_DESTINATION,
	WEIR_BY_PROTOCOL,
	WEIR_BY_SPORT,
	WEIR_BY_DPORT,
	WEIR_BY_FLAGS,
	WEIR_BY_LENGTH,
	WEIR_BY_SIZE_CLASS, /* The next power of two. */
	WEIR_BY_FLOW,
	WEIR_BY_FLOOD,
};

struct weir_crowd {
	struct weir_specimen **items; /* In the order of time. */
	size_t count, capacity;
	double packets, bytes; /* That they stand for. */
	struct weir_key key;   /* The value of the trait that they were split by. */
	bool scattered;	       /* They share no value, but are what the larger crowds left. */
};

struct weir_crowds {
	struct weir_crowd *items;
	size_t count, capacity;
};

#define WEIR_AUTO_CROWD WEIR_CLEANUP(weir_crowd_free) struct weir_crowd
#define WEIR_AUTO_CROWDS WEIR_CLEANUP(weir_crowds_free) struct weir_crowds

/* Declares `name`, the members of `from` for which `condition` holds. It calls the member `it`. */
#define WEIR_CROWD_WHERE(name, from, condition)                                                              \
	WEIR_AUTO_CROWD name = {0}; /* NOLINT(*-parentheses) */                                              \
	for (size_t index_ = 0; index_ < (from)->count; index_++) {                                          \
		struct weir_specimen *it = (from)->items[index_];                                            \
                                                                                                             \
		if (condition)                                                                               \
			weir_crowd_add(&(name), it);                                                         \
	}

void weir_crowd_add(struct weir_crowd *crowd, struct weir_specimen *specimen);
void weir_crowd_free(struct weir_crowd *crowd);
void weir_crowds_free(struct weir_crowds *crowds);

/* The largest first. Those with less than the share `least` of packets and of bytes join in a last one. */
struct weir_crowds weir_crowd_split(const struct weir_crowd *crowd, enum weir_trait trait, double least);
/* How many values the trait takes. */
size_t weir_crowd_variety(const struct weir_crowd *crowd, enum weir_trait trait);
/* The share of the packets that have the trait's most common value. */
double weir_crowd_sameness(const struct weir_crowd *crowd, enum weir_trait trait);
/* Packets a second, from the first of them to the last. */
double weir_crowd_rate(const struct weir_crowd *crowd);
/* The longest prefix that holds this share of the packets. Its length is zero if there is none. */
struct weir_prefix weir_crowd_prefix(const struct weir_crowd *crowd, enum weir_trait trait, double share);

static inline double weir_share(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

/* The larger of its shares of the packets and of the bytes. */
double weir_crowd_share(const struct weir_crowd *part, const struct weir_crowd *whole);

/* Of a crowd that was split by a trait other than an address or a flow. */
static inline uint32_t weir_crowd_word(const struct weir_crowd *crowd)
{
	return (uint32_t)(crowd->key.high >> 32);
}
