/* A set of addresses of both families. */
#pragma once

#include "base/address.h"
#include "base/memory.h"

/* As in a weir_key, an address starts at the top bit. Below an IPv4 address, `last` is all ones. */
struct weir_range {
	weir_u128 first, last;
};

struct weir_ranges {
	WEIR_VECTOR(uint64_t) ipv4; /* first << 32 | last */
	WEIR_VECTOR(struct weir_range) ipv6;
};

static inline struct weir_range weir_range_of(const struct weir_prefix *prefix)
{
	weir_u128 first = weir_key_number(&prefix->address);

	return (struct weir_range){first, first | weir_host_mask(prefix->length)};
}

static inline size_t weir_ranges_count(const struct weir_ranges *ranges, enum weir_family family)
{
	return family == WEIR_IPV4 ? ranges->ipv4.count : ranges->ipv6.count;
}

static inline struct weir_range weir_ranges_at(const struct weir_ranges *ranges, enum weir_family family,
					       size_t index)
{
	if (family == WEIR_IPV6)
		return ranges->ipv6.items[index];
	uint64_t packed = ranges->ipv4.items[index];

	return (struct weir_range){(weir_u128)(packed >> 32) << 96,
				   (weir_u128)packed << 96 | weir_host_mask(32)};
}

void weir_ranges_add(struct weir_ranges *ranges, enum weir_family family, struct weir_range range);
/* Sorts the ranges and joins those that touch. Returns how many different ones there were before. */
size_t weir_ranges_normalise(struct weir_ranges *ranges);
/* Of normalised ranges. */
bool weir_ranges_contain(const struct weir_ranges *ranges, const struct weir_key *address);
/* Whether sorted ranges leave out no address of IPv4, or none of IPv6. */
bool weir_ranges_cover_a_family(const struct weir_ranges *ranges);
struct weir_ranges weir_ranges_copy(const struct weir_ranges *ranges);
void weir_ranges_free(struct weir_ranges *ranges);
