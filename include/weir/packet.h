/* What weir reads from a frame. */
#pragma once

#include "weir/key.h"

enum weir_parsed {
	WEIR_PARSED,
	WEIR_NOT_IP,
	WEIR_MALFORMED,
};

struct weir_packet {
	struct weir_key source, destination;
	uint64_t length;
	uint64_t segments;     /* One, unless the frame is an aggregate. */
	uint32_t sport, dport; /* Services, as in weir/key.h. */
	uint32_t tcp_flags;
	uint32_t neighbourly; /* IPv6 neighbour discovery. */
};
