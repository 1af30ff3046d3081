#include "fleet/enact.h"

#include "base/clocks.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"
#include "policy/amend.h"
#include "policy/guards.h"

size_t weir_charter_admit(const struct weir_charter *charter, struct weir_terms terms, uint64_t fleet_now,
			  uint64_t now, struct weir_book *admitted)
{
	size_t left_out = 0;

	for (int allows = 1; allows >= 0; allows--) {
		WEIR_EACH(decree, &charter->book) {
			struct weir_decree local = *decree;

			if ((decree->action == WEIR_ACTION_ALLOW) != allows || decree->expires <= fleet_now)
				continue;
			if (admitted->count >= terms.max_rules || !(allows || terms.enforce)) {
				left_out++;
				continue;
			}
			if (decree->expires != WEIR_NEVER)
				local.expires = now + (decree->expires - fleet_now);
			weir_book_add(admitted, &local);
		}
	}
	return left_out;
}

static bool is_of_fleet(const struct weir_decree *decree, void *rules)
{
	if (decree->origin != WEIR_ORIGIN_FLEET)
		return false;
	*(size_t *)rules += decree->action != WEIR_ACTION_GUARD;
	return true;
}

size_t weir_charter_repeal(struct weir_book *book)
{
	size_t rules = 0;

	weir_book_remove(book, is_of_fleet, &rules);
	return rules;
}

/* The old rules go only once the new have replaced their equals, and have taken over their drops. */
static int edit_replace(struct weir_book *book, struct weir_plane *plane, void *admitted)
{
	/* No rule of a fleet is forced, so that can mark the old ones. */
	WEIR_EACH(decree, book)
		decree->forced |= decree->origin == WEIR_ORIGIN_FLEET;
	weir_edit_add(book, plane, admitted);
	/* The old and the new together may be past a limit. What is left is checked later. */
	weir_book_settle(book, weir_plane_now(plane));
	WEIR_EACH(decree, book)
		if (decree->origin == WEIR_ORIGIN_FLEET && decree->forced)
			decree->expires = 0;
	return 0;
}

static int find_installed(struct weir_plane *plane, struct weir_book *installed)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {0};

	WEIR_TRY(weir_book_load(&book, plane));
	WEIR_EACH(decree, &book)
		if (decree->origin == WEIR_ORIGIN_FLEET && decree->action != WEIR_ACTION_GUARD)
			weir_book_add(installed, decree);
	return 0;
}

int weir_charter_enact(const struct weir_charter *charter, struct weir_terms terms,
		       const struct weir_redis *redis, char *const *interfaces, size_t count,
		       size_t *left_out)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_charter_free) struct weir_charter installed = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book admitted = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book guards = {0};
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(&planes, interfaces, count, WEIR_OPEN_ATTACHED);

	WEIR_TRY(lock);
	uint64_t now = weir_plane_now(planes.items);

	if (charter->revision) {
		*left_out = weir_charter_admit(charter, terms,
					       weir_clock_earliest(&redis->clock, weir_monotonic_time()), now,
					       &admitted);
	} else {
		WEIR_TRY(find_installed(planes.items, &installed.book));
		*left_out = weir_charter_admit(&installed, terms, now, now, &admitted);
		if (!*left_out)
			return 0;
	}
	/* A rule that cut Redis off could never be taken back. Other commands keep a guard that expires. */
	if (admitted.count && redis->peer.length)
		weir_book_add(&admitted,
			      &(struct weir_decree){WEIR_ACTION_GUARD, WEIR_ORIGIN_FLEET,
						    .selector = weir_selector_of_source(&redis->peer),
						    .expires = INT64_MAX, .comment = "the fleet's Redis"});
	WEIR_TRY(weir_guards_find(&guards, now));
	return weir_amend(&planes, &(struct weir_amendment){edit_replace, &admitted, &guards});
}
