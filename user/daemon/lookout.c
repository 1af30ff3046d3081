/* The signs by which the steward knows that something has changed. */
#include "base/clocks.h"
#include "daemon/steward.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"
#include "dataplane/netdev.h"
#include "policy/guards.h"

#define GUARD_PERIOD (2 * WEIR_SECOND)
#define SEARCH_PERIOD (500 * WEIR_MILLISECOND)
/* Listing the routes or the links of a router takes long. Each may use this share of the time at most. */
#define TIME_SHARE 200

static uint64_t next_time(uint64_t started, uint64_t period)
{
	return started + weir_max(period, (weir_monotonic_time() - started) * TIME_SHARE);
}

uint64_t weir_steward_fingerprint(const struct weir_names *names)
{
	uint64_t sum = 0;

	WEIR_EACH(name, names) {
		struct weir_netdev netdev = {0};

		weir_netdev_find(*name, &netdev);
		sum = weir_mix(sum + WEIR_GOLDEN + ((uint64_t)netdev.index << 32 | netdev.program_id));
	}
	return sum;
}

int weir_steward_search(struct weir_steward *steward, struct weir_names *names, bool all)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	uint64_t started = weir_monotonic_time();
	int error = weir_planes_open_all(&planes, WEIR_OPEN_ATTACHED);

	WEIR_EACH(plane, &planes) {
		if (weir_names_contain(names, plane->name))
			continue;
		WEIR_AUTO_CLOSE int lock = weir_lock_convictions(plane->ifindex);

		if (all || lock >= 0 || weir_steward_claim_of(steward, plane->ifindex))
			*WEIR_PUSH(names) = weir_strdup(plane->name);
	}
	steward->next_search = next_time(started, SEARCH_PERIOD);
	return error;
}

bool weir_steward_clock_stepped(struct weir_steward *steward)
{
	uint64_t offset = weir_wall_time() - weir_monotonic_time();

	if (llabs((int64_t)(offset - steward->wall_offset)) < (int64_t)WEIR_SECOND)
		return false;
	steward->wall_offset = offset;
	WEIR_EACH(held, &steward->claims)
		held->book = 0;
	return true;
}

bool weir_steward_guards_changed(struct weir_steward *steward)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book found = {0};
	uint64_t started = weir_monotonic_time();

	if (started < steward->next_guard_check || !steward->claims.count)
		return false;
	bool failed = weir_guards_find(&found, weir_plane_now(&steward->clock));
	bool changed = found.count != steward->guards.count;

	steward->next_guard_check = next_time(started, GUARD_PERIOD);
	for (size_t i = 0; !changed && i < found.count; i++)
		changed = weir_decree_compare(&found.items[i], &steward->guards.items[i]) != 0;
	return changed && !failed;
}
