/* Any text as a list: whatever is accepted must compile to rules that drop just its addresses. */
#include <string.h>

#include "policy/list.h"
#include "support/heap.h"

static void check_edges(struct weir_planes *planes, const struct weir_ranges *ranges, enum weir_family family)
{
	for (size_t i = 0; i < weir_ranges_count(ranges, family); i++) {
		struct weir_range range = weir_ranges_at(ranges, family, i);
		const weir_u128 edges[] = {range.first - 1, range.first, range.last, range.last + 1};

		for (size_t edge = 0; edge < WEIR_LENGTH(edges); edge++) {
			struct weir_key key = weir_key_of_number(edges[edge], family);
			struct weir_packet packet = {weir_prefix_of(&key, weir_family_bits(family)).address};

			if (heap_drops(planes, &packet, 0) != weir_ranges_contain(ranges, &packet.source))
				abort();
		}
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	WEIR_CLEANUP(weir_decree_free)
	struct weir_decree list = {WEIR_ACTION_BLOCK, .expires = WEIR_NEVER, .name = weir_strdup("list")};
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_AUTO_FREE char *text = memcpy(weir_calloc(size + 1, 1), data, size);
	struct weir_list_reader reader = {&list.ranges};

	for (char *line = text, *end; line < text + size; line = end + 1) {
		end = memchr(line, '\n', text + size - line);
		end = end ? end : text + size;
		*end = '\0';
		if (weir_list_read_line(&reader, line, end - line))
			return 0;
	}
	if (!weir_ranges_normalise(&list.ranges))
		return 0;
	heap_open(&planes, 1, &(struct weir_wishes){.views = 1U << WEIR_VIEW_SRC, .shape = {1, 1}});
	heap_add_rules(&planes, &(struct weir_book){&list, 1}, NULL);
	for (enum weir_family family = 0; family < WEIR_FAMILIES; family++)
		check_edges(&planes, &list.ranges, family);
	return 0;
}
