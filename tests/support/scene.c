#include "support/scene.h"

#include <string.h>

#include "support/flows.h"
#include "support/random.h"

#define ANY 0
#define TCP(port) (WEIR_IP_TCP << 24 | (port))
#define UDP(port) (WEIR_IP_UDP << 24 | (port))

static const struct habit {
	uint32_t sport, dport; /* As they arrive. ANY is a new port for each conversation. */
	uint32_t peers, longest_talk;
	uint32_t usual_length, usual_percent, longest;
	bool host_begins, lasting; /* A lasting connection is older than the scene, and outlives it. */
} habits[CALMS] = {
	[CALM_WEB_SERVER] = {TCP(ANY), TCP(443), 1000000, 20, 66, 70, 900},
	[CALM_WEB_CLIENT] = {TCP(443), TCP(ANY), 2000, 20, 1514, 60, 1514, true},
	[CALM_WEBSOCKETS] = {TCP(ANY), TCP(443), 1000000, 12, 66, 50, 300, .lasting = true},
	[CALM_DOWNLOAD] = {TCP(443), TCP(ANY), 1, 1000000, 1514, 100, 1514, true, true},
	[CALM_UPLOAD] = {TCP(ANY), TCP(8080), 1, 1000000, 66, 100, 66, .lasting = true},
	[CALM_DNS_SERVER] = {UDP(ANY), UDP(53), 100000, 1, 85, 10, 130},
	[CALM_RESOLVER] = {UDP(53), UDP(ANY), 5000, 1, 130, 10, 700, true},
	[CALM_NTP_SERVER] = {UDP(123), UDP(123), 1000000, 1, 90, 100, 90},
	[CALM_QUIC_SERVER] = {UDP(ANY), UDP(443), 1000000, 40, 1292, 30, 200},
	[CALM_QUIC_DOWNLOAD] = {UDP(443), UDP(ANY), 1, 1000000, 1292, 99, 200, true},
	[CALM_VPN] = {UDP(51820), UDP(51820), 200, 300, 1494, 95, 400},
	[CALM_GAME] = {UDP(27005), UDP(27015), 100, 200, 90, 30, 250},
	[CALM_CALLS] = {UDP(ANY), UDP(ANY), 1000, 200, 214, 100, 214},
	[CALM_TUNNEL] = {47U << 24, 47U << 24, 2, 100000, 1500, 80, 600},
};

static struct weir_key host_of(const struct scene *scene)
{
	return address_named(scene->family == WEIR_IPV4 ? SCENE_HOST4 : SCENE_HOST6);
}

/* Always the same for one number, and an address that a real host could have. */
static struct weir_key peer_of(const struct scene *scene, uint64_t number)
{
	uint64_t bits = weir_mix(number + 1);

	if (scene->family == WEIR_IPV6)
		return (struct weir_key){1ULL << 61 | bits >> 4, bits, WEIR_IPV6};
	return weir_key_of_word((11 + bits % 110) << 24 | bits >> 40);
}

static uint32_t port_of(struct scene *scene, uint32_t service)
{
	if (!weir_has_ports(service >> 24))
		return service;
	return service | WEIR_SERVICE_PORT |
	       (service & UINT16_MAX ? 0 : 32768 + random_below(&scene->random, 28000));
}

static void add(struct scene *scene, struct weir_packet packet, uint64_t time, bool attack)
{
	*WEIR_PUSH(scene) = (struct scene_packet){packet, time, attack};
}

static void converse(struct scene *scene, enum calm calm, size_t most)
{
	const struct habit *habit = &habits[calm];
	bool tcp = habit->sport >> 24 == WEIR_IP_TCP, handshakes = tcp && !habit->lasting;
	size_t count =
		weir_min(1 + random_below(&scene->random, habit->longest_talk), most) + (handshakes ? 4 : 0);
	uint64_t start = random_below(&scene->random, scene->duration);
	struct weir_packet packet = {
		.source = peer_of(scene, (uint64_t)calm << 32 | random_below(&scene->random, habit->peers)),
		.destination = host_of(scene),
		.sport = port_of(scene, habit->sport),
		.dport = port_of(scene, habit->dport),
	};

	for (size_t i = 0; i < count; i++) {
		uint64_t time = start + (scene->duration - start) * i / count;
		bool usual = random_below(&scene->random, 100) < habit->usual_percent;

		packet.length =
			usual ? habit->usual_length : 66 + random_below(&scene->random, habit->longest - 65);
		packet.tcp_flags = tcp ? WEIR_TCP_PRESENT | WEIR_TCP_ACK : 0;
		if (handshakes && i == 0)
			packet.tcp_flags =
				WEIR_TCP_PRESENT | WEIR_TCP_SYN | (habit->host_begins ? WEIR_TCP_ACK : 0);
		if (handshakes && i == count - 1)
			packet.tcp_flags |= WEIR_TCP_FIN;
		add(scene, packet, time, false);
		if (scene->both_ways)
			add(scene,
			    (struct weir_packet){packet.destination, packet.source,
						 packet.length < 200 ? 1400 : 80, 1, packet.dport,
						 packet.sport,
						 handshakes && i == 0 ? packet.tcp_flags ^ WEIR_TCP_ACK
								      : packet.tcp_flags},
			    time + 1, false);
	}
}

void scene_add_calm(struct scene *scene, enum calm calm, size_t packets)
{
	for (size_t end = scene->count + packets; scene->count < end;)
		converse(scene, calm, end - scene->count);
}

/* Takes ",name=N" out of the text. */
static uint64_t take_number(char *text, const char *name)
{
	char *found = strstr(text, name), *end;

	if (!found)
		return 0;
	uint64_t number = strtoull(found + strlen(name), &end, 10);

	memmove(found, end, strlen(end) + 1);
	return number;
}

void scene_add_flood(struct scene *scene, const char *text, size_t packets)
{
	WEIR_AUTO_FREE char *rest = weir_strdup(text);
	uint64_t hosts = take_number(rest, ",hosts="), spread = take_number(rest, ",spread="), time;
	uint64_t first_host = random_next(&scene->random);
	struct weir_key host = host_of(scene);
	struct weir_prefix victims =
		weir_prefix_of(&host, weir_family_bits(scene->family) - take_number(rest, ",carpet="));
	struct weir_packet packet;
	struct flow flow;

	if (flow_parse(&flow, rest))
		abort();
	if (!flow.sources.length && scene->family == WEIR_IPV6)
		flow.sources = prefix_named("2000::/3");
	flow.count = packets;
	while (flows_next(&flow, 1, &scene->random, &packet, &time)) {
		if (hosts)
			packet.source = peer_of(scene, first_host + random_below(&scene->random, hosts));
		packet.destination = random_address(&scene->random, &victims);
		packet.length = weir_max(packet.length, 60) + random_below(&scene->random, spread + 1);
		packet.sport = packet.sport ? packet.sport : packet.dport;
		packet.dport = packet.dport ? packet.dport : packet.sport;
		add(scene, packet, random_below(&scene->random, scene->duration), true);
	}
}

void scene_excerpt(struct scene *scene, uint64_t thinning, struct weir_excerpt *excerpt)
{
	*excerpt = (struct weir_excerpt){.duration = scene->duration};
	WEIR_EACH(item, scene)
		if (random_below(&scene->random, thinning) == 0)
			*WEIR_PUSH(excerpt) =
				(struct weir_specimen){item->packet, (double)thinning, item->time};
	weir_excerpt_sort(excerpt);
}

void scene_free(struct scene *scene)
{
	free(scene->items);
}
