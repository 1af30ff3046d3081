/* Rules as the packet path reads them. user/policy/ writes them. */
#pragma once

#include "weir/hash.h"
#include "weir/packet.h"

/* In order of precedence: of the rules that match a packet, the last action here decides. */
enum weir_action {
	WEIR_ACTION_NONE,
	WEIR_ACTION_GUARD, /* An address that the host needs: only a forced rule may drop it. */
	WEIR_ACTION_LIMIT,
	WEIR_ACTION_BLOCK,
	WEIR_ACTION_ALLOW,
};

enum weir_origin {
	WEIR_ORIGIN_MANUAL,
	WEIR_ORIGIN_FILE,
	WEIR_ORIGIN_AUTO,
	WEIR_ORIGIN_FLEET,
	WEIR_ORIGINS,
};

/* A second's allowance. Zero leaves that unit unlimited. */
struct weir_rate {
	uint64_t packets, bits;
};

#define WEIR_MOST_PPS 10000000000ULL
#define WEIR_MOST_BPS 10000000000000ULL
#define WEIR_BURST (100 * WEIR_MILLISECOND)
/* Regulars may run this far ahead of the rate. Strangers wait until it is paid back. */
#define WEIR_REGULARS_BURST (400 * WEIR_MILLISECOND)
#define WEIR_COST_SHIFT 16

/* GCRA: each packet that passes pushes one deadline, which all CPUs share. */
struct weir_meter {
	uint64_t deadline;
	uint64_t packet_cost, byte_cost; /* Nanoseconds, shifted left by WEIR_COST_SHIFT. */
};

WEIR_INLINE void weir_meter_set(struct weir_meter *meter, struct weir_rate rate)
{
	meter->packet_cost = rate.packets ? (WEIR_SECOND << WEIR_COST_SHIFT) / rate.packets : 0;
	meter->byte_cost = rate.bits ? (8 * WEIR_SECOND << WEIR_COST_SHIFT) / rate.bits : 0;
}

#define WEIR_TCP_FIN 0x01
#define WEIR_TCP_SYN 0x02
#define WEIR_TCP_RST 0x04
#define WEIR_TCP_ACK 0x10
#define WEIR_TCP_FLAGS (WEIR_TCP_FIN | WEIR_TCP_SYN | WEIR_TCP_RST | WEIR_TCP_ACK)
#define WEIR_TCP_PRESENT 0x100 /* Tells a TCP header with no flags from no TCP header. */
#define WEIR_TCP_HIDDEN 0x200  /* A first fragment that ends before the flags (RFC 1858). */

/* A field matches if it equals the value under the mask, so a mask of zero matches anything. */
struct weir_match {
	struct weir_key source, source_mask;
	struct weir_key destination, destination_mask;
	uint32_t sport, sport_mask;
	uint32_t dport, dport_mask;
	uint32_t tcp_flags, tcp_flags_mask;
	uint32_t hidden_flags; /* WEIR_TCP_HIDDEN where flags that cannot be seen are taken to match. */
};

WEIR_INLINE uint64_t weir_key_differs(const struct weir_key *key, const struct weir_key *value,
				      const struct weir_key *mask)
{
	return ((key->high ^ value->high) & mask->high) | ((key->low ^ value->low) & mask->low) |
	       ((key->family ^ value->family) & mask->family);
}

WEIR_INLINE bool weir_match_holds(const struct weir_match *match, const struct weir_packet *packet)
{
	uint32_t flags_mask = packet->tcp_flags & match->hidden_flags ? 0 : match->tcp_flags_mask;

	return !(((packet->sport ^ match->sport) & match->sport_mask) |
		 ((packet->dport ^ match->dport) & match->dport_mask) |
		 ((packet->tcp_flags ^ match->tcp_flags) & flags_mask) |
		 weir_key_differs(&packet->source, &match->source, &match->source_mask) |
		 weir_key_differs(&packet->destination, &match->destination, &match->destination_mask));
}

struct weir_rule {
	struct weir_meter meter;
	uint64_t dropped_earlier; /* Under the programs that this one replaced. */
	uint64_t unused[4];	  /* Keeps the meter's writes off the lines of `match`. */
	struct weir_match match;
};

/* One step in a chain of the rules that may apply to a packet. Link 0 ends every chain. */
struct weir_link {
	uint64_t expires;
	uint32_t rule, next;
	uint8_t action, origin;
	uint8_t conditional; /* The rule's `match` must hold too. */
	uint8_t forced;
	uint32_t unused;
};

/*
 * Source prefixes are flattened into disjoint ranges, each with its chain. Almost no packet has to
 * search them: a region (a /16) has a cover, the chain of most of its addresses, and a bit filter
 * marks the places that differ from the cover.
 */
#define WEIR_REGION_BITS 16
#define WEIR_REGIONS (1U << WEIR_REGION_BITS)
#define WEIR_SEARCH_STEPS 24

struct weir_range4 {
	uint32_t first, link;
};

struct weir_range6 {
	uint64_t high, low, link;
};

/* The ranges that overlap a region. */
struct weir_span {
	uint32_t first, count;
};

/* The prefix lengths by which the filter is marked. IPv4 uses the first only. */
#define WEIR_PROBES 4

WEIR_INLINE uint32_t weir_probe_length(uint32_t probe)
{
	return probe == 0 ? 24 : 16 + 16 * probe;
}

