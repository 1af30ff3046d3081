/* Finds a plane from its interface's program. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <net/if_arp.h>
#include <string.h>

#include "base/error.h"
#include "dataplane/dataplane.h"
#include "dataplane/kernel.h"
#include "dataplane/lock.h"

/* The kernel lets a program use 64. */
#define MOST_MAPS 64

enum tenant {
	NOBODY,
	WEIR,
	WEIR_OF_OTHER_LAYOUT,
	STRANGER,
};

/* Returns an enum tenant. */
static int read_settings(struct weir_plane *plane, int fd, const struct bpf_map_info *info)
{
	WEIR_AUTO_FREE struct weir_settings *settings =
		weir_calloc(weir_max(info->value_size, sizeof(*settings)), 1);

	if (info->type == BPF_MAP_TYPE_ARRAY && bpf_map_lookup_elem(fd, &(uint32_t){0}, settings))
		return weir_kernel_failure("read the program's settings");
	if (settings->magic != WEIR_MAGIC)
		return STRANGER;
	if (settings->layout != WEIR_LAYOUT || info->value_size != sizeof(*settings))
		return WEIR_OF_OTHER_LAYOUT;
	plane->settings = *settings;
	return WEIR;
}

static int open_maps(struct weir_plane *plane, const uint32_t *ids, size_t count)
{
	int tenant = STRANGER;
	bool sizes_agree = true;

	for (size_t i = 0; i < count; i++) {
		WEIR_AUTO_CLOSE int fd = bpf_map_get_fd_by_id(ids[i]);
		struct bpf_map_info info = {0};

		if (fd < 0 || bpf_obj_get_info_by_fd(fd, &info, &(uint32_t){sizeof(info)}))
			return weir_kernel_failure("open the program's maps");
		if (strcmp(info.name, WEIR_SETTINGS_MAP) == 0)
			tenant = read_settings(plane, fd, &info);
		WEIR_TRY(tenant);
		for (enum weir_array array = 0; array < WEIR_ARRAY_COUNT; array++) {
			if (strcmp(info.name, weir_map_name(array)) != 0 || plane->stores[array].entries)
				continue;
			sizes_agree &= info.value_size == weir_array_entry_size(array);
			plane->stores[array] = (struct weir_store){
				.entries = info.max_entries, .identity = info.id, .fd = fd};
			fd = -1;
		}
	}
	return tenant == WEIR && !sizes_agree ? WEIR_OF_OTHER_LAYOUT : tenant;
}

/* Returns the enum tenant of the interface. */
static int open_program(struct weir_plane *plane, struct weir_netdev *netdev, struct bpf_prog_info *info)
{
	uint32_t ids[MOST_MAPS];

	/* Another command may swap the program between the two steps. */
	while (netdev->program_id && (plane->program_fd = bpf_prog_get_fd_by_id(netdev->program_id)) < 0) {
		if (errno != ENOENT)
			return weir_kernel_failure("look at XDP programs");
		WEIR_TRY(weir_netdev_get(netdev->index, netdev));
	}
	if (!netdev->program_id)
		return NOBODY;
	plane->program_id = netdev->program_id;
	plane->mode = plane->attached_mode = netdev->mode;
	*info = (struct bpf_prog_info){.nr_map_ids = MOST_MAPS, .map_ids = (uintptr_t)ids};
	if (bpf_obj_get_info_by_fd(plane->program_fd, info, &(uint32_t){sizeof(*info)}))
		return weir_kernel_failure("look at XDP programs");
	info->map_ids = 0;
	return open_maps(plane, ids, weir_min(info->nr_map_ids, MOST_MAPS));
}

static int prepare_new(struct weir_plane *plane, const struct weir_netdev *netdev)
{
	if (netdev->type == ARPHRD_NONE || netdev->type == ARPHRD_RAWIP || netdev->type == ARPHRD_PPP)
		plane->settings.features |= WEIR_RAW_IP;
	else if (netdev->type != ARPHRD_ETHER && netdev->type != ARPHRD_LOOPBACK)
		return weir_bad_input(
			"%s is neither Ethernet nor plain IP (link type %u); attach to the link beneath it",
			netdev->name, netdev->type);
	return 0;
}

