/* The whole packet path. */
#pragma once

#include "count.h"
#include "judge.h"
#include "parse.h"
#include "sample.h"

WEIR_INLINE bool weir_judge_and_count(const struct weir_trip *trip, const struct weir_packet *packet)
{
	struct weir_verdict verdict = weir_judge(trip, packet);

	weir_count(trip, packet, &verdict);
	return verdict.drop;
}

/* Shared by all programs, and compiled for no family, size or feature in particular. */
WEIR_OUTLINE int weir_drops_any(weir_env *env)
{
	struct weir_trip trip = weir_trip_of(env);
	struct weir_packet packet = {0};

	trip.totals = WEIR_ENTRY(env, totals, trip.cpu);
	if (!trip.totals)
		return false;
	enum weir_parsed parsed = weir_parse_any(env, &packet);

	if (parsed == WEIR_PARSED)
		return weir_judge_and_count(&trip, &packet);
	weir_count_frame(trip.totals, &packet);
	if (parsed == WEIR_NOT_IP)
		trip.totals->not_ip++;
	else
		trip.totals->malformed++;
	return false;
}

/* Returns true for a frame to drop. The features in `known` are on if they are in `known_on`. */
WEIR_INLINE bool weir_drops_frame(weir_env *env, uint64_t known, uint64_t known_on)
{
	struct weir_trip trip = {.env = env, .known = known, .known_on = known_on};
	struct weir_packet packet;

	if (weir_uses(&trip, WEIR_SAMPLING))
		weir_sample(env);
	if (WEIR_UNLIKELY(!weir_parse_common(&trip, &packet)))
		return weir_drops_any(env);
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
	return weir_judge_and_count(&trip, &packet);
}
