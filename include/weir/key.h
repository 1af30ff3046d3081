/* What is counted, and under which name. */
#pragma once

#include "weir/compiler.h"

/* Automatic rules apply in this order, so that a packet meets the narrowest one first. */
enum weir_view {
	WEIR_VIEW_SRC,
	WEIR_VIEW_NET,
	WEIR_VIEW_SPORT,
	WEIR_VIEW_DPORT,
	WEIR_VIEW_DST,
	WEIR_VIEWS,
	WEIR_VIEW_TEXT = WEIR_VIEWS, /* Never tracked on a link. */
};

#define WEIR_EACH_VIEW(view) for (enum weir_view view = 0; (view) < WEIR_VIEWS; (view)++)
#define WEIR_ALL_VIEWS ((1U << WEIR_VIEWS) - 1)
#define WEIR_SOURCE_VIEWS (1U << WEIR_VIEW_SRC | 1U << WEIR_VIEW_NET)
#define WEIR_PORT_VIEWS (1U << WEIR_VIEW_SPORT | 1U << WEIR_VIEW_DPORT)

enum weir_family {
	WEIR_IPV4,
	WEIR_IPV6,
	WEIR_FAMILIES,
};

/*
 * A 128-bit number. Addresses of both families start at its top bit, so one set of prefix
 * operations serves both. A service fills the top 32 bits, and the hash of a text all of them.
 */
struct weir_key {
	uint64_t high, low;
	uint64_t family;
};

struct weir_counts {
	uint64_t packets, bytes;
};

enum weir_protocol {
	WEIR_IP_HOP_BY_HOP = 0,
	WEIR_IP_TCP = 6,
	WEIR_IP_UDP = 17,
	WEIR_IP_DCCP = 33,
	WEIR_IP_ROUTING = 43,
	WEIR_IP_FRAGMENT = 44,
	WEIR_IP_AH = 51,
	WEIR_IP_ICMPV6 = 58,
	WEIR_IP_OPTIONS = 60,
	WEIR_IP_SCTP = 132,
	WEIR_IP_UDP_LITE = 136,
};

WEIR_INLINE bool weir_has_ports(uint32_t protocol)
{
	return protocol == WEIR_IP_TCP || protocol == WEIR_IP_UDP || protocol == WEIR_IP_SCTP ||
	       protocol == WEIR_IP_DCCP || protocol == WEIR_IP_UDP_LITE;
}

/* A service is `protocol << 24`, alone or with one of these. */
#define WEIR_SERVICE_PORT (1U << 16)	 /* The low 16 bits hold a port. */
#define WEIR_SERVICE_FRAGMENT (1U << 17) /* A later fragment, which has no ports. */

WEIR_INLINE struct weir_key weir_key_of_word(uint32_t address_or_service)
{
	return (struct weir_key){.high = address_or_service * (1ULL << 32)};
}

WEIR_INLINE bool weir_key_equal(const struct weir_key *a, const struct weir_key *b)
{
	return ((a->high ^ b->high) | (a->low ^ b->low) | (a->family ^ b->family)) == 0;
}

WEIR_INLINE struct weir_key weir_key_masked(const struct weir_key *key, uint64_t high, uint64_t low)
{
	return (struct weir_key){key->high & high, key->low & low, key->family};
}

/* To pass counts from a map by value. Without it clang 14 copies them byte by byte, through the stack. */
WEIR_INLINE struct weir_counts weir_counts_at(const struct weir_counts *counts)
{
	return (struct weir_counts){counts->packets, counts->bytes};
}

WEIR_INLINE void weir_counts_add(struct weir_counts *sum, struct weir_counts more)
{
	sum->packets += more.packets;
	sum->bytes += more.bytes;
}

WEIR_INLINE struct weir_counts weir_counts_sum(struct weir_counts a, struct weir_counts b)
{
	return (struct weir_counts){a.packets + b.packets, a.bytes + b.bytes};
}

/* Modular, so that it stays right when a counter wraps. */
WEIR_INLINE struct weir_counts weir_counts_since(struct weir_counts later, struct weir_counts earlier)
{
	return (struct weir_counts){later.packets - earlier.packets, later.bytes - earlier.bytes};
}
