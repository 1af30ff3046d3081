#include "capture/crowd.h"

#include <math.h>

#include "base/keymap.h"

/* The kernel's clock may tick no faster. */
#define SHORTEST_SPAN (10 * WEIR_MILLISECOND)
#define SMALLEST_SIZE_CLASS 128
#define LARGEST_SIZE_CLASS 2048

void weir_crowd_add(struct weir_crowd *crowd, struct weir_specimen *specimen)
{
	*WEIR_PUSH(crowd) = specimen;
	crowd->packets += specimen->weight;
	crowd->bytes += specimen->weight * (double)specimen->packet.length;
}

void weir_crowd_free(struct weir_crowd *crowd)
{
	free(crowd->items);
	*crowd = (struct weir_crowd){0};
}

void weir_crowds_free(struct weir_crowds *crowds)
{
	WEIR_EACH(crowd, crowds)
		weir_crowd_free(crowd);
	free(crowds->items);
	*crowds = (struct weir_crowds){0};
}

static uint64_t digest(const struct weir_key *address)
{
	return weir_mix(weir_mix(address->high) + address->low);
}

static uint32_t size_class(uint64_t length)
{
	uint32_t bound = SMALLEST_SIZE_CLASS;

	while (bound <= length && bound < LARGEST_SIZE_CLASS)
		bound *= 2;
	return bound;
}

static struct weir_key key_of(const struct weir_specimen *specimen, enum weir_trait trait)
{
	const struct weir_packet *packet = &specimen->packet;

	switch (trait) {
	case WEIR_BY_SOURCE:
		return packet->source;
	case WEIR_BY_NET:
		return weir_prefix_of(&packet->source,
				      packet->source.family ? WEIR_DEFAULT_NET6 : WEIR_DEFAULT_NET4)
			.address;
	case WEIR_BY_DESTINATION:
		return packet->destination;
	case WEIR_BY_PROTOCOL:
		return weir_key_of_word(packet->sport >> 24 << 24);
	case WEIR_BY_SPORT:
		return weir_key_of_word(packet->sport);
	case WEIR_BY_DPORT:
		return weir_key_of_word(packet->dport);
	case WEIR_BY_FLAGS:
		return weir_key_of_word(packet->tcp_flags);
	case WEIR_BY_LENGTH:
		return weir_key_of_word(packet->length);
	case WEIR_BY_SIZE_CLASS:
		return weir_key_of_word(size_class(packet->length));
	case WEIR_BY_FLOW:
		return (struct weir_key){digest(&packet->source) + 3 * digest(&packet->destination),
					 (uint64_t)packet->sport << 32 | packet->dport};
	default:
		return weir_key_of_word(specimen->flood);
	}
}

/* Without members, which is far cheaper where most values occur once. `places` has each value's index. */
static struct weir_crowds weigh(const struct weir_crowd *crowd, enum weir_trait trait, uint32_t *places)
{
	WEIR_CLEANUP(weir_keymap_free) struct weir_keymap known = {0};
	struct weir_crowds parts = {0};

	for (size_t i = 0; i < crowd->count; i++) {
		const struct weir_specimen *specimen = crowd->items[i];
		struct weir_key key = key_of(specimen, trait);
		uint32_t *place = weir_must(weir_keymap_insert(&known, &key));

		if (!*place || !parts.items) {
			*WEIR_PUSH(&parts) = (struct weir_crowd){.key = key};
			*place = parts.count;
		}
		parts.items[*place - 1].packets += specimen->weight;
		parts.items[*place - 1].bytes += specimen->weight * (double)specimen->packet.length;
		if (places)
			places[i] = *place - 1;
	}
	return parts;
}

static int by_size(const void *a, const void *b)
{
	const struct weir_crowd *first = a, *second = b;

	return first->packets != second->packets ? (first->packets < second->packets ? 1 : -1)
						 : weir_key_compare(&first->key, &second->key);
}

struct weir_crowds weir_crowd_split(const struct weir_crowd *crowd, enum weir_trait trait, double least)
{
	WEIR_AUTO_FREE uint32_t *places = weir_calloc(crowd->count + 1, sizeof(*places));
	WEIR_AUTO_CROWDS weights = weigh(crowd, trait, places);
	WEIR_AUTO_FREE uint32_t *numbers = weir_calloc(weights.count + 1, sizeof(*numbers));
	struct weir_crowd rest = {.scattered = true};
	struct weir_crowds parts = {0};

	WEIR_EACH(weight, &weights) {
		if (weir_crowd_share(weight, crowd) >= least) {
			*WEIR_PUSH(&parts) = (struct weir_crowd){.key = weight->key};
			numbers[weight - weights.items] = parts.count;
		}
	}
	for (size_t i = 0; i < crowd->count; i++)
		weir_crowd_add(parts.items && numbers[places[i]] ? &parts.items[numbers[places[i]] - 1]
								 : &rest,
			       crowd->items[i]);
	if (parts.count)
		qsort(parts.items, parts.count, sizeof(*parts.items), by_size);
	if (rest.count)
		*WEIR_PUSH(&parts) = rest;
	return parts;
}

size_t weir_crowd_variety(const struct weir_crowd *crowd, enum weir_trait trait)
{
	WEIR_AUTO_CROWDS weights = weigh(crowd, trait, NULL);

	return weights.count;
}

double weir_crowd_sameness(const struct weir_crowd *crowd, enum weir_trait trait)
{
	WEIR_AUTO_CROWDS weights = weigh(crowd, trait, NULL);
	double most = 0;

	WEIR_EACH(weight, &weights)
		most = fmax(most, weight->packets);
	return weir_share(most, crowd->packets);
}

double weir_crowd_rate(const struct weir_crowd *crowd)
{
	uint64_t span = crowd->count ? crowd->items[crowd->count - 1]->elapsed - crowd->items[0]->elapsed : 0;

	return crowd->packets * WEIR_SECOND / (double)weir_max(span, SHORTEST_SPAN);
}

double weir_crowd_share(const struct weir_crowd *part, const struct weir_crowd *whole)
{
	return fmax(weir_share(part->packets, whole->packets), weir_share(part->bytes, whole->bytes));
}

/* The share is above a half, so each bit of the prefix is that of the majority. */
struct weir_prefix weir_crowd_prefix(const struct weir_crowd *crowd, enum weir_trait trait, double share)
{
	WEIR_AUTO_CROWDS weights = weigh(crowd, trait, NULL);
	double ones[128] = {0}, ipv6 = 0, agreeing[129] = {0}, held = 0;
	weir_u128 majority = 0;

	WEIR_EACH(weight, &weights) {
		ipv6 += (double)weight->key.family * weight->packets;
		for (uint32_t bit = 0; bit < weir_family_bits(weight->key.family); bit++)
			ones[bit] +=
				(int)(weir_key_number(&weight->key) >> (127 - bit) & 1) * weight->packets;
	}
	for (int bit = 0; bit < 128; bit++)
		majority = majority << 1 | (2 * ones[bit] > crowd->packets);

	struct weir_key address = weir_key_of_number(majority, 2 * ipv6 > crowd->packets);
	uint32_t length = weir_family_bits(address.family);

	WEIR_EACH(weight, &weights) {
		uint64_t high = weight->key.high ^ address.high, low = weight->key.low ^ address.low;

		if (weight->key.family == address.family)
			agreeing[high  ? __builtin_clzll(high)
				 : low ? 64 + __builtin_clzll(low)
				       : (int)length] += weight->packets;
	}
	while (length && (held += agreeing[length]) < share * crowd->packets)
		length--;
	return weir_prefix_of(&address, length);
}
