#include "capture/remedies.h"

#include <math.h>

#include "capture/ports.h"

/* A rule is offered for this share of the packets, or for that one of the bytes with fewer packets. */
#define LEAST_SHARE 0.03
#define LEAST_BYTE_SHARE 0.1
#define LEAST_SHARE_WITH_BYTES 0.005
/* A field narrows a rule if this much of the flood still matches. */
#define KEPT_SHARE 0.98
/* Sources are named where a few of them send this much of their kind of flood. */
#define SOURCES_SHARE 0.9
/* With this much of the flood covered, the rest is not worth a rule that real clients match. */
#define ENOUGH_SHARE 0.92
#define WIDEST_VICTIM4 16
#define WIDEST_VICTIM6 32
#define LOWEST_LIMIT 100
#define HIGHEST_BLIND_LIMIT 10000

struct search {
	const struct weir_crowd *all, *flood, *ordinary;
	double covered; /* Packets of the flood. */
	struct weir_remedies *remedies;
	/* Parts of the flood that one rule each would cover. */
	WEIR_VECTOR(struct lead {
		struct weir_remedy remedy;
		double weight;
	})
	leads;
};

static struct weir_crowd matching(const struct weir_crowd *crowd, const struct weir_selector *selector)
{
	struct weir_match match = weir_selector_match(selector);
	struct weir_crowd found = {0};

	WEIR_EACH(member, crowd)
		if (weir_match_holds(&match, &(*member)->packet))
			weir_crowd_add(&found, *member);
	return found;
}

static double packets_matching(const struct weir_crowd *crowd, const struct weir_selector *selector)
{
	WEIR_AUTO_CROWD found = matching(crowd, selector);

	return found.packets;
}

static struct weir_selector with_service(struct weir_selector selector, enum weir_field field,
					 uint32_t service)
{
	selector.given |= 1U << field;
	*(field == WEIR_FIELD_SPORT ? &selector.sport : &selector.dport) = service;
	return selector;
}

/* Each field that a rule need not have is one more for the attacker to change, so it must spare someone. */
static void narrow_by_port(const struct search *search, const struct weir_crowd *part, enum weir_field field,
			   struct weir_selector *selector)
{
	WEIR_AUTO_CROWDS ports =
		weir_crowd_split(part, field == WEIR_FIELD_SPORT ? WEIR_BY_SPORT : WEIR_BY_DPORT, 0.5);
	struct weir_selector narrower = with_service(*selector, field, weir_crowd_word(ports.items));

	if (!ports.items->scattered && ports.items->packets >= KEPT_SHARE * part->packets &&
	    packets_matching(search->ordinary, &narrower) < packets_matching(search->ordinary, selector))
		*selector = narrower;
}

static void add_lead(struct search *search, const struct weir_crowd *part, struct weir_selector selector)
{
	struct weir_prefix victim = weir_crowd_prefix(part, WEIR_BY_DESTINATION, KEPT_SHARE);

	if (!weir_selector_has(&selector, WEIR_FIELD_SOURCE) &&
	    victim.length >= (victim.address.family == WEIR_IPV4 ? WIDEST_VICTIM4 : WIDEST_VICTIM6)) {
		selector.given |= 1U << WEIR_FIELD_DESTINATION;
		selector.destination = victim;
	}
	narrow_by_port(search, part, WEIR_FIELD_DPORT, &selector);
	narrow_by_port(search, part, WEIR_FIELD_SPORT, &selector);
	*WEIR_PUSH(&search->leads) =
		(struct lead){{selector, part->items[0]->flood}, weir_crowd_share(part, search->all)};
}

/* Splits by a trait into the crowds that deserve a rule each, and the scattered rest. */
static struct weir_crowds split_large(const struct search *search, const struct weir_crowd *part,
				      enum weir_trait trait)
{
	return weir_crowd_split(part, trait, LEAST_SHARE / weir_crowd_share(part, search->all));
}

/* How many rules the sources take, or SIZE_MAX where they do not explain the part. */
static size_t rules_for(const struct weir_crowds *sources, const struct weir_crowd *part)
{
	const struct weir_crowd *last = &sources->items[sources->count - 1];
	size_t count = sources->count - last->scattered;

	return count > WEIR_MOST_REMEDIES ||
			       (last->scattered && last->packets > (1 - SOURCES_SHARE) * part->packets)
		       ? SIZE_MAX
		       : count;
}

