/* Puts programs on interfaces, and takes them off. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <string.h>

#include "base/error.h"
#include "dataplane/dataplane.h"
#include "dataplane/kernel.h"
#include "dataplane/survey.h"

/* Changes the interface only if it still runs `from`, so another's program is never touched. */
static int exchange(int ifindex, enum weir_mode mode, int from, int to)
{
	LIBBPF_OPTS(bpf_xdp_attach_opts, options, .old_prog_fd = from < 0 ? 0 : from);

	weir_kernel_init();
	return bpf_xdp_attach(ifindex, to, weir_exchange_flags(mode, from), &options);
}

static const char *reason_for(int error)
{
	return *weir_kernel_reason() ? weir_kernel_reason() : strerror(-error);
}

static int refusal(const struct weir_plane *plane, enum weir_mode mode, int error)
{
	errno = -error;
	if (error == -EPERM)
		return weir_kernel_failure("change XDP programs");
	if (error == -EEXIST || error == -EBUSY)
		return weir_fail(-error, "%s cannot take the program (%s); see `weir check %s`", plane->name,
				 reason_for(error), plane->name);
	return weir_fail(-error, "%s refuses XDP in %s mode (%s); %s", plane->name, weir_mode_name(mode),
			 reason_for(error),
			 mode == WEIR_MODE_NATIVE ? "try --mode generic" : "see `weir check`");
}

static int move(const struct weir_plane *plane, struct weir_attachment from, struct weir_attachment to)
{
	enum weir_mode mode = to.fd >= 0 ? to.mode : from.mode;
	int error = from.fd >= 0 && from.mode != mode ? weir_kernel_switch_mode(plane->ifindex, from, to)
						      : exchange(plane->ifindex, mode, from.fd, to.fd);

	return error ? refusal(plane, mode, error) : 0;
}

static struct weir_attachment attached(const struct weir_plane *plane)
{
	return (struct weir_attachment){plane->program_fd, plane->attached_mode};
}

/* Where no mode was chosen, tries native and then generic. */
static int activate(struct weir_plane *plane, int *program)
{
	bool may_fall_back = plane->mode == WEIR_MODE_UNSET;

	if (may_fall_back)
		plane->mode = WEIR_MODE_NATIVE;
	int error = move(plane, attached(plane), (struct weir_attachment){*program, plane->mode});

	if (!error || !may_fall_back || error == -EPERM || error == -EEXIST || error == -EBUSY)
		return error;
	WEIR_AUTO_FREE char *reason = weir_strdup(reason_for(error));

	plane->mode = WEIR_MODE_GENERIC;
	weir_close(program);
	*program = weir_kernel_load(plane);
	WEIR_TRY(*program);
	WEIR_TRY(move(plane, attached(plane), (struct weir_attachment){*program, plane->mode}));
	weir_note("%s has no native XDP (%s), so weir runs in generic mode, which is slower", plane->name,
		  reason);
	return 0;
}

static const char *cost_of_swaps(const struct weir_plane *plane)
{
	struct weir_profile profile = {0};

	if (weir_netdev_get(plane->ifindex, &profile.netdev))
		return NULL;
	weir_profile_ask_driver(&profile);
	return weir_profile_cost_of_swaps(&profile);
}

/* Even a login changes the rules, so a link that suffers from that is native only on request. */
static void avoid_costly_swaps(struct weir_plane *plane)
{
	bool enters = plane->mode != WEIR_MODE_GENERIC && plane->attached_mode != WEIR_MODE_NATIVE;
	const char *cost = enters ? cost_of_swaps(plane) : NULL;

	if (cost && plane->mode == WEIR_MODE_NATIVE) {
		weir_note("%s: %s", plane->name, cost);
	} else if (cost) {
		weir_note("%s: %s; weir chooses generic mode, which is slower, unless you give --mode native",
			  plane->name, cost);
		plane->mode = WEIR_MODE_GENERIC;
	}
}

static void adopt(struct weir_plane *plane, int program)
{
	struct bpf_prog_info info = {0};

	bpf_obj_get_info_by_fd(program, &info, &(uint32_t){sizeof(info)});
	weir_close(&plane->program_fd);
	plane->program_fd = program;
	plane->program_id = info.id;
	plane->attached_mode = plane->mode;
}

int weir_kernel_commit(struct weir_plane *planes, size_t count)
{
	WEIR_AUTO_FREE int *programs = weir_calloc(count, sizeof(*programs));
	size_t loaded = 0, active = 0;
	int error = weir_kernel_check_stacking(&(struct weir_planes){planes, count});

	for (; !error && loaded < count; loaded++) {
		avoid_costly_swaps(&planes[loaded]);
		programs[loaded] = weir_kernel_load(&planes[loaded]);
		error = programs[loaded] < 0 ? programs[loaded] : 0;
	}
	while (!error && active < count) {
		error = activate(&planes[active], &programs[active]);
		active += !error;
	}
	for (size_t i = 0; i < loaded; i++) {
		if (error && i < active)
			move(&planes[i], (struct weir_attachment){programs[i], planes[i].mode},
			     attached(&planes[i]));
		if (error)
			weir_close(&programs[i]);
		else
			adopt(&planes[i], programs[i]);
	}
	return error;
}

int weir_plane_detach(struct weir_plane *plane)
{
	WEIR_TRY(move(plane, attached(plane), (struct weir_attachment){.fd = -1}));
	weir_close(&plane->program_fd);
	return 0;
}
