#include "support/planes.h"

#include <bpf/bpf.h>

#include "dataplane/dataplane.h"
#include "dataplane/kernel.h"
#include "policy/compile.h"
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

void plane_set_rules(struct weir_plane *plane, const char *const rules[][1 + WEIR_FIELDS], size_t count)
{
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {0};

	for (size_t i = 0; i < count; i++) {
		struct weir_decree decree = {
			.action = rules[i][0][0] == 'b' ? WEIR_ACTION_BLOCK : WEIR_ACTION_ALLOW,
			.expires = WEIR_NEVER,
		};

		for (enum weir_field field = 0; field < WEIR_FIELDS; field++)
			if (rules[i][1 + field])
				assert_ok(weir_selector_parse(&decree.selector, field, rules[i][1 + field]));
		weir_book_add(&book, &decree);
	}
	assert_ok(weir_book_settle(&book, weir_plane_now(plane)));
	assert_ok(weir_compile(plane, &book));
}

size_t spilled_cells(struct weir_plane *plane)
{
	const struct weir_big_piece *big = WEIR_PLANE_ARRAY(plane, big_src);
	size_t count = 0;

	for (size_t i = 0; i < (size_t)plane->stores[WEIR_ARRAY_big_src].entries * WEIR_PIECE_CELLS; i++)
		count += big[i / WEIR_PIECE_CELLS].cells[i % WEIR_PIECE_CELLS].packets > 0;
	return count;
}
