/* Finds interfaces that hand their packets on to others: to a bond, a bridge or a VLAN. */
#include <string.h>

#include "base/error.h"
#include "dataplane/dataplane.h"
#include "dataplane/netdev.h"

/* The kernel's own limit on the nesting of interfaces. */
#define DEEPEST_STACK 8

/* The ends of a veth pair name each other as their link, and neither feeds the other. */
static bool feeds_directly(const struct weir_netdev *below, const struct weir_netdev *above)
{
	return below->master == above->index ||
	       (above->lower == below->index && below->lower != above->index);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`. */
static bool feeds(const struct weir_netdevs *netdevs, const struct weir_netdev *below, int index, int depth)
{
	WEIR_EACH(above, netdevs)
		if (feeds_directly(below, above) &&
		    (above->index == index || (depth && feeds(netdevs, above, index, depth - 1))))
			return true;
	return false;
}

int weir_planes_check_summable(const struct weir_planes *planes)
{
	WEIR_CLEANUP(weir_netdevs_free) struct weir_netdevs netdevs = {0};

	if (planes->count > 1)
		WEIR_TRY(weir_netdevs_list(&netdevs));
	WEIR_EACH(plane, planes) {
		if (memcmp(plane->settings.net_lengths, planes->items->settings.net_lengths,
			   sizeof(plane->settings.net_lengths)) != 0)
			return weir_bad_input(
				"%s and %s count networks of different lengths; give --net4 and --net6",
				planes->items->name, plane->name);
		WEIR_EACH(netdev, &netdevs)
			WEIR_EACH(other, planes)
				if (netdev->index == plane->ifindex &&
				    feeds(&netdevs, netdev, other->ifindex, DEEPEST_STACK))
					return weir_bad_input("packets pass through both %s and %s, and "
							      "would count twice towards "
							      "a limit; name only one of them",
							      plane->name, other->name);
	}
	return 0;
}
