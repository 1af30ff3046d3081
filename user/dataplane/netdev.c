#include "dataplane/netdev.h"

#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include "base/error.h"
#include "dataplane/netlink.h"

static int add_netdev(const struct nlmsghdr *message, void *state)
{
	const struct ifinfomsg *info = mnl_nlmsg_get_payload(message);
	const struct nlattr *link[IFLA_MAX + 1] = {0}, *xdp[IFLA_XDP_MAX + 1] = {0};
	struct weir_netdev netdev = {.index = info->ifi_index, .type = info->ifi_type};
	struct weir_netdevs *netdevs = state;

	weir_netlink_message_attributes(message, sizeof(*info), link, WEIR_LENGTH(link));
	if (link[IFLA_IFNAME])
		snprintf(netdev.name, sizeof(netdev.name), "%s", mnl_attr_get_str(link[IFLA_IFNAME]));
	if (link[IFLA_MASTER])
		netdev.master = (int)mnl_attr_get_u32(link[IFLA_MASTER]);
	if (link[IFLA_LINK] && !link[IFLA_LINK_NETNSID])
		netdev.lower = (int)mnl_attr_get_u32(link[IFLA_LINK]);
	if (link[IFLA_XDP])
		weir_netlink_attributes(mnl_attr_get_payload(link[IFLA_XDP]),
					mnl_attr_get_payload_len(link[IFLA_XDP]), xdp, WEIR_LENGTH(xdp));
	/* The kernel allows one of these two, beside a program that is offloaded to the NIC. */
	if (xdp[IFLA_XDP_DRV_PROG_ID]) {
		netdev.program_id = mnl_attr_get_u32(xdp[IFLA_XDP_DRV_PROG_ID]);
		netdev.mode = WEIR_MODE_NATIVE;
	} else if (xdp[IFLA_XDP_SKB_PROG_ID]) {
		netdev.program_id = mnl_attr_get_u32(xdp[IFLA_XDP_SKB_PROG_ID]);
		netdev.mode = WEIR_MODE_GENERIC;
	}
	*WEIR_PUSH(netdevs) = netdev;
	return MNL_CB_OK;
}

int weir_netdevs_list(struct weir_netdevs *netdevs)
{
	int error;

	do {
		netdevs->count = 0;
		error = weir_netlink_ask_links(0, NULL, add_netdev, netdevs);
	} while (error == -EINTR);
	return error;
}

void weir_netdevs_free(struct weir_netdevs *netdevs)
{
	free(netdevs->items);
	*netdevs = (struct weir_netdevs){0};
}

static int ask_one(int index, const char *name, struct weir_netdev *netdev)
{
	WEIR_CLEANUP(weir_netdevs_free) struct weir_netdevs found = {0};

	WEIR_TRY(weir_netlink_ask_links(index, name, add_netdev, &found));
	if (!found.count)
		return weir_fail(ENODEV, "the interface has gone");
	*netdev = found.items[0];
	return 0;
}

int weir_netdev_get(int index, struct weir_netdev *netdev)
{
	return ask_one(index, NULL, netdev);
}

int weir_netdev_find(const char *name, struct weir_netdev *netdev)
{
	int error = ask_one(0, name, netdev);

	if (error == -ENODEV)
		weir_error_set(true, 0, "there is no interface \"%s\"; `ip link` lists them", name);
	return error;
}

/* The ends of a veth pair name each other as their link, and neither feeds the other. */
bool weir_netdev_feeds(const struct weir_netdev *below, const struct weir_netdev *above)
{
	return below->master == above->index ||
	       (above->lower == below->index && below->lower != above->index);
}
