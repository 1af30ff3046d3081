#include "capture/signs.h"

#include <netinet/in.h>

#include "base/keymap.h"

/* The shortest real TCP connection brings more packets than this. */
#define FEW_PACKETS 3
#define DENSE_WEIGHT 2
/* An eighth of all random IPv4 addresses are impossible. */
#define SPOOFED_SHARE 0.02
#define CROWDED_SOURCES 50
#define TUNNEL_LENGTH 1000

/* Less than this is chance, or the scans that every address gets. */
#define LEAST_KIND_SHARE 0.1
#define LEAST_KIND_SHARE_IN_A_FLOOD 0.03
#define LEAST_FLOOD_SPECIMENS 100
#define LEAST_FLOOD_SHARE 0.25

static bool is_multicast(const struct weir_key *address)
{
	return address->high >> 56 >= (address->family == WEIR_IPV4 ? 224 : 255);
}

static bool is_impossible(const struct weir_key *source)
{
	return is_multicast(source) || source->high >> 56 == 0 ||
	       (source->family == WEIR_IPV4 && source->high >> 56 == 127);
}

struct weir_signs weir_signs_of(const struct weir_crowd *crowd)
{
	double brief = 0, strangers = 0, impossible = 0;

	WEIR_EACH(member, crowd) {
		const struct weir_specimen *specimen = *member;

		brief += specimen->brief * specimen->weight;
		strangers += specimen->stranger * specimen->weight;
		impossible +=
			(specimen->stranger && is_impossible(&specimen->packet.source)) * specimen->weight;
	}
	return (struct weir_signs){
		.brief = weir_share(brief, crowd->packets),
		.strangers = weir_share(strangers, crowd->packets),
		.same_length = weir_crowd_sameness(crowd, WEIR_BY_LENGTH),
		.mean_length = weir_share(crowd->bytes, crowd->packets),
		.rate = weir_crowd_rate(crowd),
		.sources = weir_crowd_variety(crowd, WEIR_BY_SOURCE),
		.spoofed = weir_share(impossible, crowd->packets) >= SPOOFED_SHARE,
		.dense = crowd->packets <= DENSE_WEIGHT * (double)crowd->count,
	};
}

void weir_crowd_mark(const struct weir_crowd *crowd, enum weir_flood flood)
{
	WEIR_EACH(member, crowd)
		(*member)->flood = flood;
}

void weir_crowd_clear_sources(const struct weir_crowd *crowd, bool (*vouching)(const struct weir_specimen *),
			      double share)
{
	WEIR_AUTO_CROWDS sources = weir_crowd_split(crowd, WEIR_BY_SOURCE, 0);

	WEIR_EACH(source, &sources) {
		size_t vouchers = 0;

		WEIR_EACH(member, source)
			vouchers += vouching(*member);
		WEIR_EACH(member, source)
			(*member)->cleared = (double)vouchers >= share * (double)source->count;
	}
}

static uint32_t count_of(const struct weir_keymap *counts, const struct weir_key *address)
{
	const uint32_t *count = weir_keymap_find(counts, address);

	return count ? *count : 0;
}

/* A capture holds both directions. The host is the end that receives from more peers than the other. */
static void find_outbound(const struct weir_crowd *all)
{
	WEIR_CLEANUP(weir_keymap_free) struct weir_keymap standings = {0};
	WEIR_AUTO_CROWDS receivers = weir_crowd_split(all, WEIR_BY_DESTINATION, 0);

	/* Between equals it is the one that receives more packets, or else the first. */
	WEIR_EACH(receiver, &receivers)
		*(uint32_t *)weir_must(weir_keymap_insert(&standings, &receiver->key)) =
			weir_min(weir_crowd_variety(receiver, WEIR_BY_SOURCE), UINT16_MAX) << 16 |
			(weir_min(receiver->count, INT16_MAX) << 1 | (receiver->items[0] == all->items[0]));
	WEIR_EACH(member, all)
		(*member)->outbound = count_of(&standings, &(*member)->packet.source) >
				      count_of(&standings, &(*member)->packet.destination);
}

static void find_rare(const struct weir_crowd *inbound)
{
	WEIR_AUTO_CROWDS flows = weir_crowd_split(inbound, WEIR_BY_FLOW, 0);
	WEIR_AUTO_CROWDS sources = weir_crowd_split(inbound, WEIR_BY_SOURCE, 0);

	WEIR_EACH(flow, &flows)
		WEIR_EACH(member, flow)
			(*member)->brief = flow->count <= FEW_PACKETS;
	WEIR_EACH(source, &sources)
		WEIR_EACH(member, source)
			(*member)->stranger = source->count <= FEW_PACKETS;
}

