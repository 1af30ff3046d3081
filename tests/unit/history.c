#include "daemon/history.h"

#include "daemon/slices.h"
#include "sketch/report.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"

#define HISTORY WEIR_CLEANUP(weir_history_free) struct weir_history
#define PLANE WEIR_CLEANUP(weir_plane_close) struct weir_plane
#define REPORT WEIR_CLEANUP(weir_report_free) struct weir_report
#define DAY (86400 * WEIR_SECOND)
#define CPUS 3
#define KEYS 50
#define SECONDS 200

static const struct weir_wishes narrow = {.views = 1U << WEIR_VIEW_SRC, .shape = {6, 4, 1}, .seeded = true};

static void arrive(struct weir_plane *plane, uint32_t source, uint32_t cpu)
{
	uint8_t frame[LONGEST_FRAME];
	uint32_t length = frame_build(&(struct weir_packet){.source = weir_key_of_word(source)}, frame);

	weir_heap_plane_drops(plane, &(struct weir_frame){frame, length, length, cpu});
}

static void pass_time(struct weir_history *history, struct weir_plane *plane, uint64_t duration)
{
	plane->clock += duration;
	assert_ok(weir_history_sample(history, &(struct weir_planes){plane, 1}));
}

/* Estimates the sources from 1 to KEYS. */
static void report_on(const struct weir_history *history, uint64_t duration, struct weir_report *report)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer slices = {0};

	weir_history_write(history, WEIR_VIEW_SRC, duration, &slices);
	assert_ok(weir_slices_read(&slices, &snapshot));
	assert_ok(weir_report_init(report, &snapshot, WEIR_VIEW_SRC));
	report->items = weir_calloc(KEYS, sizeof(*report->items));
	for (; report->count < KEYS; report->count++)
		report->items[report->count].key = weir_key_of_word(report->count + 1);
	assert_ok(weir_report_estimate(report, &snapshot));
}

static void bounds_hold_over_every_window(void **state)
{
	static uint64_t sent[SECONDS + 1][KEYS + 1]; /* So far. The last column is the total. */
	HISTORY history = {DAY};
	PLANE plane;
	uint64_t random = 1;

	plane_on_heap(&plane, CPUS, &narrow);
	pass_time(&history, &plane, 0);
	for (size_t second = 1; second <= SECONDS; second++) {
		for (size_t key = 0; key <= KEYS; key++)
			sent[second][key] = sent[second - 1][key];
		/* The popular keys shift, floods come and go, and some seconds are silent. */
		for (uint64_t left = second % 7 ? 400 : 0; left; left--, sent[second][KEYS]++) {
			uint64_t key = (random_zipf(&random, KEYS, 1) + second / 40) % KEYS;
			bool stray = second % 50 > 25 && left % 2;

			arrive(&plane, stray ? (uint32_t)random_next(&random) | 1U << 31 : key + 1,
			       random_below(&random, weir_min(CPUS, 1 + second / 10)));
			sent[second][key] += !stray;
		}
		pass_time(&history, &plane, WEIR_SECOND);
		assert_true(history.slices.count <= WEIR_MOST_SLICES);
	}
	for (uint64_t asked = 1; asked < (uint64_t)2 * SECONDS; asked += 1 + asked / 3) {
		REPORT report = {0};

		report_on(&history, asked * WEIR_SECOND, &report);

		uint64_t span = report.duration / WEIR_SECOND, certain = 0, all = 0;

		assert_in_range(span, weir_min(asked, SECONDS), weir_min(asked + asked / 10, SECONDS));
		assert_int_equal(report.total.packets, sent[SECONDS][KEYS] - sent[SECONDS - span][KEYS]);
		for (size_t key = 0; key < KEYS; key++) {
			uint64_t truth = sent[SECONDS][key] - sent[SECONDS - span][key];

			assert_in_range(truth, report.items[key].at_least.packets,
					report.items[key].at_most.packets);
			certain += report.items[key].at_least.packets;
			all += truth;
		}
		assert_true(certain >= all * 9 / 10);
	}
}

