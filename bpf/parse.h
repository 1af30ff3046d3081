/* From a frame to a weir_packet, by its outermost IP header. */
#pragma once

#include "trip.h"

enum weir_ethertype {
	WEIR_ETH_IPV4 = 0x0800,
	WEIR_ETH_VLAN = 0x8100,
	WEIR_ETH_IPV6 = 0x86dd,
	WEIR_ETH_MPLS = 0x8847,
	WEIR_ETH_MPLS_MULTICAST = 0x8848,
	WEIR_ETH_PPPOE = 0x8864,
	WEIR_ETH_QINQ = 0x88a8,
	WEIR_ETH_QINQ_OLD = 0x9100,
	WEIR_ETH_UNLABELLED = 0x10000, /* Only the version nibble tells what follows. */
};

#define WEIR_ETHERNET_BYTES 14
#define WEIR_IPV4_BYTES 20
#define WEIR_IPV6_BYTES 40
#define WEIR_TCP_FLAGS_END 14
#define WEIR_SMALLEST_MTU 576
/* The kernel counts them in 16 bits. */
#define WEIR_MOST_SEGMENTS 65535
/* Enough to reach the end of any frame: a stack of headers must not hide a source from its rule. */
#define WEIR_MAX_HEADERS 16384

/* Where a walk over headers stands: at one of this type. */
struct weir_cursor {
	weir_env *env;
	uint32_t offset, type;
	uint32_t later_fragment;
};

WEIR_INLINE bool weir_is_vlan(uint32_t type)
{
	return type == WEIR_ETH_VLAN || type == WEIR_ETH_QINQ || type == WEIR_ETH_QINQ_OLD;
}

WEIR_INLINE uint32_t weir_type_of_version(uint8_t first_byte)
{
	return first_byte >> 4 == 4 ? WEIR_ETH_IPV4 : first_byte >> 4 == 6 ? WEIR_ETH_IPV6 : 0;
}

WEIR_INLINE bool weir_ipv4_is_later_fragment(const uint8_t *ip)
{
	return weir_load16(ip + 6) & 0x1fff;
}

/* What follows such a fragment in its frame is padding. Linux drops the IPv6 kind by itself. */
WEIR_INLINE bool weir_ipv4_hides_tcp_flags(const uint8_t *ip)
{
	return (weir_load16(ip + 6) & 0x3fff) == 0x2000 && ip[9] == WEIR_IP_TCP &&
	       weir_load16(ip + 2) < (ip[0] & 0xf) * 4 + WEIR_TCP_FLAGS_END;
}

WEIR_INLINE void weir_decode_ipv4(const uint8_t *ip, struct weir_packet *packet)
{
	packet->source = weir_key_of_word(weir_load32(ip + 12));
	packet->destination = weir_key_of_word(weir_load32(ip + 16));
}

WEIR_INLINE void weir_decode_ipv6(const uint8_t *ip, struct weir_packet *packet)
{
	packet->source = (struct weir_key){weir_load64(ip + 8), weir_load64(ip + 16), WEIR_IPV6};
	packet->destination = (struct weir_key){weir_load64(ip + 24), weir_load64(ip + 32), WEIR_IPV6};
}

WEIR_INLINE void weir_decode_ports(const uint8_t *transport, uint32_t protocol, struct weir_packet *packet)
{
	packet->sport = protocol << 24 | WEIR_SERVICE_PORT | weir_load16(transport);
	packet->dport = protocol << 24 | WEIR_SERVICE_PORT | weir_load16(transport + 2);
}

WEIR_INLINE void weir_decode_tcp_flags(const uint8_t *tcp, struct weir_packet *packet)
{
	packet->tcp_flags = WEIR_TCP_PRESENT | (tcp[13] & WEIR_TCP_FLAGS);
}

static long weir_skip_link_header(uint32_t round, struct weir_cursor *cursor)
{
	_Alignas(8) uint8_t header[8];

	if (!weir_frame_copy(cursor->env, cursor->offset, header, sizeof(header)))
		return 1;
	if (weir_is_vlan(cursor->type)) {
		cursor->type = weir_load16(header + 2);
		cursor->offset += 4;
	} else if (cursor->type == WEIR_ETH_MPLS || cursor->type == WEIR_ETH_MPLS_MULTICAST) {
		if (header[2] & 1)
			cursor->type = WEIR_ETH_UNLABELLED;
		cursor->offset += 4;
	} else if (cursor->type == WEIR_ETH_PPPOE) {
		/* PPP may leave out the leading zero of its protocol, which is odd. */
		uint32_t protocol = header[6] & 1 ? header[6] : weir_load16(header + 6);

		cursor->type = protocol == 0x21 ? WEIR_ETH_IPV4 : protocol == 0x57 ? WEIR_ETH_IPV6 : 0;
		cursor->offset += 8 - (header[6] & 1);
	} else {
		if (cursor->type == WEIR_ETH_UNLABELLED)
			cursor->type = weir_type_of_version(header[0]);
		return 1;
	}
	return 0;
}

