/* Applies the rules that an operator gave: by hand, in lists, or through the fleet. */
#pragma once

#include "meter.h"
#include "prefixes.h"

/* More than the rule book lets any packet meet. */
#define WEIR_MAX_LINKS 8192

#define WEIR_SETTLED (WEIR_FINAL | WEIR_EXEMPT_FROM(WEIR_VIEW_SRC))

struct weir_chains {
	uint32_t heads[WEIR_CHAINS];
};

struct weir_walk {
	struct weir_trip trip;
	const struct weir_packet *packet;
	struct weir_chains rest;
	uint8_t guarded, charging;
	uint32_t action, link; /* The strongest so far. */
	uint32_t verdict;
};

WEIR_INLINE bool weir_link_applies(const struct weir_trip *trip, const struct weir_link *link,
				   const struct weir_packet *packet)
{
	if (link->expires <= trip->now)
		return false;
	if (!weir_uses(trip, WEIR_MATCHES) || !link->conditional)
		return true;
	const struct weir_rule *rule = WEIR_ENTRY(trip->env, rules, link->rule);

	return rule && weir_match_holds(&rule->match, packet);
}

WEIR_INLINE weir_verdict weir_link_enforce(const struct weir_trip *trip, const struct weir_link *link,
					   const struct weir_packet *packet)
{
	weir_verdict verdict = WEIR_SETTLED;

	if (WEIR_UNLIKELY(link->action != WEIR_ACTION_BLOCK)) {
		if (link->action != WEIR_ACTION_LIMIT)
			return WEIR_SETTLED;
		const struct weir_rule *rule = WEIR_ENTRY(trip->env, rules, link->rule);

		if (!rule || weir_meter_admits(&rule->meter, trip->now, WEIR_BURST))
			return WEIR_METERED;
		/* Whoever drains a limit that others share must still be convicted for it. */
		if (link->conditional)
			verdict = WEIR_FINAL | WEIR_EXEMPT_FROM(WEIR_VIEW_SPORT);
	}
	uint64_t *drops =
		WEIR_ENTRY(trip->env, drops, trip->cpu * WEIR_SETTINGS(trip->env)->rule_stride + link->rule);

	if (drops)
		*drops += packet->segments;
	trip->totals->dropped[link->origin % WEIR_ORIGINS] += packet->segments;
	return verdict | WEIR_DROP;
}

WEIR_INLINE struct weir_chains weir_chains_of(const struct weir_trip *trip, const struct weir_packet *packet,
					      uint32_t source_chain)
{
	struct weir_chains chains = {.heads[WEIR_CHAIN_SOURCE] = source_chain};
	const struct weir_match_index *index =
		weir_uses(trip, WEIR_MATCHES) ? WEIR_ENTRY(trip->env, matches, 0) : NULL;

	if (index) {
		WEIR_UNROLL
		for (enum weir_chain chain = 0; chain < WEIR_CHAIN_SOURCE; chain++)
			chains.heads[chain] = index->heads[chain][weir_match_head(
				chain, packet->sport, packet->dport, &packet->destination)];
	}
	return chains;
}

/* Takes the next link off the chains: the source's first, since a guard leads that one. */
WEIR_INLINE const struct weir_link *weir_walk_next(struct weir_walk *walk, uint32_t *index)
{
	WEIR_UNROLL
	for (int chain = WEIR_CHAINS - 1; chain >= 0; chain--) {
		*index = walk->rest.heads[chain];
		if (*index) {
			const struct weir_link *link = WEIR_ENTRY(walk->trip.env, links, *index);

			if (link)
				walk->rest.heads[chain] = link->next;
			return link;
		}
	}
	return NULL;
}

WEIR_INLINE bool weir_walk_applies(const struct weir_walk *walk, const struct weir_link *link)
{
	return (!walk->guarded || link->forced) && weir_link_applies(&walk->trip, link, walk->packet);
}

