#include "sketch/shape.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/units.h"

#define MAX_WIDTH (1ULL << WEIR_MAX_WIDTH_BITS)

int weir_shape_set_width(struct weir_shape *shape, uint64_t width)
{
	if (width < 1 || width > MAX_WIDTH)
		return weir_bad_input("a width of %" PRIu64 " is out of range; give 1 to %llu", width,
				      MAX_WIDTH);
	for (shape->width_bits = 1; weir_shape_width(shape) < width;)
		shape->width_bits++;
	return 0;
}

int weir_shape_set_depth(struct weir_shape *shape, uint64_t depth)
{
	if (depth < 1 || depth > WEIR_MAX_DEPTH)
		return weir_bad_input("a depth of %" PRIu64 " is out of range; give 1 to %d", depth,
				      WEIR_MAX_DEPTH);
	shape->depth = (uint32_t)depth;
	return 0;
}

int weir_shape_set_epsilon(struct weir_shape *shape, double epsilon)
{
	if (!(epsilon >= M_E / MAX_WIDTH && epsilon < 1))
		return weir_bad_input(
			"an epsilon of %g is out of range; give at least 1.7e-7 and less than 1", epsilon);
	return weir_shape_set_width(shape, (uint64_t)ceil(M_E / epsilon));
}

int weir_shape_set_delta(struct weir_shape *shape, double delta)
{
	if (!(delta > exp(-WEIR_MAX_DEPTH) && delta < 1))
		return weir_bad_input("a delta of %g is out of range; give at least 1.3e-14 and less than 1",
				      delta);
	return weir_shape_set_depth(shape, (uint64_t)ceil(-log(delta)));
}

uint64_t weir_available_memory(void)
{
	WEIR_AUTO_FCLOSE FILE *file = fopen("/proc/meminfo", "re");
	static const char field[] = "MemAvailable:";
	char line[128];

	/* sysinfo() would count the page cache as used. */
	while (file && fgets(line, sizeof(line), file))
		if (strncmp(line, field, strlen(field)) == 0)
			return strtoull(line + strlen(field), NULL, 10) * 1024;
	return UINT64_MAX;
}

int weir_shape_check_memory(const struct weir_shape *shape, uint64_t copies)
{
	uint64_t needed = weir_shape_cells(shape) * (sizeof(uint64_t) + sizeof(struct weir_counts)) * copies;
	/* A reader of an interval holds two more copies. */
	uint64_t allowed = weir_available_memory() / 4;

	if (needed > allowed)
		return weir_bad_input(
			"a %" PRIu64 " x %u sketch needs %s here, and may take %s, a quarter of the free "
			"memory; choose a smaller size",
			weir_shape_width(shape), shape->depth, weir_format_metric((double)needed, "B").text,
			weir_format_metric((double)allowed, "B").text);
	return 0;
}
