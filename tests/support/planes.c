#include "support/planes.h"

#include <bpf/bpf.h>

#include "dataplane/dataplane.h"
#include "dataplane/kernel.h"
#include "support/check.h"

void plane_in_kernel(struct weir_plane *plane, const struct weir_wishes *wishes)
{
	struct weir_planes planes = {0};

	assert_ok(weir_planes_open_one(&planes, "lo", WEIR_OPEN_OR_NEW));
	*plane = planes.items[0];
	free(planes.items);
	assert_ok(weir_plane_configure(plane, wishes));
}

void plane_on_heap(struct weir_plane *plane, uint32_t cpus, const struct weir_wishes *wishes)
{
	weir_heap_plane_init(plane, "test", cpus, WEIR_SECOND);
	assert_ok(weir_plane_configure(plane, wishes));
}

void plane_load(struct weir_plane *plane)
{
	weir_close(&plane->program_fd);
	assert_ok(plane->program_fd = weir_kernel_load(plane));
}

bool plane_drops(struct weir_plane *plane, const uint8_t *bytes, uint32_t length)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = bytes, .data_size_in = length);

	if (plane->backend != &weir_kernel_backend)
		return weir_heap_plane_drops(plane, &(struct weir_frame){bytes, length, length});
	if (bpf_prog_test_run_opts(plane->program_fd, &run))
		fail_msg("cannot test-run a frame of %u bytes: errno %d", length, errno);
	assert_in_range(run.retval, XDP_DROP, XDP_PASS);
	return run.retval == XDP_DROP;
}
