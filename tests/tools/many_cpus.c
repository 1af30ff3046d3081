/* Times what a reader and a warden do for more busy CPUs than this machine has, on a heap plane. */
#include <err.h>

#include "base/error.h"
#include "base/units.h"
#include "engine/reading.h"
#include "policy/warden.h"
#include "sketch/report.h"
#include "support/heap.h"
#include "support/random.h"

#define PACKETS_A_CPU 5000

static void ignore(void *state, const struct weir_event *event)
{
}

static void count_traffic(struct weir_planes *planes, uint64_t *random)
{
	const struct weir_key first = address_named("11.0.0.0");

	for (uint32_t cpu = 0; cpu < planes->items->cpus; cpu++)
		for (int i = 0; i < PACKETS_A_CPU; i++)
			heap_drops(
				planes,
				&(struct weir_packet){address_after(&first, random_zipf(random, 1000000, 1))},
				cpu);
}

static void print_since(const char *job, uint32_t cpus, uint64_t started)
{
	printf("%s, %u busy CPUs\t%.3f\n", job, cpus,
	       (double)(weir_monotonic_time() - started) / WEIR_MILLISECOND);
}

int main(int argc, char **argv)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	WEIR_CLEANUP(weir_warden_free) struct weir_warden warden = {0};
	struct weir_policy policy = weir_policy_default();
	uint64_t cpus, random = 1, started = 0;

	if (argc != 2 || weir_parse_integer(argv[1], "the number of CPUs", 1, 4096, &cpus))
		errx(2, "usage: many_cpus COUNT");
	heap_open(&planes, cpus, &(struct weir_wishes){0});
	weir_warden_init(&warden, &policy, &planes, ignore, NULL);
	for (int tick = 0; tick < 12; tick++) {
		count_traffic(&planes, &random);
		planes.items->clock += WEIR_TICK;
		started = weir_monotonic_time();
		weir_warden_tick(&warden);
	}
	print_since("a tick of run", cpus, started);

	started = weir_monotonic_time();
	if (weir_planes_read(&planes, 1U << WEIR_VIEW_SRC, WEIR_CLOSING, &snapshot) ||
	    weir_report_init(&report, &snapshot, WEIR_VIEW_SRC) ||
	    weir_report_rank(&report, &snapshot, &(struct weir_ranking){.keys = 10}))
		errx(1, "%s", weir_error_message());
	print_since("top --total", cpus, started);
	return 0;
}
