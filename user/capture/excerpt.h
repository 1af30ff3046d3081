/* A uniform sample of some traffic, in fixed memory: what `diagnose` reasons about. */
#pragma once

#include "capture/capture.h"

/* Shares of 1% are then known to within a twentieth. */
#define WEIR_EXCERPT_SIZE 32768

enum weir_flood {
	WEIR_NO_FLOOD,
	WEIR_REFLECTION,
	WEIR_FRAGMENT_FLOOD,
	WEIR_SYN_FLOOD,
	WEIR_SYN_ACK_REFLECTION,
	WEIR_ACK_FLOOD,
	WEIR_RST_FLOOD,
	WEIR_FLAG_FLOOD,
	WEIR_UDP_FLOOD,
	WEIR_ICMP_FLOOD,
	WEIR_PROTOCOL_FLOOD,
	WEIR_FLOODS,
};

struct weir_specimen {
	struct weir_packet packet;
	double weight; /* How many packets it stands for. */
	uint64_t elapsed;

	/* What weir_diagnose() makes of it. */
	enum weir_flood flood;
	bool outbound;
	bool brief;    /* Its flow has hardly another packet in the sample. */
	bool stranger; /* Nor has its source. */
	bool cleared;  /* It answers the host, or comes from a source that behaves. */
	bool covered;

	struct weir_sample head; /* As Ethernet, with its wall time. */
};

struct weir_excerpt {
	struct weir_specimen *items; /* The IP packets, in the order of time. */
	size_t count, capacity;
	uint64_t duration;
	uint64_t distinct; /* Sources in all the traffic, or zero where only the sample can tell. */
	bool one_way;	   /* It holds nothing that the host sent. */
};

int weir_excerpt_captures(struct weir_excerpt *excerpt, const struct weir_captures *captures);
/*
 * Samples the interfaces named, or all that weir is attached to. A signal to end cuts the interval
 * short, and leaves the sample so far.
 */
int weir_excerpt_live(struct weir_excerpt *excerpt, char *const *names, size_t count, uint64_t interval);
/* As a pcap file. */
int weir_excerpt_write(const struct weir_excerpt *excerpt, const char *path);
void weir_excerpt_free(struct weir_excerpt *excerpt);

/* For the two kinds of sampling. Returns false if the frame is not IP. */
bool weir_specimen_of(const struct weir_record *record, struct weir_specimen *specimen);
void weir_excerpt_sort(struct weir_excerpt *excerpt);
