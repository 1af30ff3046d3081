/* Builds what lets a packet skip the search of the ranges: each region's cover, and the filter. */
#include "base/error.h"
#include "policy/compile.h"

#define REGION_SHIFT (128 - WEIR_REGION_BITS)
/* Two packets in a hundred then search in vain. A larger filter costs more than that in cache misses. */
#define MARKS_A_WORD 6
#define FEWEST_FILTER_WORDS 64
#define MOST_FILTER_WORDS (1U << 20)
/* A range that would take more marks is marked by a shorter probe. */
#define MOST_MARKS_A_RANGE 16

struct indexing {
	const struct weir_boundaries *boundaries;
	struct weir_settings *settings;
	struct weir_span *spans;
	uint64_t *covers;
	uint64_t *filter; /* NULL while the marks are only counted. */
	uint64_t marks[WEIR_FAMILIES];
};

struct piece {
	struct weir_range range;
	uint32_t link;
};

static size_t count_of(const struct weir_boundaries *boundaries, enum weir_family family)
{
	return family == WEIR_IPV4 ? boundaries->ipv4.count : boundaries->ipv6.count;
}

static weir_u128 first_of(const struct weir_boundaries *boundaries, enum weir_family family, size_t index)
{
	if (family == WEIR_IPV4)
		return (weir_u128)boundaries->ipv4.items[index].first << 96;
	return (weir_u128)boundaries->ipv6.items[index].high << 64 | boundaries->ipv6.items[index].low;
}

/* The part of the span's nth range that lies in the region. */
static inline struct piece piece_of(const struct indexing *indexing, uint32_t region, uint32_t nth)
{
	const struct weir_boundaries *boundaries = indexing->boundaries;
	enum weir_family family = region / WEIR_REGIONS;
	struct weir_span span = indexing->spans[region];
	weir_u128 start = (weir_u128)(region % WEIR_REGIONS) << REGION_SHIFT;
	size_t index = span.first + nth;

	return (struct piece){
		.range.first = nth ? first_of(boundaries, family, index) : start,
		.range.last = nth + 1 < span.count ? first_of(boundaries, family, index + 1) - 1
						   : start | weir_host_mask(WEIR_REGION_BITS),
		.link = family == WEIR_IPV4 ? boundaries->ipv4.items[index].link
					    : boundaries->ipv6.items[index].link,
	};
}

static void find_spans(struct indexing *indexing, enum weir_family family)
{
	size_t count = count_of(indexing->boundaries, family), index = 0;

	for (uint32_t region = 0; region < WEIR_REGIONS; region++) {
		struct weir_span *span = &indexing->spans[family * WEIR_REGIONS + region];

		index += index + 1 < count && first_of(indexing->boundaries, family, index + 1) ==
						      (weir_u128)region << REGION_SHIFT;
		span->first = index;
		while (index + 1 < count &&
		       first_of(indexing->boundaries, family, index + 1) >> REGION_SHIFT == region)
			index++;
		span->count = index + 1 - span->first;
	}
}

static void choose_cover(struct indexing *indexing, uint32_t region)
{
	struct piece widest = piece_of(indexing, region, 0);

	for (uint32_t nth = 1; nth < indexing->spans[region].count; nth++) {
		struct piece piece = piece_of(indexing, region, nth);

		if (piece.range.last - piece.range.first > widest.range.last - widest.range.first)
			widest = piece;
	}
	if (widest.link) {
		indexing->covers[region / 2] |= (uint64_t)widest.link << region % 2 * 32;
		indexing->settings->features |= WEIR_COVERS;
	}
}

static void mark(struct indexing *indexing, enum weir_family family, struct weir_range range)
{
	uint32_t probe = family == WEIR_IPV4 ? 1 : WEIR_PROBES;
	uint64_t first, last;

	do {
		uint32_t shift = 64 - weir_probe_length(--probe);

		first = (uint64_t)(range.first >> 64) >> shift;
		last = (uint64_t)(range.last >> 64) >> shift;
	} while (probe && last - first >= MOST_MARKS_A_RANGE);
	indexing->marks[family] += last - first + 1;
	indexing->settings->probes6 |= (family == WEIR_IPV6) << probe;
	for (uint64_t i = 0; indexing->filter && i <= last - first; i++) {
		struct weir_key address = {(first + i) << (64 - weir_probe_length(probe)), 0, family};
		struct weir_mark mark = weir_mark_of(&address, probe, indexing->settings->filter_words);

		for (size_t bit = 0; bit < WEIR_LENGTH(mark.bits); bit++)
			indexing->filter[mark.word] |= 1ULL << mark.bits[bit];
	}
}

static void mark_exceptions(struct indexing *indexing)
{
	for (uint32_t region = 0; region < WEIR_FAMILIES * WEIR_REGIONS; region++) {
		uint32_t cover = (uint32_t)(indexing->covers[region / 2] >> region % 2 * 32);

		for (uint32_t nth = 0;
		     indexing->spans[region].count > 1 && nth < indexing->spans[region].count; nth++) {
			struct piece piece = piece_of(indexing, region, nth);

			if (piece.link != cover)
				mark(indexing, region / WEIR_REGIONS, piece.range);
		}
	}
}

static uint32_t filter_words(const uint64_t marks[WEIR_FAMILIES])
{
	uint64_t words = marks[WEIR_IPV4] / MARKS_A_WORD;

	/* Past any cache at either size, and the exact one sends no packet to search in vain. */
	if (words > WEIR_EXACT_FILTER_WORDS / 2)
		words = WEIR_EXACT_FILTER_WORDS;
	words += marks[WEIR_IPV6] / MARKS_A_WORD;
	return weir_max(weir_min(words, MOST_FILTER_WORDS), FEWEST_FILTER_WORDS);
}

int weir_index_ranges(struct weir_plane *plane, const struct weir_boundaries *boundaries)
{
	const size_t regions = (size_t)WEIR_FAMILIES * WEIR_REGIONS;

	WEIR_TRY(weir_plane_fill(plane, WEIR_ARRAY_ranges4, boundaries->ipv4.items,
				 boundaries->ipv4.count * sizeof(struct weir_range4)));
	WEIR_TRY(weir_plane_fill(plane, WEIR_ARRAY_ranges6, boundaries->ipv6.items,
				 boundaries->ipv6.count * sizeof(struct weir_range6)));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_spans, regions));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_covers, regions / 2));

	struct indexing indexing = {boundaries, &plane->settings, WEIR_PLANE_ARRAY(plane, spans),
				    WEIR_PLANE_ARRAY(plane, covers)};

	for (enum weir_family family = 0; family < WEIR_FAMILIES; family++)
		find_spans(&indexing, family);
	for (uint32_t region = 0; region < regions; region++)
		choose_cover(&indexing, region);
	plane->settings.probes6 = 0;
	mark_exceptions(&indexing);
	plane->settings.filter_words = filter_words(indexing.marks);
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_filter, plane->settings.filter_words));
	indexing.filter = WEIR_PLANE_ARRAY(plane, filter);
	mark_exceptions(&indexing);
	plane->settings.features |= WEIR_PREFIXES;
	return 0;
}