WEIR_INLINE uint32_t weir_region_of(const struct weir_key *address)
{
	return (uint32_t)(address->family << WEIR_REGION_BITS | address->high >> (64 - WEIR_REGION_BITS));
}

/* A mark is three bits of one word of the filter. */
struct weir_mark {
	uint32_t word, bits[3];
};

/* A filter of so many words has a bit for each /24 of IPv4, and tells them all apart. */
#define WEIR_EXACT_FILTER_WORDS (1U << 18)

WEIR_INLINE struct weir_mark weir_mark_of(const struct weir_key *address, uint32_t probe, uint64_t words)
{
	uint64_t prefix = address->high >> (64 - weir_probe_length(probe));

	if (address->family == WEIR_IPV4 && words >= WEIR_EXACT_FILTER_WORDS)
		return (struct weir_mark){prefix / 64, {prefix % 64, prefix % 64, prefix % 64}};
	uint64_t hash = (address->family == WEIR_IPV4 ? prefix : prefix ^ prefix >> 32) * WEIR_GOLDEN;

	return (struct weir_mark){(hash >> 32) * words >> 32,
				  {hash >> 26 & 63, hash >> 20 & 63, hash >> 14 & 63}};
}

/* A rule with a MATCH is chained under one of its fields, so that a packet meets few of them. */
enum weir_chain {
	WEIR_CHAIN_SPORT,
	WEIR_CHAIN_DPORT,
	WEIR_CHAIN_HOST, /* One destination address. */
	WEIR_CHAIN_OTHER,
	WEIR_CHAIN_SOURCE, /* Rules without a MATCH. The ranges lead to it, not weir_match_index. */
	WEIR_CHAINS,
};

#define WEIR_MATCH_HEAD_BITS 12

struct weir_match_index {
	uint16_t heads[WEIR_CHAIN_SOURCE][1U << WEIR_MATCH_HEAD_BITS];
};

WEIR_INLINE uint32_t weir_match_head(enum weir_chain chain, uint32_t sport, uint32_t dport,
				     const struct weir_key *destination)
{
	uint64_t field = chain == WEIR_CHAIN_SPORT   ? sport
			 : chain == WEIR_CHAIN_DPORT ? dport
			 : chain == WEIR_CHAIN_HOST
				 ? (destination->high >> 32) + destination->high + destination->low
				 : 0;

	return (uint32_t)(field * WEIR_GOLDEN >> (64 - WEIR_MATCH_HEAD_BITS));
}

/*
 * Automatic rules come and go too fast to be compiled, so they live in a hash table that `run`
 * changes in place. Entry 0 ends a chain.
 */
#define WEIR_DOCKET_BITS 16
#define WEIR_DOCKET_DEPTH 8

struct weir_docket {
	struct weir_secret secret;
	uint64_t counts[WEIR_VIEWS]; /* A view without convictions costs a packet no lookup. */
	uint16_t heads[1U << WEIR_DOCKET_BITS];
};

struct weir_conviction {
	struct weir_key key;
	uint64_t expires; /* Anyone may withdraw a conviction by setting this to zero. */
	uint64_t onset;	  /* When the flood began. Sources known from before are served first. */
	uint16_t next;
	uint8_t view, action, origin;
	uint8_t enforced;   /* If not, the packet is judged the same, and passes. */
	uint8_t net_length; /* Of a key of the net view. */
	uint8_t learned;    /* The rate is a multiple of `normal`. */
	struct weir_rate rate;
	struct weir_meter meter;
	/* For people. */
	uint64_t convicted;
	struct weir_counts evidence; /* At least this much arrived within one second. */
	struct weir_rate normal;
};

WEIR_INLINE bool weir_conviction_names(const struct weir_conviction *conviction, enum weir_view view,
				       const struct weir_key *key)
{
	return conviction->view == view && weir_key_equal(&conviction->key, key);
}

/* What one CPU has seen of one conviction. */
struct weir_usage {
	struct weir_counts offered;
	uint64_t dropped;
	uint64_t unused;
};

WEIR_INLINE uint32_t weir_docket_head(const struct weir_docket *docket, enum weir_view view,
				      const struct weir_key *key)
{
	return (uint32_t)((weir_fold(&docket->secret, key) >> (64 - WEIR_DOCKET_BITS)) ^ view);
}

/* The memory of who uses the host. The packet path only fills empty ways; `run` empties them. */
#define WEIR_REGULAR_SET_BITS 16
#define WEIR_REGULAR_WAYS 5
#define WEIR_STAMP_SHIFT 24 /* A stamp counts 17 ms, and wraps after two years. */

struct weir_regular {
	uint32_t fingerprint; /* Zero while the way is empty. */
	uint32_t first_seen, last_seen;
};

struct weir_regular_set {
	struct weir_regular ways[WEIR_REGULAR_WAYS];
	uint32_t unused;
};

WEIR_INLINE uint32_t weir_stamp(uint64_t time)
{
	return (uint32_t)(time >> WEIR_STAMP_SHIFT);
}

WEIR_INLINE bool weir_regular_predates(const struct weir_regular *regular, uint64_t onset)
{
	return (int32_t)(regular->first_seen - weir_stamp(onset)) < 0;
}

_Static_assert(sizeof(struct weir_rule) == 192 && sizeof(struct weir_conviction) == 128 &&
		       sizeof(struct weir_regular_set) == 64,
	       "whole cache lines");