static long weir_walk_to_strongest(uint32_t round, struct weir_walk *walk)
{
	uint32_t index;
	const struct weir_link *link = weir_walk_next(walk, &index);

	if (!link)
		return 1;
	if (link->action > walk->action && weir_walk_applies(walk, link)) {
		walk->action = link->action;
		walk->link = index;
		walk->guarded |= link->action == WEIR_ACTION_GUARD;
	}
	return 0;
}

/* A packet has to pass every limit that it matches. */
static long weir_walk_through_limits(uint32_t round, struct weir_walk *walk)
{
	uint32_t index;
	const struct weir_link *link = weir_walk_next(walk, &index);

	if (!link)
		return 1;
	if (link->action != WEIR_ACTION_LIMIT || !weir_walk_applies(walk, link))
		return 0;
	if (!walk->charging) {
		walk->verdict = weir_link_enforce(&walk->trip, link, walk->packet);
		return (long)(walk->verdict & WEIR_DROP);
	}
	struct weir_rule *rule = WEIR_ENTRY(walk->trip.env, rules, link->rule);

	if (rule)
		weir_meter_charge(&rule->meter, walk->trip.now, walk->packet);
	return 0;
}

/* Returns the weir_verdict of a packet that meets any number of rules, or else charges it to their limits. */
WEIR_OUTLINE int weir_weigh_rules(weir_env *env, const struct weir_packet *packet, uint32_t source_chain,
				  uint32_t charging)
{
	if (!(WEIR_SETTINGS(env)->features & (WEIR_PREFIXES | WEIR_MATCHES)) || !packet)
		return 0;
	struct weir_walk walk = {.trip = weir_trip_of(env), .packet = packet, .charging = charging};

	walk.trip.totals = WEIR_ENTRY(env, totals, walk.trip.cpu);
	if (!walk.trip.totals)
		return 0;
	walk.rest = weir_chains_of(&walk.trip, packet, source_chain);
	weir_repeat(WEIR_MAX_LINKS, weir_walk_to_strongest, &walk);
	if (walk.action == WEIR_ACTION_LIMIT) {
		walk.rest = weir_chains_of(&walk.trip, packet, source_chain);
		weir_repeat(WEIR_MAX_LINKS, weir_walk_through_limits, &walk);
		return (int)(walk.verdict | (walk.guarded ? WEIR_SETTLED : 0));
	}
	const struct weir_link *link = WEIR_ENTRY(env, links, walk.link);

	return walk.link && link && !charging ? (int)weir_link_enforce(&walk.trip, link, packet) : 0;
}

WEIR_INLINE weir_verdict weir_weigh_copy(const struct weir_trip *trip, const struct weir_packet *packet,
					 uint32_t source_chain, bool charging)
{
	/* A copy, so that the common case keeps the packet in registers. */
	struct weir_packet copy = {packet->source, .length = packet->length, .segments = packet->segments};

	if (weir_uses(trip, WEIR_MATCHES))
		copy = *packet;
	return (uint32_t)weir_weigh_rules(trip->env, &copy, source_chain, charging);
}

WEIR_INLINE weir_verdict weir_rule_on(const struct weir_trip *trip, const struct weir_packet *packet,
				      uint32_t source_chain)
{
	uint32_t any = source_chain, several = 0;

	if (weir_uses(trip, WEIR_MATCHES)) {
		struct weir_chains chains = weir_chains_of(trip, packet, source_chain);

		WEIR_UNROLL
		for (int chain = 0; chain < WEIR_CHAIN_SOURCE; chain++) {
			several |= (uint32_t)(weir_mask_below(0, any) & chains.heads[chain]);
			any |= chains.heads[chain];
		}
	}
	if (WEIR_LIKELY(!any))
		return 0;
	const struct weir_link *link = WEIR_ENTRY(trip->env, links, any);

	if (WEIR_LIKELY(!several && link && !link->next))
		return weir_link_applies(trip, link, packet) ? weir_link_enforce(trip, link, packet) : 0;
	return weir_weigh_copy(trip, packet, source_chain, false);
}
