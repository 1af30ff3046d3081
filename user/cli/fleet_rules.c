#include "cli/fleet_rules.h"

#include "base/units.h"
#include "fleet/charter.h"
#include "fleet/evidence.h"

struct change {
	const struct weir_book *additions;
	struct weir_addition *outcome;
	struct weir_removal *removal;
	struct weir_listing *listing;
};

static int edit_add(struct weir_charter *charter, uint64_t now, void *state)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book dated = {0};
	const struct change *change = state;

	weir_addition_free(change->outcome);
	WEIR_EACH(addition, change->additions) {
		struct weir_decree decree = *addition;

		decree.origin = WEIR_ORIGIN_FLEET;
		decree.forced = false;
		decree.expires += decree.expires == WEIR_NEVER ? 0 : now;
		weir_book_add(&dated, &decree);
	}
	weir_addition_note(change->outcome, &charter->book, &dated, now);
	WEIR_EACH(decree, &dated)
		weir_book_add(&charter->book, decree);
	return 1;
}

static int refuse_interfaces(const struct weir_rule_request *request)
{
	return request->interfaces.count ? weir_bad_input("a fleet's rules apply to every node; leave out -i")
					 : 0;
}

int weir_fleet_add(const struct weir_rule_request *request, struct weir_book *additions,
		   struct weir_addition *outcome)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&request->fleet.url};

	WEIR_TRY(refuse_interfaces(request));
	WEIR_TRY(weir_charter_check(additions));
	return weir_charter_amend(&redis, edit_add, &(struct change){additions, outcome}, request->dry_run);
}

static int edit_remove(struct weir_charter *charter, uint64_t now, void *state)
{
	const struct change *change = state;

	weir_listing_free(change->listing);
	WEIR_EACH(decree, &charter->book)
		if (weir_removal_takes_decree(decree, change->removal))
			weir_listing_add_decree(change->listing, decree, now);
	WEIR_TRY(weir_removal_check(change->removal));
	return weir_book_remove(&charter->book, weir_removal_takes_decree, change->removal) > 0;
}

static struct weir_conviction conviction_of(const struct weir_evidence *sum)
{
	return (struct weir_conviction){sum->key, .view = sum->view, .net_length = sum->net_length};
}

int weir_fleet_remove(const struct weir_rule_request *request, struct weir_removal *removal,
		      struct weir_listing *removed)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&request->fleet.url};
	WEIR_CLEANUP(weir_dossier_free) struct weir_dossier convicted = {0};
	size_t kept = 0;

	WEIR_TRY(refuse_interfaces(request));
	WEIR_TRY(weir_evidence_convicted(&redis, &convicted));
	WEIR_EACH(sum, &convicted) {
		struct weir_conviction conviction = conviction_of(sum);

		if (weir_removal_takes_conviction(removal, &conviction))
			convicted.items[kept++] = *sum;
	}
	convicted.count = kept;
	WEIR_TRY(weir_charter_amend(&redis, edit_remove, &(struct change){.removal = removal, removed},
				    request->dry_run));
	/* Each node chooses the action and the term, so there is no one rule to list. */
	if (kept)
		weir_note("%s the automatic rules on %zu %s", request->dry_run ? "would lift" : "lifting",
			  kept, kept == 1 ? "key" : "keys");
	return kept && !request->dry_run ? weir_evidence_pardon(&redis, &convicted) : 0;
}

static int edit_list(struct weir_charter *charter, uint64_t now, void *listing)
{
	WEIR_EACH(decree, &charter->book)
		weir_listing_add_decree(listing, decree, now);
	weir_listing_join(listing);
	return 0;
}

int weir_fleet_list(const struct weir_url *url, struct weir_listing *listing)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {url};

	return weir_charter_amend(&redis, edit_list, listing, true);
}
