/* Chooses what a node tells the fleet. */
#include "fleet/witness.h"

#include <math.h>

/* A testimony is given in the last ticks of its round. One that comes later would be about the next. */
#define CLOSING (2 * WEIR_TICK)
/* What all the nodes together may claim in a round, which bounds Redis's work. */
#define FLEET_CLAIMS 8192
#define LEAST_CLAIMS 8
/* What all the nodes together leave out, as too light to tell, is at most this part of a limit. */
#define NEGLIGIBLE (1.0 / 32)
/* From so much of a node's part of a limit, a claim may tip the sum, and is worth a pardon. */
#define WEIGHTY 0.5

int weir_evidence_compare(const void *first, const void *second)
{
	const struct weir_evidence *a = first, *b = second;

	return a->view != b->view ? a->view - b->view : weir_key_compare(&a->key, &b->key);
}

static size_t room_of(const struct weir_witness *witness)
{
	return weir_min(witness->most_claims,
			weir_max(FLEET_CLAIMS / weir_max(witness->nodes, 1), LEAST_CLAIMS));
}

static double share_of(struct weir_counts counts, struct weir_rate limit)
{
	return fmax(limit.packets ? (double)counts.packets / (double)limit.packets : 0,
		    limit.bits ? 8 * (double)counts.bytes / (double)limit.bits : 0);
}

/* By powers of two and then by key, so that nodes that see much the same choose the same. */
static int compare_gravest_first(const void *first, const void *second)
{
	const struct weir_evidence *a = first, *b = second;
	int graver = ilogb(share_of(b->counts, b->limit)) - ilogb(share_of(a->counts, a->limit));

	return graver ? graver : weir_evidence_compare(a, b);
}

/* A learned normal is one node's, and says nothing of a sum. Only a fixed rate does. */
static struct weir_evidence claim_on(const struct weir_witness *witness, enum weir_view view,
				     const struct weir_key *key, const struct weir_limit *limit,
				     enum weir_claim_kind kind, struct weir_counts counts)
{
	return (struct weir_evidence){*key, view,   weir_witness_net_length(witness, view, key),
				      kind, counts, limit ? limit->rate : (struct weir_rate){0}};
}

static void add_suspects(const struct weir_witness *witness, uint64_t start, uint64_t now,
			 struct weir_dossier *claims)
{
	double part = 1 / (double)weir_max(witness->nodes, 1), least = NEGLIGIBLE * part;

	WEIR_EACH_VIEW(view) {
		const struct weir_window *window = &witness->warden->windows[view];

		WEIR_EACH(suspect, &window->suspects) {
			if (!suspect->newest || !suspect->limit_known || !suspect->limit ||
			    share_of(suspect->counts, suspect->limit->rate) < least)
				continue;
			if (share_of(weir_window_since(window, suspect, start), suspect->limit->rate) >=
			    WEIGHTY * part)
				weir_pardons_grant(&witness->warden->pardons, window, view, suspect, now);

			struct weir_counts counts = weir_window_since(window, suspect, start);

			if (share_of(counts, suspect->limit->rate) >= least)
				*WEIR_PUSH(claims) = claim_on(witness, view, &suspect->key, suspect->limit,
							      WEIR_CLAIM_SUSPECT, counts);
		}
	}
}

static struct weir_evidence claim_on_case(const struct weir_witness *witness,
					  const struct weir_conviction *conviction, enum weir_claim_kind kind,
					  struct weir_counts counts)
{
	return claim_on(witness, conviction->view, &conviction->key,
			weir_policy_find(&witness->warden->policy, conviction->view, &conviction->key), kind,
			counts);
}

static void add_proven(const struct weir_witness *witness, uint64_t since, struct weir_dossier *claims)
{
	WEIR_EACH(item, &witness->warden->court.cases) {
		const struct weir_conviction *conviction = &item->conviction;

		if (conviction->origin == WEIR_ORIGIN_FLEET || conviction->convicted <= since)
			continue;
		struct weir_evidence claim =
			claim_on_case(witness, conviction, WEIR_CLAIM_PROVEN, conviction->evidence);

		if (weir_rate_exceeded(claim.limit, claim.counts, WEIR_SECOND))
			*WEIR_PUSH(claims) = claim;
	}
}

