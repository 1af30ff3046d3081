/* The whole packet path. */
#pragma once

#include "count.h"
#include "judge.h"
#include "parse.h"
#include "sample.h"

WEIR_INLINE bool weir_judge_and_count(const struct weir_trip *trip, const struct weir_packet *packet)
{
	struct weir_verdict verdict = weir_judge(trip, packet);

	/* Or else older verifiers walk the counting once for each verdict that there can be. */
	if (weir_uses(trip, WEIR_CONVICTS_ANY | WEIR_PREFIXES | WEIR_MATCHES)) {
		uint64_t unknown = packet->source.high >> 32;

		verdict.drop = weir_forget(verdict.drop, unknown);
		verdict.exempt_views = weir_forget(verdict.exempt_views, unknown);
		verdict.muted_views = weir_forget(verdict.muted_views, unknown);
	}
	weir_count(trip, packet, &verdict);
	return verdict.drop;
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
	struct weir_packet packet;

	if (weir_uses(&trip, WEIR_SAMPLING))
		weir_sample(env);
	/* Rare frames rejoin this path. A second copy below it would not fit in 512 bytes of stack. */
	if (WEIR_UNLIKELY(!weir_parse_common(&trip, &packet)) && !weir_parse_rare(&trip, &packet))
		return false;
	trip.now = weir_now(env);
	trip.cpu = weir_cpu(env);
	trip.totals = WEIR_ENTRY(env, totals, trip.cpu);
	if (WEIR_UNLIKELY(!trip.totals))
		return false;
	if (packet.source.family == WEIR_IPV6) {
		packet.destination.family = WEIR_IPV6;
		return weir_judge_and_count(&trip, &packet);
	}
	/* Spelled out, so that this copy of the path does no arithmetic on the words that IPv4 lacks. */
	packet.source = weir_key_of_word(packet.source.high >> 32);
	packet.destination = weir_key_of_word(packet.destination.high >> 32);
	packet.neighbourly = false;
	return weir_judge_and_count(&trip, &packet);
}
