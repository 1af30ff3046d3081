/* Prints the CPU milliseconds of each job that reads all CPUs, for more than this machine has. */
#include <err.h>
#include <time.h>

#include "base/error.h"
#include "base/units.h"
#include "daemon/history.h"
#include "engine/reading.h"
#include "fleet/summary.h"
#include "policy/warden.h"
#include "sketch/report.h"
#include "support/heap.h"
#include "support/random.h"

/* In each tick, which makes 200 kpps. */
#define PACKETS_A_CPU 5000
#define UPLOAD 100000

struct host {
	struct weir_planes planes;
	struct weir_warden warden;
	struct weir_history history;
	struct weir_snapshot earlier;
	uint64_t random;
};

static void must(int error)
{
	if (error < 0)
		errx(1, "%s", weir_error_message());
}

static void ignore(void *state, const struct weir_event *event)
{
}

static void count_traffic(struct host *host)
{
	const struct weir_key first = address_named("11.0.0.0");

	for (uint32_t cpu = 0; cpu < host->planes.items->cpus; cpu++)
		for (int i = 0; i < PACKETS_A_CPU; i++)
			heap_drops(&host->planes,
				   &(struct weir_packet){
					   address_after(&first, random_zipf(&host->random, 1000000, 1))},
				   cpu);
	host->planes.items->clock += WEIR_TICK;
}

static void tick(struct host *host)
{
	weir_warden_tick(&host->warden);
}

static void sample(struct host *host)
{
	must(weir_history_sample(&host->history, &host->planes));
}

static void summarise(struct host *host)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot earlier = host->earlier;
	WEIR_CLEANUP(weir_summary_free) struct weir_summary summary = {0};

	host->earlier = (struct weir_snapshot){0};
	must(weir_planes_read(&host->planes, WEIR_ALL_VIEWS, &host->earlier));
	must(weir_summary_make(&summary, &host->earlier, &earlier, UPLOAD));
}

static void top(struct host *host)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};

	must(weir_planes_read(&host->planes, 1U << WEIR_VIEW_SRC, &snapshot));
	must(weir_report_init(&report, &snapshot, WEIR_VIEW_SRC));
	must(weir_report_rank(&report, &snapshot, &(struct weir_ranking){.keys = 10}));
}

/* The least of the runs after the first. A command has only the first, which gets its memory anew. */
static void measure(struct host *host, const char *title, void (*job)(struct host *host), int runs)
{
	clock_t least = 0;

	for (int run = 0; run < runs; run++) {
		count_traffic(host);

		clock_t started = clock();

		job(host);
		least = run > 1 ? (clock_t)weir_min(least, clock() - started) : clock() - started;
	}
	printf("%s, %u busy CPUs\t%.3f\n", title, host->planes.items->cpus,
	       1000 * (double)least / CLOCKS_PER_SEC);
}

int main(int argc, char **argv)
{
	struct weir_policy policy = weir_policy_default();
	static struct host host = {.history = {60 * WEIR_SECOND}, .random = 1};
	uint64_t cpus;

	if (argc != 2 || weir_parse_integer(argv[1], "the number of CPUs", 1, 4096, &cpus))
		errx(2, "usage: many_cpus COUNT");
	heap_open(&host.planes, cpus, &(struct weir_wishes){0});
	weir_warden_init(&host.warden, &policy, &host.planes, ignore, NULL);
	for (int i = 0; i < 6; i++) {
		count_traffic(&host);
		tick(&host);
	}
	measure(&host, "a tick of run", tick, 6);
	measure(&host, "top --total", top, 1);
	measure(&host, "a second of history", sample, 3);
	measure(&host, "a summary for the fleet", summarise, 3);
	return 0;
}
