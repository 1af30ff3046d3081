/*
 * fleet_nodes URL NODES SECONDS [CPUS VIEWS]: simulated nodes under attack, which talk to a real Redis.
 * With no seconds they only publish, and end when `top` would report that.
 */
#include <err.h>
#include <time.h>

#include "base/clocks.h"
#include "base/units.h"
#include "base/view.h"
#include "engine/reading.h"
#include "fleet/mailbox.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"

/* Nodes take their summaries in turn from this many, each with a seed of its own. */
#define KINDS 16
#define PACKETS_A_SECOND 200000
#define FLEET_CLAIMS 8192

static void check(int error)
{
	if (error < 0)
		errx(1, "%s", weir_error_message());
}

/* Half is a spoofed flood, and the rest a million sources by Zipf's law, with frames of every size. */
static void receive_second(struct weir_plane *plane, uint64_t *random)
{
	uint8_t bytes[LONGEST_FRAME];

	for (uint32_t i = 0; i < PACKETS_A_SECOND; i++) {
		uint64_t source = i % 2 ? random_next(random) : weir_mix(random_zipf(random, 1000000, 1));
		struct weir_packet packet = {weir_key_of_word((uint32_t)source),
					     .length = i % 2 ? 64 : 64 + random_below(random, 1400)};
		uint32_t length = frame_build(&packet, bytes);

		plane->clock += WEIR_SECOND / PACKETS_A_SECOND;
		weir_heap_plane_drops(plane,
				      &(struct weir_frame){bytes, length, length, i / 2 % plane->cpus});
	}
}

/* Returns the CPU time that reading and summarising one second took. */
static double summarise(struct weir_summary *summary, uint64_t seed, uint32_t cpus, uint32_t views,
			size_t budget)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	struct weir_snapshot earlier = {0};
	clock_t started = 0;

	plane_on_heap(&plane, cpus,
		      &(struct weir_wishes){.views = views, .shape.seed = seed, .seeded = true});
	for (int second = 0; second < 3; second++) {
		struct weir_snapshot reading = {0};

		receive_second(&plane, &seed);
		started = clock();
		check(weir_plane_read(&plane, views, &reading));
		check(weir_summary_make(summary, &reading, &earlier, budget));
		weir_snapshot_free(&earlier);
		earlier = reading;
	}
	weir_snapshot_free(&earlier);
	return (double)(clock() - started) / CLOCKS_PER_SEC;
}

static struct weir_label name_of(uint64_t node)
{
	struct weir_label name;

	snprintf(name.text, sizeof(name.text), "node-%ju", (uintmax_t)node);
	return name;
}

static void publish(struct weir_redis *redis, const struct weir_summary *summaries, uint64_t node,
		    uint64_t second)
{
	struct weir_receipt receipt;

	check(weir_summary_publish(redis, name_of(node).text, 1, second, &summaries[node % KINDS], &receipt));
}

/* One connection stands for all. It may fall behind, so it names rounds that Redis still takes. */
static void play_round(struct weir_redis *redis, struct weir_testimony *testimony,
		       const struct weir_summary *summaries, uint64_t nodes, uint64_t turn)
{
	testimony->round = weir_max(testimony->round + 1, redis->clock.earliest / WEIR_ROUND + 3);
	weir_sleep_until(weir_clock_local(&redis->clock, (testimony->round - 3) * WEIR_ROUND));
	for (uint64_t node = 0; node < nodes; node++) {
		struct weir_sums sums = {.round = (redis->clock.earliest - WEIR_SECOND / 2) / WEIR_ROUND};

		check(weir_evidence_exchange(redis, name_of(node).text, testimony, &sums));
		weir_dossier_free(&sums.told);
		if (node % WEIR_ROUNDS_A_SECOND == turn % WEIR_ROUNDS_A_SECOND)
			publish(redis, summaries, node, testimony->round / WEIR_ROUNDS_A_SECOND);
	}
}

int main(int argc, char **argv)
{
	static struct weir_summary summaries[KINDS];
	struct weir_url url;
	struct weir_redis redis = {&url};
	struct weir_testimony testimony = {.duration = WEIR_SECOND};
	struct weir_reader reply;
	uint64_t nodes, seconds, cpus = 2;
	uint32_t views = WEIR_DEFAULT_VIEWS;
	double cost = 0;

	if (argc != 4 && argc != 6)
		errx(2, "usage: fleet_nodes URL NODES SECONDS [CPUS VIEWS]");
	check(weir_url_parse(&url, argv[1], NULL));
	check(weir_parse_integer(argv[2], "NODES", 1, WEIR_MOST_NODES, &nodes));
	check(weir_parse_integer(argv[3], "SECONDS", 0, 60, &seconds));
	if (argc == 6) {
		check(weir_parse_integer(argv[4], "CPUS", 1, 256, &cpus));
		check(weir_parse_views(argv[5], &views));
	}
	for (uint64_t kind = 0; kind < weir_min(nodes, KINDS); kind++)
		cost = summarise(&summaries[kind], kind + 1, cpus, views, weir_summary_budget(&url));
	for (uint32_t i = 0; i < weir_min(weir_max(FLEET_CLAIMS / weir_max(nodes, 1), 8), 128); i++)
		*WEIR_PUSH(&testimony.claims) = (struct weir_evidence){
			weir_key_of_word(i), .counts = {100, 6400}, .limit = {i % 8 ? 1000000 : 1000}};
	check(weir_redis_run(&redis, WEIR_SCRIPT(""), NULL, 0, &reply));
	printf("%.1f ms a summary\n", 1000 * cost);
	fflush(stdout);
	for (uint64_t turn = 0; turn < seconds * WEIR_ROUNDS_A_SECOND; turn++)
		play_round(&redis, &testimony, summaries, nodes, turn);
	if (seconds)
		return 0;

	uint64_t second = redis.clock.earliest / WEIR_SECOND + 2;

	for (uint64_t node = 0; node < 2 * nodes; node++)
		publish(&redis, summaries, node % nodes, second + node / nodes);
	weir_sleep_until(weir_clock_local(&redis.clock, second * WEIR_SECOND + WEIR_SECOND / 2));
	return 0;
}
