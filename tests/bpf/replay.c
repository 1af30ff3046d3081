/* The kernel's program and replay, on the same captures. */
#include "capture/replay.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <pcap/dlt.h>
#include <sched.h>
#include <string.h>

#include "base/units.h"
#include "dataplane/kernel.h"
#include "engine/reading.h"
#include "sketch/report.h"
#include "support/captures.h"
#include "support/check.h"
#include "support/flows.h"
#include "support/frames.h"
#include "support/random.h"

enum column {
	FILE_NAME,
	FRAMES,
	IP_PACKETS,
	IP_BYTES,
	SOURCES,
	TOP_SOURCE,
	TOP_PACKETS,
	COLUMNS,
};

static int run_in_kernel(void *program, const struct weir_record *record)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = record->frame.bytes,
		    .data_size_in = record->frame.captured);

	assert_int_equal(record->frame.captured, record->frame.length);
	return bpf_prog_test_run_opts(*(int *)program, &run) ? weir_fail_errno("test run") : 0;
}

static void count_in_kernel(const struct weir_captures *captures, const struct weir_wishes *wishes,
			    struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_plane_close)
	struct weir_plane plane = {.backend = &weir_kernel_backend, .cpus = libbpf_num_possible_cpus()};

	assert_ok(weir_kernel_clock_init());
	assert_ok(weir_plane_configure(&plane, wishes));
	assert_ok(plane.program_fd = weir_kernel_load(&plane));
	assert_ok(weir_captures_read(captures, run_in_kernel, &plane.program_fd));
	assert_ok(weir_plane_read(&plane, WEIR_ALL_VIEWS, snapshot));
}

/* Leaves the kernel's counts in `kernel`. */
static void assert_identical(const struct weir_captures *captures, const struct weir_wishes *wishes,
			     struct weir_snapshot *kernel)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot host = {0};
	WEIR_CLEANUP(weir_replay_free) struct weir_replay replay = {0};

	count_in_kernel(captures, wishes, kernel);
	assert_ok(weir_replay_init(&replay, "capture", wishes));
	assert_ok(weir_replay_play(&replay, captures));
	assert_ok(weir_plane_read(&replay.plane, WEIR_ALL_VIEWS, &host));

	const struct weir_census *a = kernel->items, *b = host.items;

	assert_memory_equal(&a->frames, &b->frames, sizeof(a->frames));
	assert_memory_equal(&a->distinct, &b->distinct, sizeof(a->distinct));
	assert_int_equal(a->not_ip, b->not_ip);
	assert_int_equal(a->malformed, b->malformed);
	WEIR_EACH_VIEW(view) {
		assert_int_equal(a->ledgers[view].count, wishes->views >> view & 1);
		if (wishes->views >> view & 1)
			assert_memory_equal(a->ledgers[view].items->cells, b->ledgers[view].items->cells,
					    weir_shape_cells(&a->shape) * sizeof(struct weir_counts));
	}
}

static void write_mixture(struct scratch_capture *capture, uint64_t random)
{
	static const char *const texts[] = {
		"src=0.0.0.0/0,sport=tcp/any,dport=tcp/443,flags=syn,count=2000",
		"src=10.0.0.0,zipf=500,sport=udp/53,dport=udp/any,size=1400,count=2000",
		"src=2001:db8::/32,sport=udp/any,size=6000,count=500",
		"src=2001:db8::/120,sport=udp/fragment,size=1280,count=500",
		"src=192.0.2.0/24,sport=icmp,count=500",
	};
	struct flow flows[WEIR_LENGTH(texts)];
	uint8_t frame[LONGEST_FRAME];
	struct weir_packet packet;
	uint64_t time;

	for (size_t i = 0; i < WEIR_LENGTH(texts); i++)
		assert_ok(flow_parse(&flows[i], texts[i]));
	while (flows_next(flows, WEIR_LENGTH(flows), &random, &packet, &time)) {
		uint32_t length = frame_build(&packet, frame);

		/* Damaged headers and runts, which both sides must misread alike. */
		if (random_below(&random, 4) == 0 && length < 2000)
			frame[12 + random_below(&random, 48)] = (uint8_t)random_next(&random);
		if (random_below(&random, 16) == 0)
			length = 14 + random_below(&random, 46);
		scratch_capture_add(capture, time, frame, length, length);
	}
}

