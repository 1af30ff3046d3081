/* Traffic in which each packet is known to be an attack's or not: floods, and clients that behave. */
#pragma once

#include "capture/excerpt.h"

#define SCENE_HOST4 "10.10.10.10"
#define SCENE_HOST6 "2001:db8:a::10"

struct scene_packet {
	struct weir_packet packet;
	uint64_t time;
	bool attack;
};

struct scene {
	struct scene_packet *items;
	size_t count, capacity;
	uint64_t random, duration;
	enum weir_family family;
	bool both_ways; /* Clients get their replies, as tcpdump would record them. */
};

enum calm {
	CALM_WEB_SERVER,
	CALM_WEB_CLIENT,
	CALM_WEBSOCKETS,
	CALM_DOWNLOAD,
	CALM_UPLOAD,
	CALM_DNS_SERVER,
	CALM_RESOLVER,
	CALM_NTP_SERVER,
	CALM_QUIC_SERVER,
	CALM_QUIC_DOWNLOAD,
	CALM_VPN,
	CALM_GAME,
	CALM_CALLS,
	CALM_TUNNEL,
	CALMS,
};

/* Adds whole conversations, until there are this many more packets. */
void scene_add_calm(struct scene *scene, enum calm calm, size_t packets);
/*
 * A flow as flows.h has it, with more names: hosts=N random sources, spread=BYTES of random extra
 * length, and carpet=BITS of the destination that are random. Without sources they are forged.
 */
void scene_add_flood(struct scene *scene, const char *text, size_t packets);
/* Keeps one packet in `thinning`. */
void scene_excerpt(struct scene *scene, uint64_t thinning, struct weir_excerpt *excerpt);
void scene_free(struct scene *scene);