/* ICMP, and tunnels. A real tunnel has few ends, and many sizes, full packets, or replies. */
static void mark_portless(const struct weir_crowd *crowd, uint32_t protocol, const struct weir_crowd *sent)
{
	WEIR_CROWD_WHERE(replies, sent, it->packet.sport >> 24 == protocol);
	struct weir_signs signs = weir_signs_of(crowd);
	bool icmp = protocol == IPPROTO_ICMP || protocol == IPPROTO_ICMPV6;
	bool crowded =
		signs.sources >= CROWDED_SOURCES && (protocol != IPPROTO_ESP || signs.strangers >= WEIR_MOST);
	bool monotonous = signs.same_length >= WEIR_NEARLY_ALL &&
			  ((signs.mean_length < TUNNEL_LENGTH && replies.packets < crowd->packets / 2) ||
			   signs.sources >= WEIR_MANY_SOURCES);

	if ((crowded && signs.rate >= WEIR_NOISE_RATE) ||
	    ((icmp || monotonous) && signs.rate >= WEIR_HEAVY_RATE))
		weir_crowd_mark(crowd, icmp ? WEIR_ICMP_FLOOD : WEIR_PROTOCOL_FLOOD);
}

static bool is_fragment(const struct weir_specimen *specimen)
{
	return specimen->packet.sport & WEIR_SERVICE_FRAGMENT;
}

static bool is_honest_and_whole(const struct weir_specimen *specimen)
{
	return !is_fragment(specimen) && !specimen->flood;
}

/* A later fragment shares the fate of the first, of which a datagram of 64 KB has one in 45. */
static void mark_fragments(const struct weir_crowd *crowd)
{
	weir_crowd_clear_sources(crowd, is_honest_and_whole, 0.02);
	WEIR_CROWD_WHERE(orphans, crowd, is_fragment(it) && !it->cleared);
	weir_crowd_mark(&orphans, WEIR_FRAGMENT_FLOOD);
}

static void mark_protocol(const struct weir_crowd *crowd, const struct weir_crowd *sent)
{
	uint32_t protocol = weir_crowd_word(crowd) >> 24;

	if (protocol != WEIR_IP_TCP && protocol != WEIR_IP_UDP) {
		mark_portless(crowd, protocol, sent);
		return;
	}
	/* A short snap length may have cut the ports off. Nothing is known of such a packet. */
	WEIR_CROWD_WHERE(whole, crowd, it->packet.sport & WEIR_SERVICE_PORT);
	if (protocol == WEIR_IP_TCP)
		weir_mark_tcp(&whole);
	else
		weir_mark_udp(&whole, sent);
	if (whole.count < crowd->count)
		mark_fragments(crowd);
}

static void forget_trifles(const struct weir_crowd *inbound)
{
	WEIR_CROWD_WHERE(suspects, inbound, it->flood);
	/* Where a flood is most of the packets, the background is no longer a large part of them. */
	double least =
		suspects.packets > inbound->packets / 2 ? LEAST_KIND_SHARE_IN_A_FLOOD : LEAST_KIND_SHARE;
	WEIR_AUTO_CROWDS kinds = weir_crowd_split(inbound, WEIR_BY_FLOOD, least);

	WEIR_EACH(kind, &kinds)
		if (kind->scattered)
			weir_crowd_mark(kind, WEIR_NO_FLOOD);
	WEIR_CROWD_WHERE(flood, inbound, it->flood);
	if (flood.count < LEAST_FLOOD_SPECIMENS || weir_crowd_share(&flood, inbound) < LEAST_FLOOD_SHARE)
		weir_crowd_mark(&flood, WEIR_NO_FLOOD);
}

void weir_mark_floods(const struct weir_crowd *all, bool one_way)
{
	if (!one_way)
		find_outbound(all);
	WEIR_CROWD_WHERE(sent, all, it->outbound);
	WEIR_CROWD_WHERE(inbound, all, !it->outbound);
	/* Routing, discovery and television are the link's own business. */
	WEIR_CROWD_WHERE(aimed, &inbound, !is_multicast(&it->packet.destination) && !it->packet.neighbourly);
	WEIR_AUTO_CROWDS protocols = weir_crowd_split(&aimed, WEIR_BY_PROTOCOL, 0);

	find_rare(&aimed);
	WEIR_EACH(protocol, &protocols)
		mark_protocol(protocol, &sent);
	forget_trifles(&inbound);
}
