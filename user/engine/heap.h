/* A plane on the heap: the kernel's packet path, compiled for the host. */
#pragma once

#include "engine/plane.h"
#include "weir/packet.h"

struct weir_frame {
	const uint8_t *bytes; /* From the Ethernet header, or from the IP header where WEIR_RAW_IP is set. */
	uint32_t captured, length;
	uint32_t cpu;
	uint32_t mtu; /* Only where WEIR_AGGREGATES is set. */
};

/* Configure it next. Its time is its `clock`, which the caller moves, and never back. */
void weir_heap_plane_init(struct weir_plane *plane, const char *name, uint32_t cpus, uint64_t clock);

/* Judges and counts a frame. Returns true if the kernel would drop it. */
bool weir_heap_plane_drops(struct weir_plane *plane, const struct weir_frame *frame);

/* Parses without counting. Of the plane, only WEIR_RAW_IP and WEIR_AGGREGATES matter. */
enum weir_parsed weir_plane_parse(const struct weir_plane *plane, const struct weir_frame *frame,
				  struct weir_packet *packet);

/* The link of the strongest live rule on a source that needs no MATCH, or NULL. It works on any plane. */
const struct weir_link *weir_plane_source_link(struct weir_plane *plane, const struct weir_key *source);
