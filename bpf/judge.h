/* Decides a packet's fate: the operator's rules first, then the automatic ones. */
#pragma once

#include "regulars.h"
#include "ruling.h"

/* Returns the key's entry in the chain that starts at `index`, or 0. */
WEIR_OUTLINE int weir_search_docket(weir_env *env, uint32_t index, enum weir_view view,
				    const struct weir_key *key)
{
	if (!(WEIR_SETTINGS(env)->features & WEIR_CONVICTS_ANY) || !key)
		return 0;
	for (int step = 0; step < WEIR_DOCKET_DEPTH && index; step++) {
		const struct weir_conviction *conviction = WEIR_ENTRY(env, convicts, index);

		if (!conviction)
			break;
		if (weir_conviction_names(conviction, view, key))
			return (int)index;
		index = conviction->next;
	}
	return 0;
}

WEIR_INLINE struct weir_conviction *weir_find_conviction(weir_env *env, enum weir_view view,
							 const struct weir_packet *packet, uint32_t *index)
{
	const struct weir_docket *docket = WEIR_ENTRY(env, docket, 0);

	if (WEIR_LIKELY(!docket || !docket->counts[view]))
		return NULL;
	struct weir_key key = weir_view_key(env, packet, view);

	*index = docket->heads[weir_docket_head(docket, view, &key) % WEIR_LENGTH(docket->heads)];
	if (!*index)
		return NULL;
	struct weir_conviction *first = WEIR_ENTRY(env, convicts, *index);

	if (!first || weir_conviction_names(first, view, &key))
		return first;
	if (!first->next)
		return NULL;
	struct weir_key key_copy = key;

	*index = weir_search_docket(env, first->next, view, &key_copy);
	return *index ? WEIR_ENTRY(env, convicts, *index) : NULL;
}

/* Returns true where the view's conviction refuses the packet, enforced or not. */
WEIR_INLINE bool weir_judge_view(const struct weir_trip *trip, enum weir_view view,
				 const struct weir_packet *packet, weir_verdict *verdict)
{
	if (!weir_uses(trip, WEIR_CONVICTS(view)))
		return false;
	uint32_t index = 0;
	struct weir_conviction *conviction = weir_find_conviction(trip->env, view, packet, &index);

	if (!conviction || !weir_conviction_applies(conviction, view, WEIR_SETTINGS(trip->env), trip->now))
		return false;
	struct weir_usage *usage =
		WEIR_ENTRY(trip->env, usage, trip->cpu * WEIR_SETTINGS(trip->env)->conviction_stride + index);

	if (!usage)
		return false;
	weir_counts_add(&usage->offered, (struct weir_counts){1, packet->length});
	*verdict |= WEIR_MUTED_IN(view) | WEIR_EXEMPT_IN(view);
	if (conviction->action == WEIR_ACTION_LIMIT) {
		bool regular =
			!(WEIR_SOURCE_VIEWS >> view & 1) && weir_meet_source(trip, packet, conviction->onset);

		if (weir_meter_admits(&conviction->meter, trip->now,
				      regular ? WEIR_REGULARS_BURST : WEIR_BURST)) {
			weir_meter_charge(&conviction->meter, trip->now, packet);
			return false;
		}
	}
	/* What one source's rule stops is no evidence against its neighbours. */
	*verdict |= WEIR_EXEMPT_FROM(view);
	if (conviction->enforced) {
		*verdict |= WEIR_DROP;
		usage->dropped += packet->segments;
		trip->totals->dropped[conviction->origin % WEIR_ORIGINS] += packet->segments;
	}
	return true;
}

WEIR_INLINE void weir_judge_views(const struct weir_trip *trip, const struct weir_packet *packet,
				  weir_verdict *verdict)
{
	if (weir_judge_view(trip, WEIR_VIEW_SRC, packet, verdict) ||
	    weir_judge_view(trip, WEIR_VIEW_NET, packet, verdict) ||
	    weir_judge_view(trip, WEIR_VIEW_SPORT, packet, verdict) ||
	    weir_judge_view(trip, WEIR_VIEW_DPORT, packet, verdict) ||
	    weir_judge_view(trip, WEIR_VIEW_DST, packet, verdict))
		return;
	/* What falls under an automatic rule may be the flood, which must not teach. */
	if (!(*verdict & ~WEIR_METERED))
		weir_meet_source(trip, packet, 0);
}

WEIR_INLINE weir_verdict weir_judge(const struct weir_trip *trip, const struct weir_packet *packet)
{
	if (packet->neighbourly)
		return WEIR_SETTLED;
	uint32_t source_chain = weir_source_chain(trip, &packet->source);
	weir_verdict verdict = weir_rule_on(trip, packet, source_chain);

	if (!(verdict & WEIR_FINAL))
		weir_judge_views(trip, packet, &verdict);
	if (WEIR_UNLIKELY((verdict & (WEIR_METERED | WEIR_DROP)) == WEIR_METERED))
		weir_weigh_copy(trip, packet, source_chain, true);
	return verdict;
}
