/*
 * An interface cannot run both modes at once, and its program is all of weir's state. So the requests that
 * change the mode go in one datagram: the kernel works through it whether or not the sender is killed.
 */
#include <errno.h>
#include <linux/if_link.h>
#include <linux/rtnetlink.h>

#include "dataplane/kernel.h"
#include "dataplane/netlink.h"

uint32_t weir_exchange_flags(enum weir_mode mode, int from)
{
	return (mode == WEIR_MODE_GENERIC ? XDP_FLAGS_SKB_MODE : XDP_FLAGS_DRV_MODE) |
	       (from < 0 ? XDP_FLAGS_UPDATE_IF_NOEXIST : XDP_FLAGS_REPLACE);
}

static size_t put_exchange(void *space, int ifindex, enum weir_mode mode, int from, int to)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(space);

	message->nlmsg_type = RTM_SETLINK;
	message->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	((struct ifinfomsg *)mnl_nlmsg_put_extra_header(message, sizeof(struct ifinfomsg)))->ifi_index =
		ifindex;

	struct nlattr *xdp = mnl_attr_nest_start(message, IFLA_XDP);

	mnl_attr_put_u32(message, IFLA_XDP_FD, to);
	mnl_attr_put_u32(message, IFLA_XDP_FLAGS, weir_exchange_flags(mode, from));
	if (from >= 0)
		mnl_attr_put_u32(message, IFLA_XDP_EXPECTED_FD, from);
	mnl_attr_nest_end(message, xdp);
	return message->nlmsg_len;
}

static int result_of(const struct nlmsghdr *answer)
{
	const struct nlattr *attributes[NLMSGERR_ATTR_MSG + 1] = {0};

	weir_netlink_message_attributes(answer, sizeof(struct nlmsgerr), attributes, WEIR_LENGTH(attributes));
	if (attributes[NLMSGERR_ATTR_MSG])
		weir_kernel_keep_reason(mnl_attr_get_str(attributes[NLMSGERR_ATTR_MSG]));
	return ((const struct nlmsgerr *)mnl_nlmsg_get_payload(answer))->error;
}

int weir_kernel_switch_mode(int ifindex, struct weir_attachment from, struct weir_attachment to)
{
	WEIR_CLEANUP(weir_netlink_close)
	struct mnl_socket *socket = mnl_socket_open2(NETLINK_ROUTE, SOCK_CLOEXEC);
	_Alignas(struct nlmsghdr) char buffer[1024] = {0};
	size_t size = put_exchange(buffer, ifindex, from.mode, from.fd, -1);

	size += put_exchange(buffer + size, ifindex, to.mode, -1, to.fd);
	/* The kernel refuses this one if the new program is on. */
	size += put_exchange(buffer + size, ifindex, from.mode, -1, from.fd);
	weir_kernel_init();
	if (!socket || mnl_socket_setsockopt(socket, NETLINK_CAP_ACK, &(int){1}, sizeof(int)) ||
	    mnl_socket_setsockopt(socket, NETLINK_EXT_ACK, &(int){1}, sizeof(int)) ||
	    mnl_socket_sendto(socket, buffer, size) < 0)
		return -errno;
	/* The second answer is the one that counts. */
	for (int answer = 0; answer < 2; answer++)
		if (mnl_socket_recvfrom(socket, buffer, sizeof(buffer)) < 0)
			return -errno;
	return result_of((struct nlmsghdr *)buffer);
}
