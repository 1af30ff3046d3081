/* The whole packet path. */
#pragma once

#include "count.h"
#include "judge.h"
#include "parse.h"
#include "sample.h"

/* Or else older verifiers walk all the rest once for each way in which a frame can be parsed. */
WEIR_INLINE void weir_forget_parsing(const struct weir_trip *trip, struct weir_packet *packet)
{
	uint64_t unknown = packet->source.high >> 32;

	if (trip->known & WEIR_ALL_VIEWS)
		return;
	packet->length = weir_forget((uint32_t)packet->length, unknown);
	packet->sport = (uint32_t)weir_forget(packet->sport, unknown);
	packet->dport = (uint32_t)weir_forget(packet->dport, unknown);
	packet->tcp_flags = (uint32_t)weir_forget(packet->tcp_flags, unknown);
}

WEIR_INLINE bool weir_judge_and_count(struct weir_trip *trip, struct weir_packet *packet)
{
	weir_forget_parsing(trip, packet);
	trip->now = weir_now(trip->env);
	trip->cpu = weir_cpu(trip->env);
	trip->totals = WEIR_ENTRY(trip->env, totals, trip->cpu);
	if (WEIR_UNLIKELY(!trip->totals))
		return false;
	weir_verdict verdict = weir_judge(trip, packet);

	/* Or else older verifiers walk the counting once for each verdict that there can be. */
	if ((~trip->known | trip->known_on) & (WEIR_CONVICTS_ANY | WEIR_PREFIXES | WEIR_MATCHES))
		verdict = weir_forget(verdict, packet->source.high >> 32);
	weir_count(trip, packet, verdict);
	return verdict & WEIR_DROP;
}

/* Returns false for a frame that has no IP header, which only the totals count. */
WEIR_INLINE bool weir_parse_rare(const struct weir_trip *trip, struct weir_packet *packet)
{
	/* A copy, so that the common case keeps the packet in registers. */
	struct weir_packet rare = {0};
	enum weir_parsed parsed = weir_parse_any(trip->env, &rare);

	if (!weir_uses(trip, WEIR_AGGREGATES))
		rare.segments = 1;
	*packet = rare;
	if (parsed == WEIR_PARSED)
		return true;
	struct weir_totals *totals = WEIR_ENTRY(trip->env, totals, weir_cpu(trip->env));

	if (totals) {
		weir_count_frame(totals, &rare);
		totals->not_ip += parsed == WEIR_NOT_IP;
		totals->malformed += parsed == WEIR_MALFORMED;
	}
	return false;
}

/* Returns true for a frame to drop. The features in `known` are on if they are in `known_on`. */
WEIR_INLINE bool weir_drops_frame(weir_env *env, uint64_t known, uint64_t known_on)
{
	struct weir_trip trip = {.env = env, .known = known, .known_on = known_on};
	struct weir_packet ipv4 = {0}, other = {0};

	if (weir_uses(&trip, WEIR_SAMPLING))
		weir_sample(env);
	enum weir_common common = weir_parse_common(&trip, &ipv4, &other);

	/* A copy of the path of its own, which does no arithmetic on the words that IPv4 lacks. */
	if (WEIR_LIKELY(common == WEIR_COMMON_IPV4))
		return weir_judge_and_count(&trip, &ipv4);
	/* Rare frames join IPv6. A third copy, in a function, would not fit in 512 bytes of stack. */
	if (WEIR_UNLIKELY(common == WEIR_UNCOMMON) && !weir_parse_rare(&trip, &other))
		return false;
	return weir_judge_and_count(&trip, &other);
}
