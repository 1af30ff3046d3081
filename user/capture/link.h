/* Frames of any link as Ethernet frames, which is what the packet path reads. */
#pragma once

#include "engine/heap.h"

/* libpcap refuses a longer record on the links that weir reads. */
#define WEIR_LONGEST_RECORD 262144
#define WEIR_FRAME_ROOM (WEIR_LONGEST_RECORD + 14)

struct weir_record {
	struct weir_frame frame; /* Its length is the original one, with the original link header. */
	int32_t growth;		 /* How much longer the Ethernet header is than that one. */
	uint64_t stamp;		 /* Wall time, as recorded. */
	uint64_t elapsed;	 /* Since the first record. It never steps back. */
};

struct weir_link_type;

/* By libpcap's DLT number. NULL where weir cannot read the link. */
const struct weir_link_type *weir_link_type_of(int dlt);

/* Leaves an Ethernet frame as it is, and rewrites any other into `room`. */
void weir_link_to_ethernet(const struct weir_link_type *type, struct weir_record *record, uint8_t *room);