static long weir_skip_extension(uint32_t round, struct weir_cursor *cursor)
{
	_Alignas(8) uint8_t header[8];
	uint32_t type = cursor->type;

	if (type != WEIR_IP_HOP_BY_HOP && type != WEIR_IP_ROUTING && type != WEIR_IP_FRAGMENT &&
	    type != WEIR_IP_AH && type != WEIR_IP_OPTIONS)
		return 1;
	if (!weir_frame_copy(cursor->env, cursor->offset, header, sizeof(header)))
		return 1;
	cursor->type = header[0];
	if (type == WEIR_IP_FRAGMENT) {
		cursor->offset += 8;
		cursor->later_fragment = weir_load16(header + 2) >> 3;
		return cursor->later_fragment ? 1 : 0;
	}
	cursor->offset += type == WEIR_IP_AH ? (header[1] + 2) * 4 : (header[1] + 1) * 8;
	return 0;
}

/* Generic mode sees what GRO and GSO glued together. Each segment repeated the headers. */
WEIR_INLINE void weir_estimate_segments(weir_env *env, uint64_t ip_offset, uint64_t payload_offset,
					struct weir_packet *packet)
{
	if (!(WEIR_SETTINGS(env)->features & WEIR_AGGREGATES) || packet->length <= WEIR_SMALLEST_MTU)
		return;
	uint64_t longest = ip_offset + weir_link_mtu(env);

	if (packet->length > longest && longest > payload_offset)
		packet->segments =
			weir_min((packet->length - payload_offset - 1) / (longest - payload_offset) + 1,
				 WEIR_MOST_SEGMENTS);
}

WEIR_INLINE void weir_parse_transport(const struct weir_cursor *cursor, uint32_t ip_offset, bool on_link,
				      struct weir_packet *packet)
{
	_Alignas(8) uint8_t header[WEIR_TCP_FLAGS_END];
	uint32_t protocol = cursor->type;

	packet->sport = packet->dport = protocol << 24 | (cursor->later_fragment ? WEIR_SERVICE_FRAGMENT : 0);
	if (cursor->later_fragment || !weir_frame_copy(cursor->env, cursor->offset, header, 4))
		return;
	/* RFC 4861: types 133 to 137, and only with the hop limit that no router has lowered. */
	packet->neighbourly = on_link && protocol == WEIR_IP_ICMPV6 && header[0] >= 133 && header[0] <= 137;
	if (weir_has_ports(protocol))
		weir_decode_ports(header, protocol, packet);
	if (protocol == WEIR_IP_UDP)
		weir_estimate_segments(cursor->env, ip_offset, cursor->offset + 8, packet);
	if (protocol == WEIR_IP_TCP && !packet->tcp_flags &&
	    weir_frame_copy(cursor->env, cursor->offset, header, sizeof(header))) {
		weir_decode_tcp_flags(header, packet);
		weir_estimate_segments(cursor->env, ip_offset, cursor->offset + (header[12] >> 4) * 4,
				       packet);
	}
}

/* Parses any frame, across its buffers. Returns an enum weir_parsed; the length is always set. */
WEIR_OUTLINE int weir_parse_any(weir_env *env, struct weir_packet *packet)
{
	struct weir_cursor cursor = {.env = env, .type = WEIR_ETH_UNLABELLED};
	_Alignas(8) uint8_t header[WEIR_IPV6_BYTES];
	bool on_link = false;

	if (!packet)
		return WEIR_MALFORMED;
	*packet = (struct weir_packet){.length = weir_frame_length(env, UINT64_MAX), .segments = 1};
	if (!(WEIR_SETTINGS(env)->features & WEIR_RAW_IP)) {
		if (!weir_frame_copy(env, 0, header, WEIR_ETHERNET_BYTES))
			return WEIR_MALFORMED;
		cursor.type = weir_load16(header + 12);
		cursor.offset = WEIR_ETHERNET_BYTES;
	}
	weir_repeat(WEIR_MAX_HEADERS, weir_skip_link_header, &cursor);

	uint32_t ip_offset = cursor.offset;

	if (cursor.type == WEIR_ETH_IPV4) {
		if (!weir_frame_copy(env, ip_offset, header, WEIR_IPV4_BYTES) || header[0] < 0x45 ||
		    header[0] > 0x4f)
			return WEIR_MALFORMED;
		weir_decode_ipv4(header, packet);
		cursor.type = header[9];
		cursor.offset += (header[0] & 0xf) * 4;
		cursor.later_fragment = weir_ipv4_is_later_fragment(header);
		packet->tcp_flags = weir_ipv4_hides_tcp_flags(header) ? WEIR_TCP_HIDDEN : 0;
	} else if (cursor.type == WEIR_ETH_IPV6) {
		if (!weir_frame_copy(env, ip_offset, header, WEIR_IPV6_BYTES) || header[0] >> 4 != 6)
			return WEIR_MALFORMED;
		weir_decode_ipv6(header, packet);
		on_link = header[7] == 255;
		cursor.type = header[6];
		cursor.offset += WEIR_IPV6_BYTES;
		weir_repeat(WEIR_MAX_HEADERS, weir_skip_extension, &cursor);
	} else {
		return WEIR_NOT_IP;
	}
	weir_parse_transport(&cursor, ip_offset, on_link, packet);
	return WEIR_PARSED;
}

