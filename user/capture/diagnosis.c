#include "capture/diagnosis.h"

#include <math.h>

#include "base/service.h"
#include "capture/signs.h"

#define LEAST_ITEM_SHARE 0.01
#define CARPET_SHARE 0.8

static struct weir_label label_of(const struct weir_crowd *crowd, enum weir_trait trait)
{
	uint32_t word = weir_crowd_word(crowd);
	struct weir_label label;

	if (trait == WEIR_BY_SOURCE || trait == WEIR_BY_DESTINATION)
		return weir_format_address(&crowd->key);
	if (trait == WEIR_BY_FLAGS)
		return weir_format_tcp_flags(word);
	if (trait != WEIR_BY_SIZE_CLASS)
		return weir_format_service(word);

	uint64_t least = UINT64_MAX, most = 0;

	WEIR_EACH(member, crowd) {
		least = weir_min(least, (*member)->packet.length);
		most = weir_max(most, (*member)->packet.length);
	}
	if (least == most)
		snprintf(label.text, sizeof(label.text), "%u", (uint32_t)least);
	else
		snprintf(label.text, sizeof(label.text), "%u-%u", (uint32_t)least, (uint32_t)most);
	return label;
}

static void add_item(struct weir_breakdown *breakdown, struct weir_label value, double share)
{
	if (breakdown->count < WEIR_MOST_ITEMS && share >= LEAST_ITEM_SHARE) {
		breakdown->items[breakdown->count].value = value;
		breakdown->items[breakdown->count++].share = share;
	}
}

/* Where no one address stands out, their network may. */
static void add_network(struct weir_breakdown *breakdown, const struct weir_crowd *inbound,
			enum weir_trait trait)
{
	struct weir_prefix prefix = weir_crowd_prefix(inbound, trait, CARPET_SHARE);
	uint32_t bits = weir_family_bits(prefix.address.family);

	if (prefix.length < (bits == 32 ? 16 : 32) || prefix.length == bits)
		return;
	WEIR_CROWD_WHERE(within, inbound,
			 weir_prefix_contains(&prefix, trait == WEIR_BY_SOURCE ? &it->packet.source
									       : &it->packet.destination));
	add_item(breakdown, weir_format_prefix(&prefix), weir_share(within.packets, inbound->packets));
}

static void break_down(const struct weir_crowd *inbound, enum weir_trait trait,
		       struct weir_breakdown *breakdown)
{
	WEIR_AUTO_CROWDS parts = weir_crowd_split(inbound, trait, LEAST_ITEM_SHARE);

	if ((trait == WEIR_BY_SOURCE || trait == WEIR_BY_DESTINATION) && parts.count &&
	    (parts.items->scattered || parts.items->packets < inbound->packets / 10))
		add_network(breakdown, inbound, trait);
	WEIR_EACH(part, &parts) {
		uint32_t word = weir_crowd_word(part);
		bool lacks_trait =
			trait == WEIR_BY_FLAGS
				? !word
				: (trait == WEIR_BY_SPORT || trait == WEIR_BY_DPORT) && !(word << 8);

		if (!part->scattered && !lacks_trait)
			add_item(breakdown, label_of(part, trait),
				 weir_share(part->packets, inbound->packets));
	}
}

/*
 * Chao and Lin's estimate for a sample drawn without replacement: the sources seen once and twice tell
 * how many were missed. It is exact for a whole sample, and tends to be low for a thin one.
 */
static uint64_t estimate_sources(const struct weir_crowd *all)
{
	WEIR_AUTO_CROWDS sources = weir_crowd_split(all, WEIR_BY_SOURCE, 0);
	double once = 0, twice = 0, missed = all->packets - (double)all->count;

	WEIR_EACH(source, &sources) {
		once += source->count == 1;
		twice += source->count == 2;
	}
	return sources.count +
	       (missed >= 1 ? llround(weir_share(once * once, 2 * twice + once * (double)all->count / missed))
			    : 0);
}

void weir_diagnose(struct weir_excerpt *excerpt, struct weir_diagnosis *diagnosis)
{
	static const enum weir_trait traits[WEIR_FACETS] = {
		WEIR_BY_DESTINATION, WEIR_BY_SOURCE, WEIR_BY_PROTOCOL,	WEIR_BY_SPORT,
		WEIR_BY_DPORT,	     WEIR_BY_FLAGS,  WEIR_BY_SIZE_CLASS};
	WEIR_AUTO_CROWD all = {0};

	WEIR_EACH(specimen, excerpt)
		weir_crowd_add(&all, specimen);
	weir_mark_floods(&all, excerpt->one_way);
	WEIR_CROWD_WHERE(inbound, &all, !it->outbound);
	WEIR_CROWD_WHERE(flood, &all, it->flood);
	*diagnosis = (struct weir_diagnosis){
		.duration = excerpt->duration,
		.sampled = excerpt->count,
		.distinct = excerpt->distinct ? excerpt->distinct : estimate_sources(&all),
		.total = {llround(all.packets), llround(all.bytes)},
		.outbound_share = weir_share(all.packets - inbound.packets, all.packets),
		.flood_share = weir_share(flood.packets, all.packets),
		.flood_byte_share = weir_share(flood.bytes, all.bytes),
		.flood_rate = weir_crowd_rate(&flood),
		.spoofed = weir_signs_of(&flood).spoofed,
	};
	for (int facet = 0; facet < WEIR_FACETS; facet++)
		break_down(&inbound, traits[facet], &diagnosis->facets[facet]);
	weir_remedies_find(&all, &diagnosis->findings);
}