static void days_fit_and_a_window_overshoots_by_a_quarter_at_most(void **state)
{
	HISTORY history = {DAY};
	PLANE plane;

	plane_on_heap(&plane, 1, &narrow);
	for (uint64_t second = 0; second < 2 * DAY / WEIR_SECOND; second++) {
		pass_time(&history, &plane, WEIR_SECOND);
		assert_true(history.slices.count <= WEIR_MOST_SLICES);
		/* The worst window reaches just into a slice. */
		WEIR_EACH(slice, &history.slices)
			if (slice->end - slice->start > WEIR_SECOND + (plane.clock - slice->end) / 4)
				fail_msg("at %ju s, a slice of %ju s is only %ju s old", (uintmax_t)second,
					 (uintmax_t)((slice->end - slice->start) / WEIR_SECOND),
					 (uintmax_t)((plane.clock - slice->end) / WEIR_SECOND));
	}
	assert_in_range(plane.clock - history.slices.items->start, DAY, DAY + DAY / 4);
}

static void a_wide_sketch_gets_fewer_slices(void **state)
{
	HISTORY history = {DAY};
	REPORT report = {0};
	PLANE plane;

	plane_on_heap(&plane, 1, &(struct weir_wishes){.views = 1U << WEIR_VIEW_SRC, .shape = {17, 3}});
	pass_time(&history, &plane, 0);
	for (int second = 0; second < 26; second++) {
		arrive(&plane, 1, 0);
		pass_time(&history, &plane, WEIR_SECOND);
		assert_true(weir_history_size(&history) <= WEIR_HISTORY_BYTES);
	}
	report_on(&history, DAY, &report);
	assert_int_equal(report.items->at_least.packets, 26);
}

static void a_view_counts_from_its_start_however_slow_its_commit_was(void **state)
{
	HISTORY history = {DAY};
	REPORT report = {0};
	PLANE plane;

	plane_on_heap(&plane, 1, &narrow);
	pass_time(&history, &plane, WEIR_SECOND);
	assert_ok(weir_plane_configure(&plane, &(struct weir_wishes){.reset = true}));
	plane.settings.view_started[WEIR_VIEW_SRC] -= WEIR_SECOND / 2;
	arrive(&plane, 1, 0);
	pass_time(&history, &plane, WEIR_SECOND);
	report_on(&history, DAY, &report);
	assert_int_equal(report.total.packets, 1);
}

static struct weir_plane *racing_plane;
static const struct weir_backend *heap_backend;
static uint64_t raced;

static int read_piece_under_traffic(const struct weir_store *store, uint32_t index, struct weir_piece *pieces)
{
	int error = heap_backend->read_piece(store, index, pieces);

	arrive(racing_plane, 1, 0);
	raced++;
	return error;
}

static void a_packet_that_comes_between_two_rows_is_not_lost(void **state)
{
	HISTORY history = {DAY};
	REPORT report = {0};
	PLANE plane;

	plane_on_heap(&plane, 1, &(struct weir_wishes){.views = 1U << WEIR_VIEW_SRC, .seeded = true});
	pass_time(&history, &plane, 0);
	arrive(&plane, 2, 0);

	struct weir_backend racing = *plane.backend;

	heap_backend = plane.backend;
	racing_plane = &plane;
	racing.read_piece = read_piece_under_traffic;
	for (int second = 0; second < 10; second++) {
		plane.backend = second % 2 ? heap_backend : &racing;
		pass_time(&history, &plane, WEIR_SECOND);
	}
	report_on(&history, DAY, &report);
	assert_int_equal(report.total.packets, raced + 1);
	assert_in_range(raced, report.items->at_least.packets, report.items->at_most.packets);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bounds_hold_over_every_window),
		cmocka_unit_test(a_packet_that_comes_between_two_rows_is_not_lost),
		cmocka_unit_test(days_fit_and_a_window_overshoots_by_a_quarter_at_most),
		cmocka_unit_test(a_wide_sketch_gets_fewer_slices),
		cmocka_unit_test(a_view_counts_from_its_start_however_slow_its_commit_was),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
