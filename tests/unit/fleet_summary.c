/* Summaries keep their budget and their bounds, and the samples of each message still open. */
#include "base/file.h"
#include "engine/reading.h"
#include "fleet/charter.h"
#include "fleet/mailbox.h"
#include "sketch/report.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"

#define SOURCES 3000
#define PACKETS 40000

static struct weir_key source_of(uint64_t rank)
{
	return (struct weir_key){weir_mix(rank + 1), weir_mix(rank), WEIR_IPV6};
}

static void receive_second(struct weir_plane *plane, uint64_t *random, struct weir_counts *truth)
{
	uint8_t bytes[LONGEST_FRAME];

	for (uint32_t i = 0; i < PACKETS; i++) {
		uint64_t rank =
			i % 2 ? SOURCES + random_below(random, 1ULL << 40) : random_zipf(random, SOURCES, 1);
		struct weir_packet packet = {source_of(rank), .length = 80 + random_below(random, 1400),
					     .sport = WEIR_IP_UDP << 24 | WEIR_SERVICE_PORT |
						      (uint16_t)random_next(random)};
		uint32_t length = frame_build(&packet, bytes);

		if (rank < SOURCES)
			weir_counts_add(&truth[rank], (struct weir_counts){1, length});
		plane->clock += WEIR_SECOND / PACKETS;
		weir_heap_plane_drops(plane, &(struct weir_frame){bytes, length, length,
								  random_below(random, plane->cpus)});
	}
}

static void assert_bounds(const struct weir_writer *sealed, size_t most_cells,
			  const struct weir_counts *truth, uint64_t total)
{
	WEIR_CLEANUP(weir_census_free) struct weir_census census = {.tracked = 1U << WEIR_VIEW_SRC};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	struct weir_snapshot snapshot = {&census, 1};
	size_t past_error = 0;

	assert_ok(weir_digest_open("node", (struct weir_reader){sealed->bytes, sealed->size}, most_cells,
				   WEIR_VIEW_SRC, &census));
	assert_true(weir_shape_cells(&census.ledgers[WEIR_VIEW_SRC].items->shape) <= most_cells);
	assert_ok(weir_report_init(&report, &snapshot, WEIR_VIEW_SRC));
	assert_int_equal(report.total.packets, total);
	report.items = weir_calloc(SOURCES, sizeof(*report.items));
	for (; report.count < SOURCES; report.count++)
		report.items[report.count].key = source_of(report.count);
	assert_ok(weir_report_estimate(&report, &snapshot));
	for (size_t i = 0; i < SOURCES; i++) {
		assert_in_range(truth[i].packets, report.items[i].at_least.packets,
				report.items[i].at_most.packets);
		assert_in_range(truth[i].bytes, report.items[i].at_least.bytes,
				report.items[i].at_most.bytes);
		past_error += report.items[i].at_most.packets - truth[i].packets > report.error_packets;
	}
	assert_true(past_error <= SOURCES / 55);
	assert_true(report.items[0].at_least.packets > truth[0].packets * 9 / 10);
}

static void try_node(uint32_t cpus, struct weir_wishes wishes, uint32_t upload)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot earlier = {0}, reading = {0};
	WEIR_CLEANUP(weir_summary_free) struct weir_summary summary = {0};
	WEIR_AUTO_FREE struct weir_counts *total = weir_calloc(SOURCES, sizeof(*total));
	WEIR_AUTO_FREE struct weir_counts *second = weir_calloc(SOURCES, sizeof(*second));
	size_t budget = weir_summary_budget(&(struct weir_url){.upload = upload}), size = 0;
	uint64_t random = cpus;

	wishes.seeded = true;
	plane_on_heap(&plane, cpus, &wishes);
	receive_second(&plane, &random, total);
	assert_ok(weir_plane_read(&plane, WEIR_ALL_VIEWS, &earlier));
	receive_second(&plane, &random, second);
	assert_ok(weir_plane_read(&plane, WEIR_ALL_VIEWS, &reading));
	assert_ok(weir_summary_make(&summary, &reading, &earlier, budget));
	WEIR_EACH_VIEW(view)
		size += summary.digests[view][WEIR_PERIOD_SECOND].size +
			summary.digests[view][WEIR_PERIOD_TOTAL].size;
	assert_true(summary.card.size + size <= budget);
	for (size_t i = 0; i < SOURCES; i++)
		weir_counts_add(&total[i], second[i]);
	for (size_t cells = 256; cells <= WEIR_DIGEST_CELLS; cells *= 128) {
		assert_bounds(&summary.digests[WEIR_VIEW_SRC][WEIR_PERIOD_SECOND], cells, second, PACKETS);
		assert_bounds(&summary.digests[WEIR_VIEW_SRC][WEIR_PERIOD_TOTAL], cells, total,
			      2ULL * PACKETS);
	}
}