static void matrices_are_identical_for_any_shape_and_seed(void **state)
{
	const struct weir_wishes settings[] = {
		{.views = 1U << WEIR_VIEW_SRC, .shape = {.seed = 1}, .seeded = true},
		{.views = WEIR_SOURCE_VIEWS, .shape = {.seed = 2}, .seeded = true, .net_lengths = {20, 48}},
		{.views = WEIR_ALL_VIEWS, .shape = {.seed = 3}, .seeded = true},
		{.views = WEIR_ALL_VIEWS, .shape = {13, 7, 4}, .seeded = true},
	};

	for (size_t i = 0; i < WEIR_LENGTH(settings); i++) {
		WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot kernel = {0};
		struct scratch_capture capture;
		char *path;

		scratch_capture_open(&capture, DLT_EN10MB);
		write_mixture(&capture, i);

		struct weir_captures captures = scratch_capture_finish(&capture, &path);

		assert_identical(&captures, &settings[i], &kernel);
		assert_int_equal(kernel.items->frames.packets, 5500);
		scratch_capture_close(&capture);
	}
}

static void check_row(char *const row[COLUMNS])
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot kernel = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	char path[256];

	snprintf(path, sizeof(path), REAL_CAPTURES "%s", row[FILE_NAME]);
	assert_identical(&(struct weir_captures){(char *[]){path}, 1},
			 &(struct weir_wishes){.views = WEIR_ALL_VIEWS, .seeded = true}, &kernel);
	assert_ok(weir_report_init(&report, &kernel, WEIR_VIEW_SRC));
	assert_ok(weir_report_rank(&report, &kernel, &(struct weir_ranking){.keys = 1}));
	assert_int_equal(kernel.items->frames.packets, strtoull(row[FRAMES], NULL, 10));
	assert_int_equal(report.total.packets, strtoull(row[IP_PACKETS], NULL, 10));
	assert_int_equal(report.total.bytes, strtoull(row[IP_BYTES], NULL, 10));

	uint64_t sources = strtoull(row[SOURCES], NULL, 10);

	assert_in_range(weir_distinct_estimate(&kernel.items->distinct), sources - sources / 30,
			sources + sources / 30);
	if (strcmp(row[TOP_SOURCE], "tie") == 0)
		return;
	assert_string_equal(weir_format_address(&report.items->key).text, row[TOP_SOURCE]);
	assert_in_range(strtoull(row[TOP_PACKETS], NULL, 10), report.items->at_least.packets,
			report.items->at_most.packets);
}

static void the_kernel_counts_the_real_floods_as_expected(void **state)
{
	WEIR_AUTO_FCLOSE FILE *table = fopen(REAL_CAPTURES "expected.tsv", "r");
	char line[512], *row[COLUMNS];
	int floods = 0;

	if (!table)
		skip();
	while (fgets(line, sizeof(line), table)) {
		char *rest = line;

		if (strncmp(line, "floods/", 7) != 0)
			continue;
		for (int column = 0; column < COLUMNS; column++)
			row[column] = strsep(&rest, "\t\n");
		check_row(row);
		floods++;
	}
	assert_true(floods > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(matrices_are_identical_for_any_shape_and_seed),
		cmocka_unit_test(the_kernel_counts_the_real_floods_as_expected),
	};
	cpu_set_t one;

	/* On one CPU the kernel has one matrix, as replay has. */
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	return sched_setaffinity(0, sizeof(one), &one) ? 1 : cmocka_run_group_tests(tests, NULL, NULL);
}
