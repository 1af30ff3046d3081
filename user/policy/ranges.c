#include "policy/ranges.h"

#define RADIX_BITS 11

void weir_ranges_add(struct weir_ranges *ranges, enum weir_family family, struct weir_range range)
{
	if (family == WEIR_IPV4)
		*WEIR_PUSH(&ranges->ipv4) =
			(uint64_t)(range.first >> 96) << 32 | (uint64_t)(range.last >> 96);
	else
		*WEIR_PUSH(&ranges->ipv6) = range;
}

/* On a million numbers this is five times as fast as qsort(). Its passes are even, so it ends in place. */
static void radix_sort(uint64_t *numbers, size_t count)
{
	WEIR_AUTO_FREE uint64_t *spare = weir_calloc(count, sizeof(*spare));
	uint64_t *from = numbers, *to = spare;

	for (int shift = 0; shift < 64; shift += RADIX_BITS) {
		size_t places[(1 << RADIX_BITS) + 1] = {0};

		for (size_t i = 0; i < count; i++)
			places[(from[i] >> shift) % (1 << RADIX_BITS) + 1]++;
		for (size_t digit = 1; digit < WEIR_LENGTH(places); digit++)
			places[digit] += places[digit - 1];
		for (size_t i = 0; i < count; i++)
			to[places[(from[i] >> shift) % (1 << RADIX_BITS)]++] = from[i];
		to = from;
		from = from == numbers ? spare : numbers;
	}
}

static int compare_ranges(const void *first, const void *second)
{
	const struct weir_range *a = first, *b = second;

	if (a->first != b->first)
		return a->first < b->first ? -1 : 1;
	return (a->last > b->last) - (a->last < b->last);
}

size_t weir_ranges_normalise(struct weir_ranges *ranges)
{
	struct weir_ranges joined = {0};
	size_t different = 0;

	radix_sort(ranges->ipv4.items, ranges->ipv4.count);
	if (ranges->ipv6.count)
		qsort(ranges->ipv6.items, ranges->ipv6.count, sizeof(struct weir_range), compare_ranges);
	for (enum weir_family family = 0; family < WEIR_FAMILIES; family++) {
		struct weir_range open = {0}, previous = {0};
		size_t count = weir_ranges_count(ranges, family);

		for (size_t i = 0; i < count; i++) {
			struct weir_range range = weir_ranges_at(ranges, family, i);

			different += i == 0 || compare_ranges(&range, &previous) != 0;
			previous = range;
			if (i && (range.first <= open.last || range.first == open.last + 1)) {
				open.last = range.last > open.last ? range.last : open.last;
				continue;
			}
			if (i)
				weir_ranges_add(&joined, family, open);
			open = range;
		}
		if (count)
			weir_ranges_add(&joined, family, open);
	}
	weir_ranges_free(ranges);
	*ranges = joined;
	return different;
}

bool weir_ranges_contain(const struct weir_ranges *ranges, const struct weir_key *address)
{
	for (size_t low = 0, high = weir_ranges_count(ranges, address->family); low < high;) {
		size_t middle = (low + high) / 2;
		struct weir_range range = weir_ranges_at(ranges, address->family, middle);

		if (weir_key_number(address) < range.first)
			high = middle;
		else if (weir_key_number(address) > range.last)
			low = middle + 1;
		else
			return true;
	}
	return false;
}

static bool cover_family(const struct weir_ranges *ranges, enum weir_family family)
{
	weir_u128 next = 0;

	for (size_t i = 0; i < weir_ranges_count(ranges, family); i++) {
		if (weir_ranges_at(ranges, family, i).first != next)
			return false;
		next = weir_ranges_at(ranges, family, i).last + 1;
	}
	return weir_ranges_count(ranges, family) && !next;
}

bool weir_ranges_cover_a_family(const struct weir_ranges *ranges)
{
	return cover_family(ranges, WEIR_IPV4) || cover_family(ranges, WEIR_IPV6);
}

struct weir_ranges weir_ranges_copy(const struct weir_ranges *ranges)
{
	struct weir_ranges copy = {0};

	for (enum weir_family family = 0; family < WEIR_FAMILIES; family++)
		for (size_t i = 0; i < weir_ranges_count(ranges, family); i++)
			weir_ranges_add(&copy, family, weir_ranges_at(ranges, family, i));
	return copy;
}

void weir_ranges_free(struct weir_ranges *ranges)
{
	free(ranges->ipv4.items);
	free(ranges->ipv6.items);
	*ranges = (struct weir_ranges){0};
}
