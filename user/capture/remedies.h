/* The few narrowest rules that cover a flood. */
#pragma once

#include "capture/crowd.h"
#include "policy/selector.h"

#define WEIR_MOST_REMEDIES 10

struct weir_remedy {
	struct weir_selector selector;
	enum weir_flood flood;
	double share, byte_share; /* Of all the traffic. */
	double collateral;	  /* The share of the other inbound packets that it matches too. */
	struct weir_rate limit;	  /* Zero where no real client matches, and a block is safe. */
};

struct weir_remedies {
	struct weir_remedy items[WEIR_MOST_REMEDIES];
	size_t count;
};

/* The floods are marked already. The largest remedy comes first. */
void weir_remedies_find(const struct weir_crowd *all, struct weir_remedies *remedies);
/* "SNMP reflection", "SYN flood". */
struct weir_label weir_remedy_name(const struct weir_remedy *remedy);
