/* The sketch's promises, against an exact count. */
#include <inttypes.h>
#include <math.h>

#include "support/check.h"
#include "support/random.h"
#include "support/trial.h"

/* Addresses as networks hand them out, which is where a weak hash fails. */
static const struct pattern {
	const char *first;
	int shift;     /* Of the index, within 128 bits. */
	bool repeated; /* The index is in the lowest bits too. */
} patterns[] = {
	{"10.0.0.0", 96},	  {"0.0.0.1", 104},	    {"0.0.0.0", 106},	     {"2001:db8::", 0},
	{"2001:db8::1", 32},	  {"2001:db8::1", 64},	    {"2000::1", 80},	     {"::1", 106},
	{"2001:db8::", 64, true}, {"2001:db8::", 32, true}, {"fe80::ff:fe00:0", 40},
};

static struct weir_key member(const struct pattern *pattern, const struct weir_key *first, uint64_t index)
{
	weir_u128 bits = (weir_u128)index << pattern->shift;

	if (pattern->repeated)
		bits |= index;
	return weir_key_of_number(weir_key_number(first) + bits, first->family);
}

/* Returns the share of the keys that are further above the truth than the report says is likely. */
static double assert_bounds(struct trial *trial, bool interval)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	struct weir_counts total = {0};
	size_t outside = 0;

	trial_estimate(trial, interval, &report);
	WEIR_EACH(key, &report) {
		const struct truth *truth = &trial->truths.items[key - report.items];
		struct weir_counts exact = interval ? truth->interval : truth->total;

		assert_in_range(exact.packets, key->at_least.packets, key->at_most.packets);
		assert_in_range(exact.bytes, key->at_least.bytes, key->at_most.bytes);
		assert_in_range(key->likely.packets, key->at_least.packets, key->at_most.packets);
		assert_in_range(key->likely.bytes, key->at_least.bytes, key->at_most.bytes);
		outside += key->at_most.packets - exact.packets > report.error_packets;
		weir_counts_add(&total, exact);
	}
	assert_int_equal(report.total.packets, total.packets);
	assert_int_equal(report.total.bytes, total.bytes);
	assert_int_equal(report.error_packets, ceil(M_E * (double)total.packets /
						    (double)(1ULL << trial->plane.settings.width_bits)));
	return (double)outside / (double)report.count;
}

/* The popular keys change each round, so slots are won, lost, archived and won again. */
static void bounds_hold_for_totals_and_intervals(void **state)
{
	const struct weir_shape shapes[] = {{11, 4, 1}, {11, 4, 2}, {1, 1, 3}, {6, 32, 4}, {14, 5, 5}};
	const struct weir_key firsts[] = {address_named("10.0.0.0"), address_named("a00::")};

	for (size_t i = 0; i < WEIR_LENGTH(shapes); i++) {
		WEIR_CLEANUP(trial_free) struct trial trial;

		trial_init(&trial, 1 + i % 2 * 3, shapes[i]);
		trial.gap = 20000;
		for (uint64_t round = 0; round < 5; round++) {
			trial_open(&trial);
			for (int packet = 0; packet < 30000; packet++) {
				uint64_t rank = random_zipf(&trial.random, 20000, 0.8) + round % 3 * 3000;

				trial_send(&trial, address_after(&firsts[rank % 2], rank / 2),
					   64 + random_below(&trial.random, 1450));
			}
			assert_bounds(&trial, true);
		}
		assert_bounds(&trial, false);
	}
}

/*
 * The worst case for the bound: as many keys as can be just over the error, so that any of them in
 * each of a light key's cells puts it outside.
 */
static void at_most_delta_of_structured_keys_are_outside_the_error(void **state)
{
	const uint64_t keys = 10000, heavy = 600, each = 100;
	double worst = 0, delta = exp(-WEIR_DEFAULT_DEPTH);

	for (const struct pattern *pattern = patterns; pattern < patterns + WEIR_LENGTH(patterns);
	     pattern++) {
		WEIR_CLEANUP(trial_free) struct trial trial;
		struct weir_key first = address_named(pattern->first);

		trial_init(&trial, 1, (struct weir_shape){.seed = pattern - patterns});
		for (uint64_t packet = 0; packet < heavy * each + keys; packet++)
			trial_send(
				&trial,
				member(pattern, &first,
				       packet < heavy * each ? packet % heavy : packet - heavy * (each - 1)),
				64);
		worst = fmax(worst, assert_bounds(&trial, false));
	}
	printf("# at worst %.2f%% of the keys are outside, and delta is %.2f%%\n", 100 * worst, 100 * delta);
	assert_true(worst > 0 && worst <= delta);
}

static void distinct_is_within_five_percent(void **state)
{
	double worst = 0;

	for (const struct pattern *pattern = patterns; pattern < patterns + WEIR_LENGTH(patterns);
	     pattern++) {
		struct weir_key first = address_named(pattern->first);
		struct weir_distinct distinct = {0};

		assert_int_equal(weir_distinct_estimate(&distinct), 0);
		for (uint64_t count = 1, due = 1; count <= 4000000; count++) {
			struct weir_key key = member(pattern, &first, count - 1);

			weir_distinct_add(&distinct, &key);
			if (count < due)
				continue;
			uint64_t estimate = weir_distinct_estimate(&distinct);
			double error = fabs((double)estimate / (double)count - 1);

			if (error > 0.05)
				printf("# %" PRIu64 " sources from %s, shifted by %d, count as %" PRIu64 "\n",
				       count, pattern->first, pattern->shift, estimate);
			worst = fmax(worst, error);
			due += due / 4 + 1;
		}
	}
	printf("# at worst distinct is %.1f%% off\n", 100 * worst);
	assert_true(worst <= 0.05);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bounds_hold_for_totals_and_intervals),
		cmocka_unit_test(at_most_delta_of_structured_keys_are_outside_the_error),
		cmocka_unit_test(distinct_is_within_five_percent),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
