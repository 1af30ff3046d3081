/* Keeps the daemon's planes in step with the interfaces, whoever changes them. */
#include "base/error.h"
#include "base/units.h"
#include "daemon/daemon.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"
#include "dataplane/netdev.h"
#include "policy/amend.h"
#include "policy/guards.h"

#define RETRY_PERIOD (5 * WEIR_SECOND)
#define GUARD_PERIOD (2 * WEIR_SECOND)
/* Finding the guards of a router takes long, and may use this share of the time at most. */
#define GUARD_TIME_SHARE 200

static bool is_known(const struct weir_daemon *daemon, int ifindex)
{
	WEIR_EACH(held, &daemon->claims)
		if (held->ifindex == ifindex)
			return true;
	return false;
}

static int claim(struct weir_daemon *daemon, const struct weir_plane *plane)
{
	if (is_known(daemon, plane->ifindex))
		return 0;
	int lock = weir_lock_convictions(plane->ifindex);

	if (lock == -EAGAIN)
		return weir_fail(EBUSY, "another `weir run` is watching %s; stop it first", plane->name);
	WEIR_TRY(lock);
	*WEIR_PUSH(&daemon->claims) = (struct weir_claim){plane->ifindex, lock};
	return 0;
}

/* A claim lasts as long as its interface. */
static void release_claims(struct weir_daemon *daemon, bool all)
{
	size_t kept = 0;

	WEIR_EACH(held, &daemon->claims) {
		struct weir_netdev netdev;

		if (all || weir_netdev_get(held->ifindex, &netdev) == -ENODEV)
			weir_close(&held->lock);
		else
			daemon->claims.items[kept++] = *held;
	}
	daemon->claims.count = kept;
}

/* After the start, the wishes apply only where weir is not attached: another's `attach` stands. */
static int prepare(struct weir_daemon *daemon, struct weir_planes *planes, bool with_wishes, bool amend)
{
	struct weir_wishes wishes = daemon->settings.wishes;

	wishes.more_views = weir_policy_views(&daemon->settings.policy);
	WEIR_EACH(plane, planes) {
		WEIR_TRY(claim(daemon, plane));
		if (with_wishes || plane->program_fd < 0) {
			WEIR_TRY(weir_plane_configure(plane, &wishes));
			amend = true;
		}
		int changed = weir_policy_equip(&daemon->settings.policy, plane);

		WEIR_TRY(changed);
		amend |= changed;
	}
	WEIR_TRY(weir_planes_check_summable(planes));
	return amend ? weir_amend(planes, &(struct weir_amendment){.guards = &daemon->guards}) : 0;
}

/* Changes whenever one of the interfaces comes or goes, or gets another program. */
static uint64_t fingerprint(const struct weir_daemon *daemon)
{
	uint64_t sum = 0;

	WEIR_EACH(name, &daemon->settings.interfaces) {
		struct weir_netdev netdev = {0};

		weir_netdev_find(*name, &netdev);
		sum = weir_mix(sum + ((uint64_t)netdev.index << 32 | netdev.program_id));
	}
	return sum;
}

int weir_daemon_take_interfaces(struct weir_daemon *daemon)
{
	struct weir_run_settings *settings = &daemon->settings;
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(
		&daemon->planes, settings->interfaces.items, settings->interfaces.count,
		settings->interfaces.count ? WEIR_OPEN_OR_NEW : WEIR_OPEN_ATTACHED);

	WEIR_TRY(lock);
	for (size_t i = settings->interfaces.count; i < daemon->planes.count; i++)
		*WEIR_PUSH(&settings->interfaces) = weir_strdup(daemon->planes.items[i].name);
	WEIR_TRY(weir_guards_find(&daemon->guards, weir_plane_now(daemon->planes.items)));
	WEIR_TRY(prepare(daemon, &daemon->planes, true, true));
	daemon->fingerprint = fingerprint(daemon);
	daemon->retry_at = WEIR_NEVER;
	return 0;
}

static bool guards_changed(struct weir_daemon *daemon)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book found = {0};
	uint64_t started = weir_monotonic_time();

	if (started < daemon->next_guard_check || !daemon->planes.count)
		return false;
	bool failed = weir_guards_find(&found, weir_plane_now(daemon->planes.items));
	bool changed = found.count != daemon->guards.count;

	daemon->next_guard_check =
		started + weir_max(GUARD_PERIOD, (weir_monotonic_time() - started) * GUARD_TIME_SHARE);
	for (size_t i = 0; !changed && i < found.count; i++)
		changed = weir_decree_compare(&found.items[i], &daemon->guards.items[i]) != 0;
	if (failed || !changed)
		return false;
	weir_book_free(&daemon->guards);
	daemon->guards = found;
	found = (struct weir_book){0};
	return true;
}

/* An interface that returns gets the program again. One that was detached does not: that is the kill switch.
 */
static void reopen(struct weir_daemon *daemon, const char *name, struct weir_planes *planes)
{
	struct weir_netdev netdev = {0};

	if (weir_netdev_find(name, &netdev) ||
	    weir_planes_open_one(planes, name,
				 is_known(daemon, netdev.index) ? WEIR_OPEN_ATTACHED : WEIR_OPEN_OR_NEW))
		weir_daemon_complain(daemon, "not watching %s for now", name);
}

static int catch_up(struct weir_daemon *daemon)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_AUTO_CLOSE int lock = weir_try_lock_changes();

	if (lock == -EAGAIN)
		return 0;
	WEIR_TRY(lock);
	release_claims(daemon, false);
	WEIR_EACH(name, &daemon->settings.interfaces)
		reopen(daemon, *name, &planes);

	int error = prepare(daemon, &planes, false, daemon->guards_pending);

	daemon->fingerprint = fingerprint(daemon);
	daemon->guards_pending = false;
	daemon->retry_at = error ? weir_monotonic_time() + RETRY_PERIOD : WEIR_NEVER;
	WEIR_TRY(error);
	weir_planes_close(&daemon->planes);
	daemon->planes = planes;
	planes = (struct weir_planes){0};
	weir_warden_update(&daemon->warden, NULL);
	return 0;
}

void weir_daemon_follow(struct weir_daemon *daemon)
{
	daemon->guards_pending |= guards_changed(daemon);
	if ((daemon->guards_pending || daemon->retry_at <= weir_monotonic_time() ||
	     daemon->fingerprint != fingerprint(daemon)) &&
	    catch_up(daemon))
		weir_daemon_complain(daemon, "cannot follow a change, and will try again");
}

void weir_daemon_leave_interfaces(struct weir_daemon *daemon)
{
	weir_planes_close(&daemon->planes);
	release_claims(daemon, true);
	free(daemon->claims.items);
	weir_book_free(&daemon->guards);
}