static int open_netdev(struct weir_planes *planes, struct weir_netdev *netdev, enum weir_opening opening,
		       bool named)
{
	WEIR_CLEANUP(weir_plane_close)
	struct weir_plane plane = {
		.backend = &weir_kernel_backend, .ifindex = netdev->index, .program_fd = -1};
	struct bpf_prog_info info = {0};

	WEIR_EACH(opened, planes)
		if (opened->ifindex == netdev->index)
			return 0;
	weir_kernel_init();
	int tenant = open_program(&plane, netdev, &info), cpus = libbpf_num_possible_cpus();

	WEIR_TRY(tenant);
	if (!named && (tenant == NOBODY || tenant == STRANGER))
		return 0;
	if (tenant == STRANGER)
		return weir_fail(
			EEXIST, "%s already runs the XDP program \"%s\" (id %u); weir will not %s it",
			netdev->name, info.name, info.id, opening == WEIR_OPEN_OR_NEW ? "replace" : "touch");
	if (tenant == WEIR_OF_OTHER_LAYOUT && opening != WEIR_OPEN_TO_DETACH)
		return weir_fail(EPROTO,
				 "%s runs another version of weir; save its rules with that version's "
				 "`weir rules --export`, then `weir detach %s`",
				 netdev->name, netdev->name);
	if (tenant == NOBODY && opening != WEIR_OPEN_OR_NEW)
		return weir_fail(ENOENT, "weir is not attached to %s; start with `weir attach %s`",
				 netdev->name, netdev->name);
	if (tenant == NOBODY)
		WEIR_TRY(prepare_new(&plane, netdev));
	if (cpus < 0)
		return weir_fail(-cpus, "cannot count the CPUs in /sys: %s", strerror(-cpus));
	WEIR_TRY(weir_kernel_clock_init());
	plane.cpus = cpus;
	snprintf(plane.name, sizeof(plane.name), "%s", netdev->name);
	for (enum weir_array array = 0; tenant == WEIR_OF_OTHER_LAYOUT && array < WEIR_ARRAY_COUNT; array++)
		WEIR_TRY(weir_plane_replace(&plane, array, 0));
	*WEIR_PUSH(planes) = plane;
	plane.backend = NULL;
	return 0;
}

int weir_planes_open_one(struct weir_planes *planes, const char *name, enum weir_opening opening)
{
	struct weir_netdev netdev;

	WEIR_TRY(weir_netdev_find(name, &netdev));
	return open_netdev(planes, &netdev, opening, true);
}

int weir_planes_open_all(struct weir_planes *planes, enum weir_opening opening)
{
	WEIR_CLEANUP(weir_netdevs_free) struct weir_netdevs netdevs = {0};

	WEIR_TRY(weir_netdevs_list(&netdevs));
	WEIR_EACH(netdev, &netdevs)
		if (netdev->program_id)
			WEIR_TRY(open_netdev(planes, netdev, opening, false));
	return 0;
}

int weir_planes_open(struct weir_planes *planes, char *const *names, size_t count, enum weir_opening opening)
{
	for (size_t i = 0; i < count; i++)
		WEIR_TRY(weir_planes_open_one(planes, names[i], opening));
	if (!count)
		WEIR_TRY(weir_planes_open_all(planes, opening));
	return planes->count
		       ? 0
		       : weir_fail(ENXIO,
				   "weir is not attached to any interface; start with `weir attach IFACE`");
}

int weir_planes_open_locked(struct weir_planes *planes, char *const *names, size_t count,
			    enum weir_opening opening)
{
	struct weir_netdev netdev;

	/* A misspelt name is reported as such, also to a user who may not take the lock. */
	for (size_t i = 0; i < count; i++)
		WEIR_TRY(weir_netdev_find(names[i], &netdev));

	int lock = weir_lock_changes();
	int error = lock < 0 ? lock : weir_planes_open(planes, names, count, opening);

	if (error)
		weir_close(&lock);
	return error ? error : lock;
}
