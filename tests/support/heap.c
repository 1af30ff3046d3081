#include "support/heap.h"

#include <err.h>

#include "base/error.h"
#include "support/frames.h"

void heap_open(struct weir_planes *planes, uint32_t cpus, const struct weir_wishes *wishes)
{
	struct weir_wishes seeded = *wishes;

	seeded.seeded = true;
	weir_heap_plane_init(WEIR_PUSH(planes), "test", cpus, HEAP_START);
	if (weir_plane_configure(planes->items, &seeded))
		errx(1, "%s", weir_error_message());
}

void heap_add_rules(struct weir_planes *planes, struct weir_book *additions, const struct weir_book *guards)
{
	if (weir_amend(planes, &(struct weir_amendment){weir_edit_add, additions, guards}))
		errx(1, "%s", weir_error_message());
}

bool heap_drops(struct weir_planes *planes, const struct weir_packet *packet, uint32_t cpu)
{
	uint8_t bytes[LONGEST_FRAME];
	uint32_t length = frame_build(packet, bytes);

	return weir_heap_plane_drops(planes->items, &(struct weir_frame){bytes, length, length, cpu});
}
