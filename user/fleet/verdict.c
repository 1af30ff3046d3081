/* What a node makes of the fleet's sums. */
#include "engine/heap.h"
#include "fleet/witness.h"

/* Until then a round may hold testimony that was timed by the clock as it was before a jump. */
#define DISTRUST (3 * WEIR_SECOND)
/* The nodes that a key does not reach hold this part of its rate between them, for when it does. */
#define RESERVE 10

/* This node's counts, as a part of the sum. Where the sum lacks them, they are added. */
static struct weir_counts own_part(const struct weir_witness *witness, const struct weir_evidence *sum,
				   const struct weir_case *item, struct weir_counts *whole)
{
	const struct weir_testimony *given = &witness->given[sum->round % WEIR_REMEMBERED_ROUNDS];
	const struct weir_evidence *claim = given->round == sum->round && given->claims.count
						    ? bsearch(sum, given->claims.items, given->claims.count,
							      sizeof(*sum), weir_evidence_compare)
						    : NULL;
	const struct weir_window *window = &witness->warden->windows[sum->view];
	const uint32_t *place = weir_keymap_find(&window->places, &sum->key);
	struct weir_counts own = item	 ? item->load
				 : place ? window->suspects.items[*place - 1].counts
					 : (struct weir_counts){0};

	*whole = sum->counts;
	if (claim && claim->kind != WEIR_CLAIM_PROVEN && sum->kind != WEIR_CLAIM_PROVEN)
		return claim->counts;
	/* A case's load is the whole fleet's evidence until its first review. */
	if (item && item->reviewed == item->conviction.convicted &&
	    item->conviction.origin == WEIR_ORIGIN_FLEET)
		own = (struct weir_counts){0};
	weir_counts_add(whole, own);
	return own;
}

static uint64_t ration_of(uint64_t rate, uint64_t own, uint64_t whole, uint32_t nodes)
{
	uint64_t part = (uint64_t)((weir_u128)rate * own / weir_max(weir_max(whole, own), 1));

	return rate ? weir_max(weir_max(part, rate / RESERVE / weir_max(nodes, 1)), 1) : 0;
}

static bool is_exempt(const struct weir_witness *witness, const struct weir_evidence *sum)
{
	const struct weir_link *link =
		sum->view == WEIR_VIEW_SRC
			? weir_plane_source_link(witness->warden->court.planes->items, &sum->key)
			: NULL;
	const uint32_t *spared =
		sum->view == WEIR_VIEW_NET ? weir_keymap_find(&witness->spared, &sum->key) : NULL;

	/* The rounds that overlap a source's conviction still hold packets that its rule now stops. */
	if (spared && (int32_t)((uint32_t)sum->round - *spared) < WEIR_ROUNDS_A_SECOND)
		return true;
	return link && (link->action == WEIR_ACTION_ALLOW || link->action == WEIR_ACTION_GUARD);
}

static struct weir_case *convict(struct weir_witness *witness, const struct weir_clock *clock,
				 const struct weir_evidence *sum, struct weir_rate rate, uint64_t now)
{
	struct weir_warden *warden = witness->warden;
	struct weir_conviction charge = {
		.key = sum->key,
		.view = sum->view,
		.origin = WEIR_ORIGIN_FLEET,
		.onset = weir_min(weir_clock_local(clock, sum->round * WEIR_ROUND - WEIR_SECOND), now),
		.rate = rate,
		.evidence = sum->counts,
	};

	if (is_exempt(witness, sum) || !weir_warden_convict(warden, &charge, now))
		return NULL;
	if (sum->view == WEIR_VIEW_SRC) {
		const struct weir_key *mask =
			&warden->court.planes->items->settings.net_masks[sum->key.family];
		struct weir_key net = weir_key_masked(&sum->key, mask->high, mask->low);

		if (witness->spared.count > WEIR_MOST_MAX_RULES)
			weir_keymap_free(&witness->spared);
		*(uint32_t *)weir_must(weir_keymap_insert(&witness->spared, &net)) = sum->round;
		witness->last_spared = now;
	}
	return weir_court_find(&warden->court, sum->view, &sum->key, now);
}

static void pardon(struct weir_court *court, const struct weir_evidence *sum, uint64_t now)
{
	WEIR_EACH(plane, court->planes) {
		struct weir_conviction *entry = weir_docket_find(plane, sum->view, &sum->key);

		if (entry)
			weir_conviction_withdraw(entry);
	}
	weir_court_find(court, sum->view, &sum->key, now);
}

static void weigh(struct weir_witness *witness, const struct weir_clock *clock,
		  const struct weir_evidence *sum, uint64_t now)
{
	struct weir_court *court = &witness->warden->court;
	const struct weir_limit *limit = weir_policy_find(court->policy, sum->view, &sum->key);

	if (!limit || sum->net_length != weir_witness_net_length(witness, sum->view, &sum->key))
		return;
	if (sum->kind == WEIR_CLAIM_PARDONED) {
		pardon(court, sum, now);
		return;
	}
	struct weir_case *item = weir_court_find(court, sum->view, &sum->key, now);
	bool over = weir_rate_exceeded(limit->rate, sum->counts, WEIR_SECOND);
	struct weir_counts whole, own = own_part(witness, sum, item, &whole);

	if (item && (item->conviction.learned || sum->kind == WEIR_CLAIM_PROVEN))
		return;
	if (item && over)
		weir_court_renew(court, item, sum->counts, now);
	else if (over)
		item = convict(witness, clock, sum, limit->rate, now);
	if (item && (limit->rate.packets || limit->rate.bits))
		weir_court_ration(
			court, item,
			(struct weir_rate){
				ration_of(limit->rate.packets, own.packets, whole.packets, witness->nodes),
				ration_of(limit->rate.bits, own.bytes, whole.bytes, witness->nodes)},
			now);
}

void weir_witness_hear(struct weir_witness *witness, const struct weir_clock *clock,
		       const struct weir_sums *sums)
{
	const struct weir_planes *planes = witness->warden->court.planes;

	witness->nodes = sums->nodes;
	weir_warden_share(witness->warden, sums->nodes);
	if (!planes->count)
		return;
	uint64_t now = weir_plane_now(planes->items);

	if (clock->stepped && now < clock->stepped + DISTRUST)
		return;
	if (now > witness->last_spared + WEIR_REMEMBERED_ROUNDS * WEIR_ROUND)
		weir_keymap_free(&witness->spared);
	/* Sources come before their networks. */
	WEIR_EACH_VIEW(view)
		WEIR_EACH(sum, &sums->told)
			if (sum->view == view)
				weigh(witness, clock, sum, now);
}
