/* Counters that start just below 2^32 and 2^64, and cross them. */
#include "policy/warden.h"
#include "support/check.h"
#include "support/random.h"
#include "support/trial.h"

static void preset(struct weir_plane *plane, uint64_t start)
{
	struct weir_big_piece *pieces = WEIR_PLANE_ARRAY(plane, big_src);
	struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);

	for (size_t i = 0; i < (size_t)plane->settings.pieces * WEIR_PIECE_CELLS; i++)
		pieces[i / WEIR_PIECE_CELLS].cells[i % WEIR_PIECE_CELLS] = (struct weir_counts){start, start};
	totals->frames = totals->measured = (struct weir_counts){start, start};
}

static void count_convictions(void *state, const struct weir_event *event)
{
	struct weir_key attacker = address_named("192.0.2.7");

	assert_true(weir_key_equal(&event->conviction->key, &attacker));
	*(int *)state += event->kind == WEIR_EVENT_TRIGGER;
}

/* A cell that has wrapped is no upper bound of all time, which the bounds of an interval also draw on. */
static void assert_right_from(uint64_t start, bool wraps)
{
	WEIR_CLEANUP(trial_free) struct trial trial;
	WEIR_CLEANUP(weir_policy_free) struct weir_policy policy = weir_policy_default();
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	struct weir_planes planes = {&trial.plane, 1};
	WEIR_CLEANUP(weir_warden_free) struct weir_warden warden = {0};
	const struct weir_key crowd = address_named("10.0.0.0"), attacker = address_named("192.0.2.7");
	int convictions = 0;

	trial_init(&trial, 1, (struct weir_shape){.seed = 1});
	trial.gap = 0;
	assert_ok(weir_policy_parse(&policy, WEIR_SETTING_LIMIT, "1kpps"));
	assert_ok(weir_policy_equip(&policy, &trial.plane));
	preset(&trial.plane, start);
	weir_warden_init(&warden, &policy, &planes, count_convictions, &convictions);
	for (int i = 0; i < 400000; i++) {
		if (i == 100000)
			trial_open(&trial);
		weir_warden_advance(&warden, trial.plane.clock + 10000);
		trial_send(&trial,
			   i % 20 ? address_after(&crowd, random_below(&trial.random, 5000)) : attacker, 64);
	}
	assert_int_equal(convictions, 1);
	trial_estimate(&trial, true, &report);
	assert_int_equal(report.total.packets, 300000);
	for (size_t i = 0; i < report.count; i++) {
		const struct weir_estimate *estimate = &report.items[i];
		struct weir_counts truth = trial.truths.items[i].interval,
				   most = wraps ? WEIR_UNBOUNDED : estimate->at_most;

		assert_in_range(truth.packets, estimate->at_least.packets, most.packets);
		assert_in_range(truth.bytes, estimate->at_least.bytes, most.bytes);
	}
}

static void counters_cross_32_bits(void **state)
{
	assert_right_from(UINT32_MAX - 100, false);
}

static void counters_wrap_at_64_bits(void **state)
{
	assert_right_from(UINT64_MAX - 100, true);
	assert_right_from(UINT64_MAX - 10000, true);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(counters_cross_32_bits),
		cmocka_unit_test(counters_wrap_at_64_bits),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
