/* One request to netlink. */
#pragma once

#include <libmnl/libmnl.h>

/* Sends `header` as the request's payload, and calls `each` for every answer. */
int weir_netlink_ask_bus(int bus, uint16_t type, bool dump, const void *header, size_t size, mnl_cb_t each,
			 void *state);

static inline int weir_netlink_ask(uint16_t type, bool dump, const void *header, size_t size, mnl_cb_t each,
				   void *state)
{
	return weir_netlink_ask_bus(NETLINK_ROUTE, type, dump, header, size, each, state);
}

/* Sorts attributes into a table of `count` types, and leaves out later ones. */
void weir_netlink_attributes(const void *payload, size_t size, const struct nlattr **table, size_t count);

static inline void weir_netlink_message_attributes(const struct nlmsghdr *message, size_t header_size,
						   const struct nlattr **table, size_t count)
{
	const char *first = mnl_nlmsg_get_payload_offset(message, header_size);

	weir_netlink_attributes(first, (const char *)mnl_nlmsg_get_payload_tail(message) - first, table,
				count);
}
