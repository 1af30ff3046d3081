/* Applies the rules that an operator gave: by hand, in lists, or through the fleet. */
#pragma once

#include "meter.h"
#include "prefixes.h"

/* More than the rule book lets any packet meet. */
#define WEIR_MAX_LINKS 8192

enum weir_ruling {
	WEIR_RULING_OPEN, /* Automatic rules may still drop the packet. */
	WEIR_RULING_PASS,
	WEIR_RULING_DROP,
};

struct weir_chains {
	uint32_t heads[WEIR_CHAINS];
};

struct weir_walk {
	struct weir_trip trip;
	const struct weir_packet *packet;
	struct weir_chains rest;
	uint32_t guarded;
	uint32_t action, link; /* The strongest so far. */
	uint32_t ruling;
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

WEIR_INLINE enum weir_ruling weir_link_enforce(const struct weir_trip *trip, const struct weir_link *link,
					       const struct weir_packet *packet)
{
	if (WEIR_UNLIKELY(link->action != WEIR_ACTION_BLOCK)) {
		if (link->action != WEIR_ACTION_LIMIT)
			return WEIR_RULING_PASS;
		struct weir_rule *rule = WEIR_ENTRY(trip->env, rules, link->rule);

		if (!rule || weir_meter_admits(&rule->meter, trip->now, WEIR_BURST, packet))
			return WEIR_RULING_OPEN;
	}
	uint64_t *drops =
		WEIR_ENTRY(trip->env, drops, trip->cpu * WEIR_SETTINGS(trip->env)->rule_stride + link->rule);

	if (drops)
		*drops += packet->segments;
	trip->totals->dropped[link->origin % WEIR_ORIGINS] += packet->segments;
	return WEIR_RULING_DROP;
}

WEIR_INLINE struct weir_chains weir_chains_of(const struct weir_trip *trip, const struct weir_packet *packet)
{
	struct weir_chains chains = {.heads[WEIR_CHAIN_SOURCE] = weir_source_chain(trip, &packet->source)};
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
	if (link->action != WEIR_ACTION_LIMIT || !weir_walk_applies(walk, link) ||
	    weir_link_enforce(&walk->trip, link, walk->packet) != WEIR_RULING_DROP)
		return 0;
	walk->ruling = WEIR_RULING_DROP;
	return 1;
}

/* Returns the enum weir_ruling of a packet that meets several rules. */
WEIR_OUTLINE int weir_weigh_rules(weir_env *env, const struct weir_packet *packet,
				  const struct weir_chains *chains)
{
	if (!(WEIR_SETTINGS(env)->features & (WEIR_PREFIXES | WEIR_MATCHES)) || !packet || !chains)
		return WEIR_RULING_OPEN;
	struct weir_walk walk = {.trip = weir_trip_of(env), .packet = packet, .rest = *chains};

	walk.trip.totals = WEIR_ENTRY(env, totals, walk.trip.cpu);
	if (!walk.trip.totals)
		return WEIR_RULING_OPEN;
	weir_repeat(WEIR_MAX_LINKS, weir_walk_to_strongest, &walk);
	if (walk.action == WEIR_ACTION_LIMIT) {
		walk.rest = *chains;
		walk.ruling = walk.guarded ? WEIR_RULING_PASS : WEIR_RULING_OPEN;
		weir_repeat(WEIR_MAX_LINKS, weir_walk_through_limits, &walk);
		return (int)walk.ruling;
	}
	const struct weir_link *link = WEIR_ENTRY(env, links, walk.link);

	return walk.link && link ? (int)weir_link_enforce(&walk.trip, link, packet) : WEIR_RULING_OPEN;
}

WEIR_INLINE enum weir_ruling weir_rule_on(const struct weir_trip *trip, const struct weir_packet *packet)
{
	if (!weir_uses(trip, WEIR_PREFIXES | WEIR_MATCHES))
		return WEIR_RULING_OPEN;
	struct weir_chains chains = weir_chains_of(trip, packet);
	uint32_t any = chains.heads[WEIR_CHAIN_SOURCE], several = 0;

	if (weir_uses(trip, WEIR_MATCHES)) {
		WEIR_UNROLL
		for (int chain = 0; chain < WEIR_CHAIN_SOURCE; chain++) {
			several |= (uint32_t)(weir_mask_below(0, any) & chains.heads[chain]);
			any |= chains.heads[chain];
		}
	}
	if (WEIR_LIKELY(!any))
		return WEIR_RULING_OPEN;
	const struct weir_link *link = WEIR_ENTRY(trip->env, links, any);

	if (WEIR_LIKELY(!several && link && !link->next))
		return weir_link_applies(trip, link, packet) ? weir_link_enforce(trip, link, packet)
							     : WEIR_RULING_OPEN;

	/* Copies, so that the common case keeps both in registers. */
	struct weir_packet packet_copy = *packet;
	struct weir_chains chains_copy = chains;

	return weir_weigh_rules(trip->env, &packet_copy, &chains_copy);
}
