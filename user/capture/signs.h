/*
 * Tells a flood's packets from the others by how they behave, since no rate is too high for one host
 * and too low for another. docs/diagnose.md gives the reasons.
 */
#pragma once

#include "capture/crowd.h"

/* Sets each specimen's `flood` and `outbound`. On calm traffic no flood is set. */
void weir_mark_floods(const struct weir_crowd *all, bool one_way);

/* The rest is for the files that know one protocol each. */

#define WEIR_MOST 0.8
#define WEIR_NEARLY_ALL 0.9
/* A port with less than this share of its protocol counts as a random one. */
#define WEIR_LEAST_PORT_SHARE 0.01
#define WEIR_MANY_SOURCES 20
/* Packets a second. Below the first lies the Internet's background noise, below the second one client. */
#define WEIR_NOISE_RATE 10
#define WEIR_HEAVY_RATE 500

/* Each share is of the crowd's packets. */
struct weir_signs {
	double brief, strangers;
	double same_length;
	double mean_length, rate;
	size_t sources;
	bool spoofed; /* Some sources are addresses that no host can have. */
	bool dense;   /* The sample holds so much of the traffic that it shows whole flows. */
};

struct weir_signs weir_signs_of(const struct weir_crowd *crowd);
void weir_crowd_mark(const struct weir_crowd *crowd, enum weir_flood flood);
/* Clears all the packets of each source that sends at least this share as `vouching` says. */
void weir_crowd_clear_sources(const struct weir_crowd *crowd, bool (*vouching)(const struct weir_specimen *),
			      double share);

void weir_mark_tcp(const struct weir_crowd *tcp);
/* `sent` is what the host itself sent, as far as the sample shows it. */
void weir_mark_udp(const struct weir_crowd *udp, const struct weir_crowd *sent);