static void a_summary_keeps_its_budget_and_its_bounds(void **state)
{
	try_node(1, (struct weir_wishes){0}, 100000);
	try_node(32, (struct weir_wishes){.views = WEIR_ALL_VIEWS}, 100000);
	try_node(2, (struct weir_wishes){.views = WEIR_ALL_VIEWS}, 30000);
	try_node(2, (struct weir_wishes){.shape = {16, 7}}, 1000000);
}

static struct weir_reader sample(const char *path, struct weir_writer *content)
{
	WEIR_AUTO_CLOSE int fd = weir_file_open(path);

	content->size = 0;
	assert_ok(fd);
	assert_ok(weir_file_read(fd, path, 1 << 20, content));
	return (struct weir_reader){content->bytes, content->size};
}

/* They are from a node that had seen 192.0.2.7 send 2,000 packets, with a limit of 1000pps. */
static void the_samples_open(void **state)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer content = {0};
	WEIR_CLEANUP(weir_census_free) struct weir_census census = {0};
	WEIR_CLEANUP(weir_charter_free) struct weir_charter charter = {0};
	struct weir_key source = address_named("192.0.2.7");
	struct weir_sums sums = {0};

	assert_ok(weir_card_open("card", sample("tests/samples/fleet-1.card", &content), &census));
	assert_int_equal(census.frames.packets, 2000);
	assert_ok(weir_digest_open("digest", sample("tests/samples/fleet-1.digest", &content),
				   WEIR_DIGEST_CELLS, WEIR_VIEW_SRC, &census));

	const struct weir_tally *tally = census.ledgers[WEIR_VIEW_SRC].items;
	struct weir_secret secret = weir_secret_of(tally->shape.seed);
	struct weir_candidate bounds = weir_tally_bounds(tally, &source, weir_hash(&secret, &source));

	assert_true(bounds.at_least.packets == 2000 && bounds.at_most.packets == 2000);
	assert_ok(weir_charter_open("charter", sample("tests/samples/fleet-1.charter", &content), &charter));
	assert_int_equal(charter.book.count, 3);

	struct weir_reader reply = sample("tests/samples/fleet-1.sums", &content);

	assert_true(weir_sums_decode(&sums, &reply));
	assert_true(sums.told.count == 1 && weir_key_equal(&sums.told.items->key, &source) &&
		    sums.told.items->counts.packets > 1000);
	weir_dossier_free(&sums.told);
}

static int reopen(struct weir_decree decree, struct weir_charter *opened)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer sealed = {0};

	weir_charter_free(opened);
	assert_ok(weir_charter_seal(&(struct weir_charter){1, 1, {&decree, 1}}, &sealed));
	return weir_charter_open("charter", (struct weir_reader){sealed.bytes, sealed.size}, opened);
}

static void rules_from_redis_stay_within_the_rails(void **state)
{
	WEIR_CLEANUP(weir_charter_free) struct weir_charter charter = {0};
	struct weir_prefix narrow = prefix_named("192.0.2.0/24"), wide = prefix_named("0.0.0.0/1");
	struct weir_selector selector = weir_selector_of_source(&narrow);

	assert_ok(reopen((struct weir_decree){WEIR_ACTION_BLOCK, WEIR_ORIGIN_MANUAL, true, true, selector},
			 &charter));
	assert_true(charter.book.items->origin == WEIR_ORIGIN_FLEET && !charter.book.items->forced &&
		    !charter.book.items->configured);
	assert_refused(reopen((struct weir_decree){WEIR_ACTION_GUARD, .selector = selector}, &charter),
		       "malformed");
	selector.sport = 1;
	assert_refused(reopen((struct weir_decree){WEIR_ACTION_BLOCK, .selector = selector}, &charter),
		       "malformed");
	assert_refused(reopen((struct weir_decree){WEIR_ACTION_BLOCK, .forced = true,
						   .selector = weir_selector_of_source(&wide)},
			      &charter),
		       "too wide");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_summary_keeps_its_budget_and_its_bounds),
		cmocka_unit_test(the_samples_open),
		cmocka_unit_test(rules_from_redis_stay_within_the_rails),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
