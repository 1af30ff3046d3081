/* The network interfaces of this namespace. */
#pragma once

#include <net/if.h>
#include <stdint.h>

#include "base/memory.h"
#include "sketch/snapshot.h"

struct weir_netdev {
	char name[IF_NAMESIZE];
	int index;
	int master, lower;   /* Indexes: of a bond or a bridge that it is in, and of the link that it is built
				on. */
	unsigned short type; /* ARPHRD_ */
	uint32_t program_id; /* Zero without an XDP program. */
	enum weir_mode mode;
};

struct weir_netdevs {
	struct weir_netdev *items;
	size_t count, capacity;
};

int weir_netdevs_list(struct weir_netdevs *netdevs);
void weir_netdevs_free(struct weir_netdevs *netdevs);
/* By its name or an alternative one. */
int weir_netdev_find(const char *name, struct weir_netdev *netdev);
int weir_netdev_get(int index, struct weir_netdev *netdev);
/* Whether `below` hands its packets straight to `above`: to a bond, a bridge or a VLAN. */
bool weir_netdev_feeds(const struct weir_netdev *below, const struct weir_netdev *above);
