/* Frames spelled out byte by byte from their standards, each with what weir should read from it. */
#pragma once

#include "weir/packet.h"

#define LONGEST_SPECIMEN 65536
#define SPECIMEN_SOURCE4 "192.0.2.7"
#define SPECIMEN_SOURCE6 "2001:db8:1:2::7"
#define SPECIMEN_DESTINATION4 "198.51.100.1"
#define SPECIMEN_DESTINATION6 "2001:db8:ffff::1"

enum specimen_kind {
	IPV4,
	IPV6,
	NEIGHBOURLY, /* IPv6 that no rule may drop. */
	NOT_IP,
	MALFORMED,
};

struct specimen {
	const char *name;
	const char *hex; /* From the EtherType on. "3*0a0b" repeats the digits up to the next space. */
	enum specimen_kind kind;
	const char *sport, *dport; /* Without the second, both are the first. */
};

extern const struct specimen specimens[];
extern const size_t specimen_count;

/* Returns the length of the Ethernet frame. */
uint32_t specimen_build(const struct specimen *specimen, uint8_t frame[LONGEST_SPECIMEN]);
