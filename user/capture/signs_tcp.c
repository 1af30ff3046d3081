/* Real connections open, carry several ACKs, and close. A flood has only one of the three. */
#include <math.h>

#include "capture/signs.h"

/* Real flows that are brief in the sample bring a handshake for far fewer ACKs than this. */
#define ACKS_A_HANDSHAKE 20
/* Even a health check sends an ACK for each SYN. */
#define CONTROLS_AN_ACK 1.5

static uint32_t flags_of(const struct weir_specimen *specimen)
{
	return specimen->packet.tcp_flags & WEIR_TCP_FLAGS;
}

static bool is_honest_ack(const struct weir_specimen *specimen)
{
	return flags_of(specimen) == WEIR_TCP_ACK && !specimen->flood;
}

static void mark_acks(const struct weir_crowd *port)
{
	WEIR_CROWD_WHERE(lone, port, flags_of(it) == WEIR_TCP_ACK && it->brief);
	struct weir_signs signs = weir_signs_of(&lone);
	double opened = 0, closed = 0;

	WEIR_EACH(member, port) {
		/* Where flows are seen whole, a lone SYN or RST is no handshake, but another flood. */
		if (signs.spoofed || (signs.dense && (*member)->stranger))
			continue;
		opened += flags_of(*member) & WEIR_TCP_SYN ? (*member)->weight : 0;
		closed += flags_of(*member) & (WEIR_TCP_FIN | WEIR_TCP_RST) ? (*member)->weight : 0;
	}
	if (lone.packets > ACKS_A_HANDSHAKE * fmin(opened, closed) && signs.rate >= WEIR_NOISE_RATE &&
	    (signs.same_length >= WEIR_MOST || signs.spoofed ||
	     (signs.dense && signs.strangers >= WEIR_MOST)))
		weir_crowd_mark(&lone, WEIR_ACK_FLOOD);
}

static enum weir_flood flood_of(uint32_t flags)
{
	switch (flags) {
	case WEIR_TCP_ACK:
		return WEIR_NO_FLOOD;
	case WEIR_TCP_SYN:
		return WEIR_SYN_FLOOD;
	case WEIR_TCP_SYN | WEIR_TCP_ACK:
		return WEIR_SYN_ACK_REFLECTION;
	case WEIR_TCP_RST:
	case WEIR_TCP_RST | WEIR_TCP_ACK:
		return WEIR_RST_FLOOD;
	default:
		return WEIR_FLAG_FLOOD;
	}
}

/* The service's port is the source port of a SYN-ACK, and the destination port of the others. */
static void mark_controls(const struct weir_crowd *tcp, enum weir_trait side)
{
	WEIR_AUTO_CROWDS ports = weir_crowd_split(tcp, side, WEIR_LEAST_PORT_SHARE);

	WEIR_EACH(port, &ports) {
		WEIR_CROWD_WHERE(acks, port, is_honest_ack(it));
		WEIR_CROWD_WHERE(controls, port, it->packet.tcp_flags && !it->cleared);
		WEIR_AUTO_CROWDS kinds = weir_crowd_split(&controls, WEIR_BY_FLAGS, 0);

		WEIR_EACH(kind, &kinds) {
			uint32_t flags = weir_crowd_word(kind) & WEIR_TCP_FLAGS;
			enum weir_flood flood = flood_of(flags);
			bool illegal = flood == WEIR_FLAG_FLOOD && flags != (WEIR_TCP_FIN | WEIR_TCP_ACK);

			if (flood && (flood == WEIR_SYN_ACK_REFLECTION) == (side == WEIR_BY_SPORT) &&
			    (illegal || kind->packets > CONTROLS_AN_ACK * acks.packets))
				weir_crowd_mark(kind, flood);
		}
	}
}

void weir_mark_tcp(const struct weir_crowd *tcp)
{
	WEIR_AUTO_CROWDS ports = weir_crowd_split(tcp, WEIR_BY_DPORT, WEIR_LEAST_PORT_SHARE);

	WEIR_EACH(port, &ports)
		mark_acks(port);
	weir_crowd_clear_sources(tcp, is_honest_ack, 0.25);
	mark_controls(tcp, WEIR_BY_DPORT);
	mark_controls(tcp, WEIR_BY_SPORT);
}
