/* UDP has no handshake. What gives a flood away is who sends it, how often, and in which sizes. */
#include "capture/ports.h"
#include "capture/signs.h"

#define FEWEST_REFLECTORS 5
/* Frame lengths. Requests, and most answers that were asked for, are shorter than the first two. */
#define SHORT_LENGTH 150
#define LONG_LENGTH 400
#define AMPLIFIED_LENGTH 600
/* A client's socket talks to one server, so real answers spread over the ports. */
#define ONE_SOCKET_SHARE 0.2
#define FIRST_UNPRIVILEGED_PORT 1024

static bool is_reflection(const struct weir_crowd *crowd, struct weir_port port)
{
	struct weir_signs signs = weir_signs_of(crowd);
	double one_socket = weir_crowd_sameness(crowd, WEIR_BY_DPORT);
	bool many = signs.sources >= WEIR_MANY_SOURCES, converging = many && one_socket >= ONE_SOCKET_SHARE;

	WEIR_CROWD_WHERE(peers, crowd, it->packet.dport == it->packet.sport);
	if (signs.sources < FEWEST_REFLECTORS ||
	    (peers.packets >= WEIR_MOST * crowd->packets && signs.mean_length < SHORT_LENGTH))
		return false;
	if (port.number == WEIR_PORT_DNS)
		return converging || signs.mean_length >= AMPLIFIED_LENGTH ||
		       (signs.mean_length >= LONG_LENGTH && signs.same_length >= 0.5);
	if (port.number == WEIR_PORT_NTP)
		return converging || signs.mean_length >= SHORT_LENGTH;
	if (port.uses & WEIR_PORT_REFLECTS)
		return true;
	/* Clients of one service may share a source port too. */
	return many && one_socket < WEIR_NEARLY_ALL && signs.rate >= WEIR_NOISE_RATE &&
	       (signs.brief >= WEIR_MOST || (converging && signs.mean_length >= LONG_LENGTH));
}

static void judge_answers(const struct weir_crowd *crowd, const struct weir_crowd *sent)
{
	uint32_t service = weir_crowd_word(crowd);
	struct weir_port port = weir_port_of(service);

	WEIR_CROWD_WHERE(questions, sent, it->packet.dport == service && it->packet.sport != service);
	bool asked = questions.packets >= crowd->packets / 2;

	if (!asked && is_reflection(crowd, port)) {
		weir_crowd_mark(crowd, WEIR_REFLECTION);
		return;
	}
	/* A flood that merely forges a well-known source port must not hide behind it. */
	if (port.name && (asked || (port.uses & WEIR_PORT_NEEDED)) && !weir_signs_of(crowd).spoofed &&
	    (asked || weir_crowd_sameness(crowd, WEIR_BY_DPORT) < WEIR_NEARLY_ALL))
		WEIR_EACH(member, crowd)
			(*member)->cleared = true;
}

static bool is_monotonous(const struct weir_signs *signs)
{
	return signs->same_length >= WEIR_NEARLY_ALL && signs->rate >= WEIR_HEAVY_RATE;
}

static bool streams(const struct weir_specimen *specimen)
{
	return (weir_port_of(specimen->packet.sport).uses | weir_port_of(specimen->packet.dport).uses) &
	       WEIR_PORT_STREAMS;
}

/* Packets that belong to no lasting flow, on a port whose real clients have lasting flows. */
static void mark_strays(const struct weir_crowd *crowd, struct weir_port port)
{
	WEIR_CROWD_WHERE(strays, crowd, it->brief);
	struct weir_signs signs = weir_signs_of(&strays);
	bool strange = signs.strangers >= WEIR_MOST, long_ones = signs.mean_length >= LONG_LENGTH;
	/* A thin sample of a very large service shows brief flows too, but of many sizes. */
	bool flood = signs.spoofed || signs.same_length >= WEIR_NEARLY_ALL ||
		     (port.uses & WEIR_PORT_STREAMS ? signs.dense && strange
						    : crowd->scattered || strange || long_ones);

	if (flood && signs.rate >= WEIR_NOISE_RATE && strays.packets >= crowd->packets / 2)
		weir_crowd_mark(&strays, WEIR_UDP_FLOOD);
}

static void mark_port(const struct weir_crowd *crowd)
{
	struct weir_port port = weir_port_of(weir_crowd_word(crowd));
	struct weir_signs signs = weir_signs_of(crowd);
	bool flood;

	if (port.uses & WEIR_PORT_REQUESTS) {
		/* Real NTP requests are all alike, and real DNS queries are not. */
		flood = signs.spoofed || signs.mean_length >= AMPLIFIED_LENGTH ||
			(port.number == WEIR_PORT_DNS && is_monotonous(&signs) &&
			 signs.strangers >= WEIR_MOST);
	} else if (!crowd->scattered && !port.name && port.number < FIRST_UNPRIVILEGED_PORT) {
		flood = true;
	} else {
		flood = is_monotonous(&signs) && signs.sources >= WEIR_MANY_SOURCES &&
			!(port.uses & WEIR_PORT_STREAMS) && !crowd->scattered;
		mark_strays(crowd, port);
	}
	if (flood && signs.rate >= WEIR_NOISE_RATE)
		weir_crowd_mark(crowd, WEIR_UDP_FLOOD);
}

static void mark_heavy_sources(const struct weir_crowd *udp)
{
	WEIR_CROWD_WHERE(open, udp, !it->flood && !it->cleared && !streams(it));
	WEIR_AUTO_CROWDS sources = weir_crowd_split(&open, WEIR_BY_SOURCE, WEIR_LEAST_PORT_SHARE);

	WEIR_EACH(source, &sources) {
		struct weir_signs signs = weir_signs_of(source);
		/* A burst is no flood: it must last a second, or hold the rate over the whole sample. */
		bool sustained = source->packets >= WEIR_HEAVY_RATE ||
				 weir_crowd_rate(udp) * source->packets / udp->packets >= WEIR_HEAVY_RATE;

		if (!source->scattered && sustained && is_monotonous(&signs))
			weir_crowd_mark(source, WEIR_UDP_FLOOD);
	}
}

void weir_mark_udp(const struct weir_crowd *udp, const struct weir_crowd *sent)
{
	WEIR_AUTO_CROWDS sports = weir_crowd_split(udp, WEIR_BY_SPORT, WEIR_LEAST_PORT_SHARE);

	WEIR_EACH(sport, &sports)
		if (!sport->scattered)
			judge_answers(sport, sent);
	WEIR_CROWD_WHERE(open, udp, !it->flood && !it->cleared);
	WEIR_AUTO_CROWDS dports = weir_crowd_split(&open, WEIR_BY_DPORT, WEIR_LEAST_PORT_SHARE);

	WEIR_EACH(dport, &dports)
		mark_port(dport);
	mark_heavy_sources(udp);
}