static bool lead_to_sources(struct search *search, const struct weir_crowd *kind)
{
	WEIR_AUTO_CROWDS hosts = split_large(search, kind, WEIR_BY_SOURCE);
	WEIR_AUTO_CROWDS networks = split_large(search, kind, WEIR_BY_NET);
	size_t by_host = rules_for(&hosts, kind), by_network = rules_for(&networks, kind);

	if (by_host == SIZE_MAX && by_network == SIZE_MAX)
		return false;
	/* A network takes neighbours with it, so it must save several rules. */
	WEIR_EACH(source, by_network <= by_host / 4 ? &networks : &hosts) {
		struct weir_prefix prefix = weir_crowd_prefix(source, WEIR_BY_SOURCE, KEPT_SHARE);

		if (!source->scattered)
			add_lead(search, source, weir_selector_of_source(&prefix));
	}
	return true;
}

/* The packets share their protocol and their TCP flags. */
static void lead_to_ports(struct search *search, const struct weir_crowd *part, enum weir_field side)
{
	WEIR_AUTO_CROWDS ports =
		split_large(search, part, side == WEIR_FIELD_SPORT ? WEIR_BY_SPORT : WEIR_BY_DPORT);
	const struct weir_packet *packet = &part->items[0]->packet;
	struct weir_selector flags = {.given = packet->tcp_flags ? 1U << WEIR_FIELD_TCP_FLAGS : 0,
				      .tcp_flags = packet->tcp_flags};
	struct weir_selector whole =
		packet->tcp_flags ? flags : with_service(flags, side, packet->sport >> 24 << 24);

	if (!weir_has_ports(packet->sport >> 24) || ports.count > WEIR_MOST_REMEDIES) {
		add_lead(search, part, whole);
		return;
	}
	WEIR_EACH(port, &ports)
		if (!port->scattered)
			add_lead(search, port, with_service(flags, side, weir_crowd_word(port)));
		else if (port->packets > (1 - SOURCES_SHARE) * part->packets)
			add_lead(search, port, whole);
}

static void follow_kind(struct search *search, const struct weir_crowd *kind)
{
	enum weir_flood flood = kind->items[0]->flood;
	/* Reflectors are innocent, and others take their place. */
	bool reflected = flood == WEIR_REFLECTION || flood == WEIR_SYN_ACK_REFLECTION;

	if (!reflected && lead_to_sources(search, kind))
		return;
	WEIR_AUTO_CROWDS protocols = weir_crowd_split(kind, WEIR_BY_PROTOCOL, 0);

	WEIR_EACH(protocol, &protocols) {
		WEIR_AUTO_CROWDS flags = weir_crowd_split(protocol, WEIR_BY_FLAGS, 0);

		WEIR_EACH(part, &flags)
			lead_to_ports(search, part,
				      reflected || flood == WEIR_FRAGMENT_FLOOD ? WEIR_FIELD_SPORT
										: WEIR_FIELD_DPORT);
	}
}

/* Whether real clients send such packets, even if the sample shows none. */
static bool clients_match(const struct weir_remedy *remedy)
{
	const struct weir_selector *selector = &remedy->selector;

	if (weir_selector_has(selector, WEIR_FIELD_SOURCE))
		return false;
	if (remedy->flood == WEIR_REFLECTION)
		return weir_port_of(selector->sport).uses != WEIR_PORT_REFLECTS;
	return remedy->flood != WEIR_FLAG_FLOOD ||
	       (selector->tcp_flags & WEIR_TCP_FLAGS) == (WEIR_TCP_FIN | WEIR_TCP_ACK);
}

/* Twice what the real clients were seen to send, or a hundredth of the flood: 1, 2 or 5 and zeros. */
static uint64_t limit_for(double rate, double ordinary_share)
{
	double least = fmax(2 * rate * ordinary_share, fmin(rate / 100, HIGHEST_BLIND_LIMIT));
	uint64_t limit = LOWEST_LIMIT;

	for (int step = 0; (double)limit < least && limit < WEIR_MOST_PPS; step++)
		limit = step % 3 == 1 ? limit * 5 / 2 : limit * 2;
	return limit;
}

