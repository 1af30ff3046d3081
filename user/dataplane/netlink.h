/* One request to netlink. */
#pragma once

#include <libmnl/libmnl.h>

/* The kernel's ALTIFNAMSIZ, whose header clashes with net/if.h. */
#define WEIR_LINK_NAME_SIZE 128

/*
 * Sends `header` as the request's payload, and calls `each` for every answer. -EINTR says that what was
 * being dumped has changed meanwhile.
 */
int weir_netlink_ask_bus(int bus, uint16_t type, bool dump, const void *header, size_t size, mnl_cb_t each,
			 void *state);

static inline int weir_netlink_ask(uint16_t type, bool dump, const void *header, size_t size, mnl_cb_t each,
				   void *state)
{
	return weir_netlink_ask_bus(NETLINK_ROUTE, type, dump, header, size, each, state);
}

/* About the link of that index, or of that name or alternative name. With neither, about all. */
int weir_netlink_ask_links(int index, const char *name, mnl_cb_t each, void *state);

void weir_netlink_close(struct mnl_socket **socket);

/* Sorts attributes into a table of `count` types, and leaves out later ones. */
void weir_netlink_attributes(const void *payload, size_t size, const struct nlattr **table, size_t count);

static inline void weir_netlink_message_attributes(const struct nlmsghdr *message, size_t header_size,
						   const struct nlattr **table, size_t count)
{
	const char *first = mnl_nlmsg_get_payload_offset(message, header_size);

	weir_netlink_attributes(first, (const char *)mnl_nlmsg_get_payload_tail(message) - first, table,
				count);
}