/* A convicted key's rule counts its packets. Where there are many, all nodes take the same in turn. */
static void take_roll(struct weir_witness *witness, uint64_t round, uint64_t now)
{
	struct weir_court *court = &witness->warden->court;
	struct weir_dossier *roll = &witness->roll.claims;
	uint64_t turns = 1;

	while (court->cases.count > turns * room_of(witness) * 3 / 4)
		turns *= 2;
	witness->roll.round = round;
	witness->roll_taken = now;
	roll->count = 0;
	WEIR_EACH(item, &court->cases) {
		uint64_t turn =
			weir_mix(weir_distinct_hash(&item->conviction.key)) + round / WEIR_ROUNDS_A_SECOND;

		if (turn % turns == 0 && roll->count < room_of(witness))
			*WEIR_PUSH(roll) = claim_on_case(witness, &item->conviction, WEIR_CLAIM_CONVICTED,
							 weir_court_usage(court, &item->conviction).offered);
	}
}

static void add_convicted(struct weir_witness *witness, uint64_t now, struct weir_dossier *claims)
{
	struct weir_court *court = &witness->warden->court;

	WEIR_EACH(before, &witness->roll.claims) {
		const struct weir_case *item = weir_court_find(court, before->view, &before->key, now);

		if (!item || item->conviction.convicted > witness->roll_taken)
			continue;
		struct weir_counts offered = weir_court_usage(court, &item->conviction).offered;
		struct weir_evidence claim = *before;

		/* A plane may have gone since, and its counters with it. */
		claim.counts = (struct weir_counts){weir_excess(offered.packets, before->counts.packets),
						    weir_excess(offered.bytes, before->counts.bytes)};
		if (share_of(claim.counts, claim.limit) > 0)
			*WEIR_PUSH(claims) = claim;
	}
}

static void sort(struct weir_dossier *claims, int (*compare)(const void *, const void *))
{
	if (claims->count)
		qsort(claims->items, claims->count, sizeof(*claims->items), compare);
}

const struct weir_testimony *weir_witness_testify(struct weir_witness *witness,
						  const struct weir_clock *clock)
{
	const struct weir_planes *planes = witness->warden->court.planes;

	if (!planes->count || !clock->taken)
		return NULL;
	uint64_t now = weir_plane_now(planes->items), latest = weir_clock_latest(clock, now);
	uint64_t round = latest / WEIR_ROUND + 1, end = round * WEIR_ROUND;
	uint64_t whole_second = (weir_clock_earliest(clock, now) / WEIR_SECOND + 1) * WEIR_ROUNDS_A_SECOND;
	struct weir_testimony *testimony = &witness->given[round % WEIR_REMEMBERED_ROUNDS];

	if (witness->roll.round != whole_second)
		take_roll(witness, whole_second, now);
	if (round == witness->round || end - latest > CLOSING)
		return NULL;
	witness->round = testimony->round = round;
	testimony->duration = witness->warden->policy.duration;
	testimony->claims.count = 0;
	add_proven(witness, weir_max(witness->testified, weir_excess(now, WEIR_SECOND)), &testimony->claims);
	add_suspects(witness, weir_clock_local(clock, end - WEIR_SECOND), now, &testimony->claims);
	sort(&testimony->claims, compare_gravest_first);
	testimony->claims.count = weir_min(testimony->claims.count, room_of(witness));
	if (witness->roll.round == round) {
		add_convicted(witness, now, &testimony->claims);
		/* Those counters were read just now, and this process may have stalled on the way. */
		if (weir_clock_latest(clock, weir_plane_now(planes->items)) > end)
			testimony->claims.count = 0;
	}
	sort(&testimony->claims, weir_evidence_compare);
	witness->testified = now;
	return testimony;
}

void weir_witness_free(struct weir_witness *witness)
{
	for (size_t i = 0; i < WEIR_REMEMBERED_ROUNDS; i++)
		weir_dossier_free(&witness->given[i].claims);
	weir_dossier_free(&witness->roll.claims);
	weir_keymap_free(&witness->spared);
}
