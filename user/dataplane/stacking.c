/* Finds interfaces that hand their packets on to others: to a bond, a bridge or a VLAN. */
#include <string.h>

#include "base/error.h"
#include "dataplane/dataplane.h"
#include "dataplane/kernel.h"

/* The kernel's own limit on the nesting of interfaces. */
#define DEEPEST_STACK 8

/* NOLINTNEXTLINE(misc-no-recursion): bounded by `depth`. */
static bool feeds(const struct weir_netdevs *netdevs, const struct weir_netdev *below, int index, int depth)
{
	WEIR_EACH(above, netdevs)
		if (weir_netdev_feeds(below, above) &&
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

static const struct weir_plane *plane_at(const struct weir_planes *planes, int index)
{
	WEIR_EACH(plane, planes)
		if (plane->ifindex == index)
			return plane;
	return NULL;
}

int weir_kernel_check_stacking(const struct weir_planes *planes)
{
	WEIR_CLEANUP(weir_netdevs_free) struct weir_netdevs netdevs = {0};

	WEIR_EACH(plane, planes)
		if (plane->program_fd < 0 && !netdevs.count)
			WEIR_TRY(weir_netdevs_list(&netdevs));
	WEIR_EACH(above, &netdevs) {
		if (above->program_id || !plane_at(planes, above->index))
			continue;
		WEIR_EACH(below, &netdevs)
			if (weir_netdev_feeds(below, above) &&
			    (below->program_id || plane_at(planes, below->index)))
				return weir_fail(EEXIST,
						 "with a program on %s, the kernel would let no one change "
						 "the one on %s beneath it; use only one of the two",
						 above->name, below->name);
	}
	return 0;
}
