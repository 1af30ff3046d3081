/* From a source address to the chain of the rules that cover it. */
#pragma once

#include "trip.h"

WEIR_INLINE uint64_t weir_filter_marks(weir_env *env, const struct weir_key *source, uint32_t probe)
{
	struct weir_mark mark = weir_mark_of(source, probe, WEIR_SETTINGS(env)->filter_words);
	const uint64_t *word = WEIR_ENTRY(env, filter, mark.word);

	return word ? *word >> mark.bits[0] & *word >> mark.bits[1] & *word >> mark.bits[2] & 1 : 0;
}

/* The link of a range, or -1 if that range starts after the address. */
WEIR_INLINE int64_t weir_link_from(weir_env *env, uint32_t index, const struct weir_key *address)
{
	if (address->family == WEIR_IPV4) {
		const struct weir_range4 *range = WEIR_ENTRY(env, ranges4, index);

		return range ? (int64_t)(range->link | weir_mask_below(address->high >> 32, range->first))
			     : -1;
	}
	const struct weir_range6 *range = WEIR_ENTRY(env, ranges6, index);

	if (!range || range->high > address->high ||
	    (range->high == address->high && range->low > address->low))
		return -1;
	return (int64_t)range->link;
}

WEIR_INLINE int weir_search_ranges(weir_env *env, const struct weir_key *address)
{
	if (!(WEIR_SETTINGS(env)->features & WEIR_PREFIXES))
		return 0;
	const struct weir_span *span = WEIR_ENTRY(env, spans, weir_region_of(address));

	if (!span)
		return 0;
	uint32_t first = span->first, count = span->count;

	for (int step = 0; step < WEIR_SEARCH_STEPS && count > 1; step++) {
		uint32_t half = count / 2;

		first += half & ~weir_mask_below(weir_link_from(env, first + half, address), 0);
		count -= half;
	}
	return (int)weir_link_from(env, first, address);
}

WEIR_OUTLINE int weir_search_ipv4(weir_env *env, uint64_t high)
{
	return weir_search_ranges(env, &(struct weir_key){high, 0, WEIR_IPV4});
}

WEIR_OUTLINE int weir_search_ipv6(weir_env *env, uint64_t high, uint64_t low)
{
	return weir_search_ranges(env, &(struct weir_key){high, low, WEIR_IPV6});
}

WEIR_INLINE uint32_t weir_source_chain(const struct weir_trip *trip, const struct weir_key *source)
{
	weir_env *env = trip->env;

	if (!weir_uses(trip, WEIR_PREFIXES))
		return 0;
	if (source->family == WEIR_IPV4) {
		if (WEIR_UNLIKELY(weir_filter_marks(env, source, 0)))
			return weir_search_ipv4(env, source->high);
	} else {
		WEIR_UNROLL
		for (uint32_t probe = 0; probe < WEIR_PROBES; probe++)
			if ((WEIR_SETTINGS(env)->probes6 >> probe & 1) &&
			    WEIR_UNLIKELY(weir_filter_marks(env, source, probe)))
				return weir_search_ipv6(env, source->high, source->low);
	}
	if (!weir_uses(trip, WEIR_COVERS))
		return 0;
	const uint64_t *pair = WEIR_ENTRY(env, covers, weir_region_of(source) / 2);

	return pair ? (uint32_t)(*pair >> weir_region_of(source) % 2 * 32) : 0;
}