/* A limit inside a wider limit adds nothing. */
static void drop_limits_within(struct search *search, const struct weir_crowd *wider)
{
	struct weir_remedies *remedies = search->remedies;
	size_t kept = 0;

	WEIR_EACH(remedy, remedies)
		if (!remedy->limit.packets || packets_matching(wider, &remedy->selector) <
						      packets_matching(search->all, &remedy->selector))
			remedies->items[kept++] = *remedy;
	remedies->count = kept;
}

static void consider(struct search *search, struct weir_remedy remedy)
{
	WEIR_AUTO_CROWD matched = matching(search->all, &remedy.selector);
	double ordinary = packets_matching(search->ordinary, &remedy.selector);

	WEIR_CROWD_WHERE(gain, &matched, it->flood && !it->covered);
	double share = weir_share(gain.packets, search->all->packets);

	if (share < (weir_share(gain.bytes, search->all->bytes) >= LEAST_BYTE_SHARE ? LEAST_SHARE_WITH_BYTES
										    : LEAST_SHARE) ||
	    ordinary > gain.packets)
		return;

	bool shared = ordinary > 0 || clients_match(&remedy);

	if (shared && search->covered >= ENOUGH_SHARE * search->flood->packets &&
	    weir_share(gain.bytes, search->all->bytes) < LEAST_BYTE_SHARE)
		return;
	WEIR_EACH(member, &gain)
		(*member)->covered = true;
	search->covered += gain.packets;
	drop_limits_within(search, &matched);
	remedy.share = weir_share(matched.packets, search->all->packets);
	remedy.byte_share = weir_share(matched.bytes, search->all->bytes);
	remedy.collateral = weir_share(ordinary, search->ordinary->packets);
	if (shared)
		remedy.limit.packets = limit_for(weir_crowd_rate(&matched), ordinary / matched.packets);
	search->remedies->items[search->remedies->count++] = remedy;
}

static int by_weight(const void *a, const void *b)
{
	const struct lead *first = a, *second = b;

	return first->weight != second->weight
		       ? (first->weight < second->weight ? 1 : -1)
		       : weir_selector_compare(&first->remedy.selector, &second->remedy.selector);
}

void weir_remedies_find(const struct weir_crowd *all, struct weir_remedies *remedies)
{
	WEIR_CROWD_WHERE(flood, all, it->flood);
	WEIR_CROWD_WHERE(ordinary, all, !it->flood && !it->outbound);
	WEIR_AUTO_CROWDS kinds = weir_crowd_split(&flood, WEIR_BY_FLOOD, 0);
	struct search search = {all, &flood, &ordinary, .remedies = remedies};

	remedies->count = 0;
	WEIR_EACH(kind, &kinds)
		follow_kind(&search, kind);
	if (search.leads.count)
		qsort(search.leads.items, search.leads.count, sizeof(*search.leads.items), by_weight);
	WEIR_EACH(lead, &search.leads)
		if (remedies->count < WEIR_MOST_REMEDIES)
			consider(&search, lead->remedy);
	free(search.leads.items);
}

struct weir_label weir_remedy_name(const struct weir_remedy *remedy)
{
	static const char *const names[WEIR_FLOODS] = {
		[WEIR_REFLECTION] = "reflection",     [WEIR_FRAGMENT_FLOOD] = "IP fragments",
		[WEIR_SYN_FLOOD] = "SYN flood",	      [WEIR_SYN_ACK_REFLECTION] = "SYN-ACK reflection",
		[WEIR_ACK_FLOOD] = "ACK flood",	      [WEIR_RST_FLOOD] = "RST flood",
		[WEIR_FLAG_FLOOD] = "TCP flag flood", [WEIR_UDP_FLOOD] = "UDP flood",
		[WEIR_ICMP_FLOOD] = "ICMP flood",     [WEIR_PROTOCOL_FLOOD] = "IP protocol flood",
	};
	const char *service = weir_port_of(remedy->selector.sport).name;
	struct weir_label label;

	if (remedy->flood == WEIR_REFLECTION)
		snprintf(label.text, sizeof(label.text), "%s %s", service ? service : "UDP",
			 names[remedy->flood]);
	else
		snprintf(label.text, sizeof(label.text), "%s", names[remedy->flood]);
	return label;
}
