/* Which interfaces are this run's, and when it may change them. */
#include "base/clocks.h"
#include "base/error.h"
#include "daemon/steward.h"
#include "dataplane/lock.h"
#include "dataplane/netdev.h"

struct weir_claim *weir_steward_claim_of(const struct weir_steward *steward, int ifindex)
{
	WEIR_EACH(claim, &steward->claims)
		if (claim->ifindex == ifindex)
			return claim;
	return NULL;
}

int weir_steward_claim(struct weir_steward *steward, const struct weir_plane *plane)
{
	if (weir_steward_claim_of(steward, plane->ifindex))
		return 0;
	int lock = weir_lock_convictions(plane->ifindex);

	if (lock == -EAGAIN)
		return weir_fail(EBUSY, "another `weir run` is watching %s; stop it first", plane->name);
	WEIR_TRY(lock);
	*WEIR_PUSH(&steward->claims) = (struct weir_claim){plane->ifindex, lock};
	return 0;
}

/* A claim lasts as long as its interface, once that has been set up. */
void weir_steward_release_claims(struct weir_steward *steward)
{
	size_t kept = 0;

	WEIR_EACH(held, &steward->claims) {
		struct weir_netdev netdev;

		if (!held->lineage || weir_netdev_get(held->ifindex, &netdev) == -ENODEV)
			weir_close(&held->lock);
		else
			steward->claims.items[kept++] = *held;
	}
	steward->claims.count = kept;
}

static void *wait_for_lock(void *unused)
{
	return (void *)(intptr_t)weir_lock_changes();
}

/* Polling would lose to every command that waits in line, and a stopped one must not hold up the exit. */
int weir_steward_lock(struct weir_steward *steward, uint64_t patience)
{
	if (!steward->queued) {
		int lock = weir_try_lock_changes();

		if (lock != -EAGAIN)
			return lock;
		WEIR_TRY(weir_thread_start(&steward->waiter, "weir-lock", wait_for_lock, NULL));
		steward->queued = true;
	}
	uint64_t end = weir_monotonic_time() + patience;
	struct timespec deadline = {(time_t)(end / WEIR_SECOND), (long)(end % WEIR_SECOND)};
	void *lock;

	if (pthread_clockjoin_np(steward->waiter, &lock, CLOCK_MONOTONIC, &deadline))
		return -EAGAIN;
	steward->queued = false;
	return (intptr_t)lock < 0 ? -EAGAIN : (int)(intptr_t)lock;
}