WEIR_INLINE bool weir_needs_transport(const struct weir_trip *trip)
{
	return weir_uses(trip, WEIR_PORT_VIEWS | WEIR_PORT_VIEWS << WEIR_VIEWS | WEIR_MATCHES);
}

WEIR_INLINE bool weir_parse_common_transport(const uint8_t *header, const uint8_t *end, uint32_t protocol,
					     struct weir_packet *packet)
{
	if (protocol == WEIR_IP_TCP && header + WEIR_TCP_FLAGS_END <= end)
		weir_decode_tcp_flags(header, packet);
	else if (protocol != WEIR_IP_UDP || header + 4 > end)
		return false;
	weir_decode_ports(header, protocol, packet);
	return true;
}

/* Returns false for a frame that may be an aggregate. */
WEIR_INLINE bool weir_measure_common(const struct weir_trip *trip, uint64_t claimed,
				     struct weir_packet *packet)
{
	packet->length = weir_frame_length(trip->env, claimed);
	packet->segments = 1;
	return !weir_uses(trip, WEIR_AGGREGATES) || packet->length <= WEIR_SMALLEST_MTU;
}

WEIR_INLINE bool weir_parse_common_ipv4(const struct weir_trip *trip, const uint8_t *ip, uint64_t offset,
					struct weir_packet *packet)
{
	const uint8_t *end = weir_frame_end(trip->env);

	if (WEIR_UNLIKELY(ip + WEIR_IPV4_BYTES > end || ip[0] != 0x45))
		return false;
	if (weir_needs_transport(trip)) {
		if (weir_ipv4_is_later_fragment(ip))
			packet->sport = packet->dport = (uint32_t)ip[9] << 24 | WEIR_SERVICE_FRAGMENT;
		else if (!weir_has_ports(ip[9]))
			packet->sport = packet->dport = (uint32_t)ip[9] << 24;
		else if (weir_ipv4_hides_tcp_flags(ip) ||
			 !weir_parse_common_transport(ip + WEIR_IPV4_BYTES, end, ip[9], packet))
			return false;
	}
	weir_decode_ipv4(ip, packet);
	return weir_measure_common(trip, offset + weir_load16(ip + 2), packet);
}

WEIR_INLINE bool weir_parse_common_ipv6(const struct weir_trip *trip, const uint8_t *ip, uint64_t offset,
					struct weir_packet *packet)
{
	const uint8_t *end = weir_frame_end(trip->env);

	if (WEIR_UNLIKELY(ip + WEIR_IPV6_BYTES > end || ip[0] >> 4 != 6 ||
			  (ip[6] != WEIR_IP_UDP && ip[6] != WEIR_IP_TCP)))
		return false;
	if (weir_needs_transport(trip) &&
	    !weir_parse_common_transport(ip + WEIR_IPV6_BYTES, end, ip[6], packet))
		return false;
	weir_decode_ipv6(ip, packet);
	return weir_measure_common(trip, offset + WEIR_IPV6_BYTES + weir_load16(ip + 4), packet);
}

enum weir_common {
	WEIR_UNCOMMON, /* The frame needs weir_parse_any(). */
	WEIR_COMMON_IPV4,
	WEIR_COMMON_IPV6,
};

/*
 * Parses in place what nearly all frames are: plain IP behind at most one tag. It fills only the
 * fields that some feature reads.
 */
WEIR_INLINE enum weir_common weir_parse_common(const struct weir_trip *trip, struct weir_packet *ipv4,
					       struct weir_packet *ipv6)
{
	const uint8_t *frame = weir_frame_start(trip->env);
	uint64_t offset = 0;
	uint32_t type;

	if (WEIR_UNLIKELY(frame + WEIR_ETHERNET_BYTES + 4 > weir_frame_end(trip->env)))
		return WEIR_UNCOMMON;
	if (weir_uses(trip, WEIR_RAW_IP)) {
		type = weir_type_of_version(frame[0]);
	} else {
		type = weir_load16(frame + 12);
		offset = WEIR_ETHERNET_BYTES;
		if (WEIR_UNLIKELY(type == WEIR_ETH_VLAN)) {
			type = weir_load16(frame + 16);
			offset += 4;
		}
	}
	if (WEIR_LIKELY(type == WEIR_ETH_IPV4))
		return weir_parse_common_ipv4(trip, frame + offset, offset, ipv4) ? WEIR_COMMON_IPV4
										  : WEIR_UNCOMMON;
	return type == WEIR_ETH_IPV6 && weir_parse_common_ipv6(trip, frame + offset, offset, ipv6)
		       ? WEIR_COMMON_IPV6
		       : WEIR_UNCOMMON;
}
