/* The rules of a configuration file or a fleet on interfaces where no run keeps them up to date. */
#include "base/error.h"
#include "daemon/config_rules.h"
#include "daemon/steward.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"
#include "dataplane/netdev.h"
#include "fleet/enact.h"
#include "policy/amend.h"
#include "policy/guards.h"

static int edit_strip(struct weir_book *book, struct weir_plane *plane, void *unused)
{
	plane->settings.chosen_by = 0;
	weir_charter_repeal(book);
	return weir_edit_configured(book, plane, &(struct weir_book){0});
}

/* The steward has no guards while all of its own interfaces are missing. */
static int strip(struct weir_planes *planes)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book guards = {0};

	WEIR_TRY(weir_guards_find(&guards, weir_plane_now(planes->items)));
	return weir_amend(planes, &(struct weir_amendment){edit_strip, NULL, &guards});
}

int weir_steward_give_up(struct weir_steward *steward, const char *name)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	struct weir_netdev netdev;
	struct weir_claim *held =
		weir_netdev_find(name, &netdev) ? NULL : weir_steward_claim_of(steward, netdev.index);

	if (!held)
		return 0;
	held->lineage = 0;
	weir_steward_release_claims(steward);
	return weir_planes_open_one(&planes, name, WEIR_OPEN_ATTACHED) ? 0 : strip(&planes);
}

static int count_leftovers(struct weir_plane *plane, bool watched, size_t *count)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {.outline = true};

	WEIR_TRY(weir_book_load(&book, plane));
	weir_book_expire(&book, weir_plane_now(plane));
	*count = watched ? 0 : weir_charter_repeal(&book);
	WEIR_EACH(decree, &book)
		*count += decree->configured;
	return 0;
}

static int sweep_one(struct weir_steward *steward, const struct weir_netdev *netdev)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	bool watched = weir_steward_claim_of(steward, netdev->index);
	WEIR_AUTO_CLOSE int lock = watched ? -1 : weir_lock_convictions(netdev->index);
	size_t count = 0;

	/* This run's file serves it, or another run does. */
	if (watched ? steward->settings.files.count > 0 : lock < 0)
		return 0;
	int error = weir_planes_open_one(&planes, netdev->name, WEIR_OPEN_ATTACHED);

	if (error)
		return weir_is_shortage(error) ? error : 0;
	WEIR_TRY(count_leftovers(planes.items, watched, &count));
	if (!count)
		return 0;
	/* Those of another file may belong to a run that is only restarting. */
	if (!steward->settings.chooser || steward->settings.chooser != planes.items->settings.chosen_by) {
		weir_note(
			"%s keeps %zu of an earlier run's configured or fleet rules, which nothing updates; "
			"`weir remove -i %s` takes one off, and `weir run %s -c /dev/null` all",
			netdev->name, count, netdev->name, netdev->name);
		return 0;
	}
	WEIR_TRY(strip(&planes));
	weir_note("removed %zu of the rules of %s, which has left the file", count, netdev->name);
	return 0;
}

/* A failure here is no reason to leave this run's own interfaces unwatched. */
void weir_steward_sweep(struct weir_steward *steward)
{
	WEIR_CLEANUP(weir_netdevs_free) struct weir_netdevs netdevs = {0};

	if (weir_netdevs_list(&netdevs))
		weir_note("an earlier run's rules may be left: %s", weir_error_message());
	WEIR_EACH(netdev, &netdevs)
		if (netdev->program_id && sweep_one(steward, netdev))
			weir_note("an earlier run's rules may be left on %s: %s", netdev->name,
				  weir_error_message());
}
