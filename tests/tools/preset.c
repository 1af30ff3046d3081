/* Sets an attached program's totals and its rules' counters, as if it had run for years. */
#include <err.h>

#include "base/error.h"
#include "dataplane/dataplane.h"

int main(int argc, char **argv)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};

	if (argc != 3)
		errx(2, "usage: preset IFACE COUNT");
	if (weir_planes_open_one(&planes, argv[1], WEIR_OPEN_ATTACHED))
		errx(1, "%s", weir_error_message());

	struct weir_plane *plane = planes.items;
	struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);
	uint64_t count = strtoull(argv[2], NULL, 0);

	/* The first CPU gets it all, and the others nothing. */
	for (uint32_t cpu = 0; cpu < plane->cpus; cpu++) {
		uint64_t share = cpu ? 0 : count;
		struct weir_counts both = {share, share};
		size_t rules = plane->settings.rule_stride, convictions = plane->settings.conviction_stride;

		totals[cpu].frames = totals[cpu].measured = both;
		totals[cpu].dropped[WEIR_ORIGIN_MANUAL] = share;
		for (size_t i = 0; i < rules; i++)
			WEIR_PLANE_ARRAY(plane, drops)[cpu * rules + i] = share;
		for (size_t i = 0; i < convictions; i++)
			WEIR_PLANE_ARRAY(plane, usage)
		[cpu * convictions + i] = (struct weir_usage){both, share};
	}
	return 0;
}
