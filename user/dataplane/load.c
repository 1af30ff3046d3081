/* Loads the program that fits a plane. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <string.h>

#include "base/error.h"
#include "dataplane/kernel.h"
#include "weir.skel.h"
#include "weir/programs.h"

#define PROGRAM(name, on, maybe) {#name, on, maybe},

static const struct program {
	const char *name;
	uint64_t on, maybe;
} programs[] = {WEIR_PROGRAMS(PROGRAM)};

static const char *program_for(uint64_t features)
{
	const struct program *program = programs;

	while ((features & ~program->maybe) != program->on)
		program++;
	return program->name;
}

static void destroy_skeleton(struct weir_bpf **skeleton)
{
	weir_bpf__destroy(*skeleton);
}

static int share_maps(struct weir_bpf *skeleton, const struct weir_plane *plane)
{
	for (enum weir_array array = 0; array < WEIR_ARRAY_COUNT; array++) {
		struct bpf_map *map = bpf_object__find_map_by_name(skeleton->obj, weir_map_name(array));
		const struct weir_store *store = &plane->stores[array];

		if (store->entries ? bpf_map__reuse_fd(map, store->fd) : bpf_map__set_autocreate(map, false))
			return weir_kernel_failure("hand a map to the program");
	}
	return 0;
}

/* libbpf leaves a map unnamed if one of its probes fails, and weir could not find such a program again. */
static int check_name(const struct bpf_map *settings)
{
	struct bpf_map_info info = {0};

	if (bpf_obj_get_info_by_fd(bpf_map__fd(settings), &info, &(uint32_t){sizeof(info)}))
		return weir_kernel_failure("look at the program's settings");
	return strcmp(info.name, WEIR_SETTINGS_MAP) == 0
		       ? 0
		       : weir_fail(EAGAIN, "the kernel is short of resources; try again");
}

int weir_kernel_load(struct weir_plane *plane)
{
	WEIR_CLEANUP(destroy_skeleton) struct weir_bpf *skeleton = weir_bpf__open();
	struct bpf_program *program;

	if (!skeleton)
		return weir_kernel_failure("open the BPF object");
	plane->settings.tick = weir_kernel_tick();
	plane->settings.features &= ~(uint64_t)WEIR_AGGREGATES;
	if (plane->mode == WEIR_MODE_GENERIC)
		plane->settings.features |= WEIR_AGGREGATES;
	/* A sampler that was killed leaves this on. */
	if (plane->settings.sampling_until <= weir_plane_now(plane)) {
		plane->settings.features &= ~(uint64_t)WEIR_SAMPLING;
		WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_samples, 0));
	}
	skeleton->rodata_weir->weir_settings = plane->settings;
	WEIR_TRY(share_maps(skeleton, plane));

	struct bpf_program *chosen =
		bpf_object__find_program_by_name(skeleton->obj, program_for(plane->settings.features));

	bpf_object__for_each_program(program, skeleton->obj)
		bpf_program__set_autoload(program, program == chosen);
	/* libbpf takes a probe that fails in a shortage for a feature that the kernel lacks. */
	if (weir_bpf__load(skeleton))
		return errno == EACCES || errno == EINVAL || errno == E2BIG
			       ? weir_fail(EINVAL, "the kernel refused the program, being older than Linux "
						   "6.1 or short of resources; "
						   "WEIR_DEBUG=1 shows the verifier's log")
			       : weir_kernel_failure("load the program");
	WEIR_TRY(check_name(skeleton->maps.rodata_weir));
	/* The interface is the only state, so the program must also hold the maps that it never reads. */
	for (enum weir_array array = 0; array < WEIR_ARRAY_COUNT; array++)
		if (plane->stores[array].entries &&
		    bpf_prog_bind_map(bpf_program__fd(chosen), plane->stores[array].fd, NULL))
			return weir_kernel_failure("bind a map to the program");

	int fd = fcntl(bpf_program__fd(chosen), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	return fd < 0 ? weir_kernel_failure("keep the program") : fd;
}
