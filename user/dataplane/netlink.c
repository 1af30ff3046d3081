#include "dataplane/netlink.h"

#include <linux/rtnetlink.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "weir/compiler.h"

/* The kernel fills up to 32 KB of a dump at a time, and more for a link with many names. */
#define BUFFER_SIZE ((size_t)256 * 1024)

void weir_netlink_close(struct mnl_socket **socket)
{
	if (*socket)
		mnl_socket_close(*socket);
}

/* An answer and a dump both end with an error number. libmnl's own callback overlooks that of a dump. */
static int on_end(const struct nlmsghdr *message, void *unused)
{
	errno = -*(const int *)mnl_nlmsg_get_payload(message);
	return errno ? MNL_CB_ERROR : MNL_CB_STOP;
}

int weir_netlink_ask_bus(int bus, uint16_t type, bool dump, const void *header, size_t size, mnl_cb_t each,
			 void *state)
{
	WEIR_CLEANUP(weir_netlink_close) struct mnl_socket *socket = mnl_socket_open2(bus, SOCK_CLOEXEC);
	WEIR_AUTO_FREE char *buffer = weir_must(malloc(BUFFER_SIZE));
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	mnl_cb_t controls[] = {[NLMSG_ERROR] = on_end, [NLMSG_DONE] = on_end};
	int status = MNL_CB_OK;

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST | (dump ? NLM_F_DUMP : NLM_F_ACK);
	memcpy(mnl_nlmsg_put_extra_header(request, size), header, size);
	if (!socket || mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		status = MNL_CB_ERROR;
	while (status == MNL_CB_OK) {
		ssize_t got = mnl_socket_recvfrom(socket, buffer, BUFFER_SIZE);

		status = got < 0 ? MNL_CB_ERROR
				 : mnl_cb_run2(buffer, got, 0, 0, each, state, controls,
					       WEIR_LENGTH(controls));
	}
	return status == MNL_CB_ERROR ? weir_fail_errno("cannot ask the kernel about the network") : 0;
}

int weir_netlink_ask_links(int index, const char *name, mnl_cb_t each, void *state)
{
	_Alignas(struct nlmsghdr) char buffer[2 * WEIR_LINK_NAME_SIZE] = {0};
	struct nlmsghdr *request = mnl_nlmsg_put_header(buffer);
	struct ifinfomsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->ifi_index = index;
	/* Only with some mask does the kernel make room in a dump for its largest link. */
	mnl_attr_put_u32(request, IFLA_EXT_MASK, RTEXT_FILTER_SKIP_STATS);
	if (name && strlen(name) >= WEIR_LINK_NAME_SIZE)
		return weir_fail(ENODEV, "no interface has so long a name");
	if (name)
		mnl_attr_put_strz(request, IFLA_ALT_IFNAME, name);
	return weir_netlink_ask(RTM_GETLINK, !index && !name, header, mnl_nlmsg_get_payload_len(request),
				each, state);
}

void weir_netlink_attributes(const void *payload, size_t size, const struct nlattr **table, size_t count)
{
	const char *end = (const char *)payload + size;

	for (const struct nlattr *at = payload; mnl_attr_ok(at, (int)(end - (const char *)at));
	     at = mnl_attr_next(at))
		if (mnl_attr_get_type(at) < count)
			table[mnl_attr_get_type(at)] = at;
}
