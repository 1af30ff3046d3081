#include "support/frames.h"

#include <string.h>

#include "weir/rules.h"

#define SHORTEST_FRAME 60

static uint8_t *put(uint8_t *at, uint64_t value, int bytes)
{
	while (bytes--)
		*at++ = (uint8_t)(value >> bytes * 8);
	return at;
}

static uint8_t *put_ipv4(uint8_t *ip, const struct weir_packet *packet, uint32_t service, uint32_t length)
{
	uint32_t sum = 0;

	put(ip, 0x45000000 | length, 4);
	put(ip + 6, service & WEIR_SERVICE_FRAGMENT ? 185 : 0, 2);
	put(ip + 8, 64 << 8 | service >> 24, 2);
	put(ip + 12, packet->source.high >> 32, 4);
	put(ip + 16, packet->destination.high ? packet->destination.high >> 32 : 0xc6336401, 4);
	for (int i = 0; i < 20; i += 2)
		sum += ip[i] << 8 | ip[i + 1];
	put(ip + 10, ~(sum % 0xffff), 2);
	return ip + 20;
}

static uint8_t *put_ipv6(uint8_t *ip, const struct weir_packet *packet, uint32_t service, uint32_t length)
{
	bool fragment = service & WEIR_SERVICE_FRAGMENT, addressed = packet->destination.family == WEIR_IPV6;
	uint8_t *at = put(put(ip, 0x60000000, 4), length - 40, 2);

	at = put(put(at, fragment ? WEIR_IP_FRAGMENT : service >> 24, 1), 64, 1);
	at = put(put(at, packet->source.high, 8), packet->source.low, 8);
	at = put(at, addressed ? packet->destination.high : 0x20010db8ffff0000, 8);
	at = put(at, addressed ? packet->destination.low : 1, 8);
	return fragment ? put(put(at, (service & 0xff000000) | 185 << 3, 4), 1, 4) : at;
}

uint32_t frame_build(const struct weir_packet *packet, uint8_t frame[LONGEST_FRAME])
{
	bool ipv6 = packet->source.family == WEIR_IPV6;
	uint32_t service = packet->sport | packet->dport;

	if (!service)
		service = (uint32_t)(packet->tcp_flags ? WEIR_IP_TCP : WEIR_IP_UDP) << 24;
	bool tcp = service >> 24 == WEIR_IP_TCP;
	uint32_t headers = 14 + (ipv6 ? 40 : 20) + (tcp ? 20 : 8);
	uint32_t length =
		weir_min(weir_max(packet->length, weir_max(headers, SHORTEST_FRAME)), LONGEST_FRAME);

	memset(frame, 0, weir_min(length + 32, LONGEST_FRAME));
	uint8_t *ip = put(put(put(frame, 0x020000000001, 6), 0x020000000002, 6), ipv6 ? 0x86dd : 0x0800, 2);
	uint8_t *transport = (ipv6 ? put_ipv6 : put_ipv4)(ip, packet, service, length - 14);

	if ((service & WEIR_SERVICE_FRAGMENT) || !weir_has_ports(service >> 24))
		return length;
	put(transport, packet->sport & WEIR_SERVICE_PORT ? packet->sport : 40000, 2);
	put(transport + 2, packet->dport & WEIR_SERVICE_PORT ? packet->dport : 9, 2);
	if (tcp)
		put(transport + 12, 0x5000 | (packet->tcp_flags ? packet->tcp_flags & 0xff : WEIR_TCP_ACK),
		    2);
	else
		put(transport + 4, frame + length - transport, 2);
	return length;
}
