#include "base/service.h"

#include <netinet/in.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/units.h"

/* Not from /etc/protocols: keys must be spelled the same on every machine. */
static const char *const protocols[UINT8_MAX + 1] = {
	[IPPROTO_ICMP] = "icmp",     [IPPROTO_IGMP] = "igmp",
	[IPPROTO_IPIP] = "ipip",     [IPPROTO_TCP] = "tcp",
	[IPPROTO_UDP] = "udp",	     [IPPROTO_DCCP] = "dccp",
	[IPPROTO_IPV6] = "ipv6",     [IPPROTO_GRE] = "gre",
	[IPPROTO_ESP] = "esp",	     [IPPROTO_AH] = "ah",
	[IPPROTO_ICMPV6] = "icmpv6", [89] = "ospf",
	[IPPROTO_PIM] = "pim",	     [112] = "vrrp",
	[IPPROTO_SCTP] = "sctp",     [IPPROTO_UDPLITE] = "udplite",
};

static const char *const flag_names[] = {"syn", "ack", "rst", "fin", "none"};
static const uint32_t flag_bits[] = {WEIR_TCP_SYN, WEIR_TCP_ACK, WEIR_TCP_RST, WEIR_TCP_FIN, 0};

int weir_parse_service(const char *text, uint32_t *service)
{
	struct weir_label name;
	size_t length = strcspn(text, "/");
	const char *detail = text + length + 1;
	uint64_t protocol, port;

	snprintf(name.text, sizeof(name.text), "%.*s", (int)length, text);
	int known = weir_find_name(protocols, WEIR_LENGTH(protocols), name.text);

	/* A bare number is more likely a port than a protocol, so a protocol's number has a prefix. */
	if (known >= 0)
		protocol = known;
	else if (strncasecmp(name.text, "proto", 5) != 0 ||
		 weir_parse_integer(name.text + 5, "", 0, UINT8_MAX, &protocol))
		return weir_bad_input(
			"\"%.80s\" names no protocol; write one like tcp/443, udp/fragment, icmp or proto47",
			text);
	*service = (uint32_t)protocol << 24;
	if (!text[length])
		return 0;
	if (strcasecmp(detail, "fragment") == 0) {
		*service |= WEIR_SERVICE_FRAGMENT;
		return 0;
	}
	if (!weir_has_ports(protocol))
		return weir_bad_input("%s has no ports; write it without \"/%.20s\"", name.text, detail);
	WEIR_TRY(weir_parse_integer(detail, "a port", 0, UINT16_MAX, &port));
	*service |= WEIR_SERVICE_PORT | (uint32_t)port;
	return 0;
}

struct weir_label weir_format_service(uint32_t service)
{
	struct weir_label label;
	const char *name = protocols[service >> 24];
	int used = name ? snprintf(label.text, sizeof(label.text), "%s", name)
			: snprintf(label.text, sizeof(label.text), "proto%u", service >> 24);

	if (service & WEIR_SERVICE_PORT)
		snprintf(label.text + used, sizeof(label.text) - used, "/%u", service & UINT16_MAX);
	else if (service & WEIR_SERVICE_FRAGMENT)
		snprintf(label.text + used, sizeof(label.text) - used, "/fragment");
	return label;
}

int weir_parse_tcp_flags(const char *text, uint32_t *flags)
{
	uint32_t named;

	if (!weir_scan_names(flag_names, WEIR_LENGTH(flag_names), text, &named))
		return weir_bad_input(
			"\"%.80s\" are not TCP flags; join syn, ack, rst and fin by commas, or write none",
			text);
	*flags = WEIR_TCP_PRESENT;
	for (size_t i = 0; i < WEIR_LENGTH(flag_bits); i++)
		if (named >> i & 1)
			*flags |= flag_bits[i];
	return 0;
}

struct weir_label weir_format_tcp_flags(uint32_t flags)
{
	uint32_t named = 0;

	for (size_t i = 0; i < WEIR_LENGTH(flag_bits); i++)
		if (flag_bits[i] ? flags & flag_bits[i] : !named)
			named |= 1U << i;
	return weir_join_names(flag_names, WEIR_LENGTH(flag_names), named);
}
