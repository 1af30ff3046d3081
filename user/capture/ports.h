/* What the well-known UDP ports are for. Floods on other ports are found by their behaviour alone. */
#pragma once

#include <stdint.h>

enum weir_port_use {
	WEIR_PORT_REFLECTS = 1, /* Its servers amplify. */
	WEIR_PORT_NEEDED = 2,	/* Nearly every host needs the answers that come from it. */
	WEIR_PORT_REQUESTS = 4, /* A real client sends one packet a flow. */
	WEIR_PORT_STREAMS = 8,	/* A real client sends many packets of one size. */
};

struct weir_port {
	const char *name; /* NULL for a port that is not well known. */
	uint16_t number;
	uint16_t uses;
};

#define WEIR_PORT_DNS 53
#define WEIR_PORT_NTP 123

struct weir_port weir_port_of(uint32_t service);
