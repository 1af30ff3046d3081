#include "capture/link.h"

#include <net/ethernet.h>
#include <pcap/dlt.h>
#include <pcap/nflog.h>
#include <pcap/sll.h>

#include "engine/host.h"

/* Where the link header ends, and the ethertype of what follows: zero for what is not IP. */
struct payload {
	uint32_t offset, ethertype;
};

struct weir_link_type {
	int dlt;
	uint32_t header_bytes; /* `find` may read this much. */
	struct payload (*find)(const struct weir_frame *frame);
};

static struct payload ip_at(const struct weir_frame *frame, uint32_t offset)
{
	int version = offset < frame->captured ? frame->bytes[offset] >> 4 : 0;

	return (struct payload){offset, version == 4 ? ETHERTYPE_IP : version == 6 ? ETHERTYPE_IPV6 : 0};
}

static struct payload find_raw(const struct weir_frame *frame)
{
	return ip_at(frame, 0);
}

static struct payload find_cooked(const struct weir_frame *frame)
{
	return (struct payload){SLL_HDR_LEN,
				weir_load16(frame->bytes + offsetof(struct sll_header, sll_protocol))};
}

static struct payload find_cooked2(const struct weir_frame *frame)
{
	return (struct payload){SLL2_HDR_LEN, weir_load16(frame->bytes)};
}

/* The address family is in either byte order, and each BSD has its own number for IPv6. */
static struct payload find_loopback(const struct weir_frame *frame)
{
	int family = frame->bytes[0] | frame->bytes[3];
	bool ip = family == 2 || family == 10 || family == 23 || family == 24 || family == 28 || family == 30;

	return ip ? ip_at(frame, 4) : (struct payload){4, 0};
}

/* libpcap has put each attribute's header into this machine's byte order. */
static struct payload find_nflog(const struct weir_frame *frame)
{
	nflog_tlv_t attribute;

	for (uint32_t at = sizeof(nflog_hdr_t); at + sizeof(attribute) <= frame->captured;
	     at += (attribute.tlv_length + 3U) & ~3U) {
		memcpy(&attribute, frame->bytes + at, sizeof(attribute));
		if (attribute.tlv_type == NFULA_PAYLOAD)
			return ip_at(frame, at + sizeof(attribute));
		if (attribute.tlv_length < sizeof(attribute))
			break;
	}
	return (struct payload){0};
}

static const struct weir_link_type types[] = {
	{DLT_EN10MB},
	{DLT_RAW, 0, find_raw},
	{DLT_IPV4, 0, find_raw},
	{DLT_IPV6, 0, find_raw},
	{DLT_LINUX_SLL, SLL_HDR_LEN, find_cooked},
	{DLT_LINUX_SLL2, SLL2_HDR_LEN, find_cooked2},
	{DLT_NULL, 4, find_loopback},
	{DLT_LOOP, 4, find_loopback},
	{DLT_NFLOG, 0, find_nflog},
};

const struct weir_link_type *weir_link_type_of(int dlt)
{
	for (size_t i = 0; i < WEIR_LENGTH(types); i++)
		if (types[i].dlt == dlt)
			return &types[i];
	return NULL;
}

void weir_link_to_ethernet(const struct weir_link_type *type, struct weir_record *record, uint8_t *room)
{
	struct weir_frame *frame = &record->frame;

	if (!type->find)
		return;
	struct payload payload =
		frame->captured < type->header_bytes ? (struct payload){0} : type->find(frame);
	struct ether_header header = {.ether_type = htobe16(payload.ethertype)};
	uint32_t size = weir_min(frame->captured - payload.offset, WEIR_LONGEST_RECORD);

	memcpy(room, &header, sizeof(header));
	memcpy(room + sizeof(header), frame->bytes + payload.offset, size);
	frame->bytes = room;
	frame->captured = sizeof(header) + size;
	record->growth = (int32_t)sizeof(header) - (int32_t)payload.offset;
}
