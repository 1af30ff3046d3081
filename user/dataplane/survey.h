/* What decides how XDP runs on an interface. Finding it out changes nothing, and needs no privilege. */
#pragma once

#include "dataplane/netdev.h"

#define WEIR_KIND_SIZE 32

enum weir_answer {
	WEIR_UNTOLD, /* Before Linux 6.3, drivers did not say what they can do. */
	WEIR_NO,
	WEIR_YES,
};

enum weir_offload {
	WEIR_OFFLOAD_LRO,
	WEIR_OFFLOAD_HARDWARE_GRO,
	WEIR_OFFLOAD_VLAN,
	WEIR_OFFLOAD_OUTER_VLAN,
	WEIR_OFFLOADS,
};

struct weir_profile {
	struct weir_netdev netdev;
	char kind[WEIR_KIND_SIZE]; /* Of a virtual link: "bond", "veth". */
	uint32_t mtu;
	bool up;
	uint8_t bond_mode, bond_hash;

	/* From the driver. */
	char driver[WEIR_KIND_SIZE];
	enum weir_answer native, multi_buffer;
	uint32_t queues, most_queues; /* Zero where the driver does not say. */
	bool combined_queues;
	uint32_t offloads, switchable_offloads; /* Sets of enum weir_offload. */
};

struct weir_survey {
	struct weir_profile *items;
	size_t count, capacity;
};

/* Every interface of this namespace, without what its driver has to say. */
int weir_survey_take(struct weir_survey *survey);
/* NULL if there is none of that index. */
struct weir_profile *weir_survey_find(const struct weir_survey *survey, int index);
void weir_survey_free(struct weir_survey *survey);

/* A question that the driver does not answer leaves its fields zero. */
void weir_profile_ask_driver(struct weir_profile *profile);
/* What each change of the program costs in native mode, then "; " and the way round it. Mostly NULL. */
const char *weir_profile_cost_of_swaps(const struct weir_profile *profile);
/* As `ethtool -K` takes it. */
const char *weir_offload_name(enum weir_offload offload);
