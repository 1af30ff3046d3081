/* Bounded, seeded traffic: flows, merged in the order of time. */
#pragma once

#include "base/address.h"
#include "weir/packet.h"

struct flow {
	struct weir_packet packet;  /* As frame_build() takes it. The source is filled in. */
	struct weir_prefix sources; /* Each packet comes from a random address of it, unless: */
	uint64_t rotate;	    /* this many addresses from its start take turns, or */
	uint64_t zipf;		    /* this many send with Zipf's distribution. */
	bool any_sport, any_dport;  /* A random port in each packet. */
	uint64_t count, pps, start; /* Without `pps` the packets are spread over one second. */
	uint64_t sent, passed;
};

#define FLOW_SYNTAX                                                                                          \
	"A FLOW is NAME=VALUE pairs joined by commas: src=PREFIX, rotate=N, zipf=N, dst=ADDRESS, "           \
	"sport=udp/53, dport=tcp/443 (udp/any for random ports), flags=syn+ack, size=BYTES, count=N, "       \
	"pps=N, start=DURATION."

int flow_parse(struct flow *flow, const char *text);

/* Makes the next packet and gives its time from the start. Returns its flow, or NULL at the end. */
struct flow *flows_next(struct flow *flows, size_t count, uint64_t *random, struct weir_packet *packet,
			uint64_t *time);
