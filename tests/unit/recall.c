/* Whether the ranking finds who is really heaviest. Packets come a microsecond apart. */
#include <math.h>

#include "support/check.h"
#include "support/random.h"
#include "support/trial.h"

#define SOURCES 1000000

static const struct weir_ranking top_100 = {.keys = 100};

static void send_zipf(struct trial *trial, const char *network, uint64_t packets, double spoofed)
{
	const struct weir_key first = address_named(network);
	const struct weir_prefix anywhere =
		prefix_named(first.family == WEIR_IPV4 ? "0.0.0.0/0" : "2000::/3");

	while (packets--) {
		if (random_unit(&trial->random) < spoofed)
			trial_send_stray(trial, random_address(&trial->random, &anywhere), 64);
		else
			trial_send(trial, address_after(&first, random_zipf(&trial->random, SOURCES, 1)), 64);
	}
}

static void assert_recall(const char *what, double recall, double least)
{
	printf("# %s: %.0f%%\n", what, 100 * recall);
	assert_true(recall >= least);
}

static double worst_recall(double spoofed)
{
	double worst = 1;

	for (uint64_t seed = 0; seed < 3; seed++) {
		WEIR_CLEANUP(trial_free) struct trial trial;

		trial_init(&trial, 1 << seed, (struct weir_shape){.seed = seed});
		send_zipf(&trial, seed == 1 ? "2001:db8::" : "10.0.0.0", 1000000, spoofed);
		worst = fmin(worst, trial_recall(&trial, false, &top_100));
	}
	return worst;
}

static void the_top_100_of_zipf_traffic_are_found(void **state)
{
	assert_recall("Zipf, at worst", worst_recall(0), 0.98);
}

static void they_are_found_when_nine_packets_in_ten_are_spoofed(void **state)
{
	WEIR_CLEANUP(trial_free) struct trial trial;

	/* As much Zipf traffic as above. */
	trial_init(&trial, 2, (struct weir_shape){.seed = 3});
	send_zipf(&trial, "10.0.0.0", 10000000, 0.9);
	assert_recall("in a flood", trial_recall(&trial, false, &top_100), 0.95);
}

/* The 100th source has sent 70 packets by then, and the sketch's noise is about 12. */
static void most_are_found_in_the_first_million_packets_of_that_flood(void **state)
{
	assert_recall("early in a flood, at worst", worst_recall(0.9), 0.9);
}

/* Each large sender has one packet in 10,000. Some 600 sources have more. */
static void by_bytes_finds_few_large_packets(void **state)
{
	WEIR_CLEANUP(trial_free) struct trial trial;
	const struct weir_key large = address_named("192.0.2.0");

	trial_init(&trial, 2, (struct weir_shape){.seed = 4});
	for (uint64_t i = 0; i < 2500; i++) {
		send_zipf(&trial, "10.0.0.0", 199, 0.2);
		trial_send(&trial, address_after(&large, i % 50), 1514);
	}
	assert_recall("by bytes", trial_recall(&trial, false, &(struct weir_ranking){50 + 23, true}), 0.98);
}

static void an_interval_shows_the_present_and_the_total_remembers(void **state)
{
	WEIR_CLEANUP(trial_free) struct trial trial;

	trial_init(&trial, 2, (struct weir_shape){.seed = 5});
	send_zipf(&trial, "10.0.0.0", 500000, 0);
	/* Minutes of other traffic, after which none of the first sources has a vote left. */
	trial.gap = WEIR_MILLISECOND;
	send_zipf(&trial, "11.0.0.0", 300000, 0.9);
	trial.gap = 5000;
	trial_open(&trial);
	send_zipf(&trial, "12.0.0.0", 200000, 0);
	assert_recall("now", trial_recall(&trial, true, &top_100), 0.98);
	assert_recall("of all time", trial_recall(&trial, false, &top_100), 0.98);
}

static void over_lists_every_key_with_the_share(void **state)
{
	WEIR_CLEANUP(trial_free) struct trial trial;
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	size_t over = 0;

	trial_init(&trial, 2, (struct weir_shape){.seed = 6});
	send_zipf(&trial, "10.0.0.0", 200000, 0.5);
	trial_rank(&trial, false, &(struct weir_ranking){SIZE_MAX, .over = 0.001}, &report);
	WEIR_EACH(truth, &trial.truths) {
		size_t listed = 0;

		WEIR_EACH(key, &report)
			listed += weir_key_equal(&key->key, &truth->key);
		over += truth->total.packets >= 200;
		assert_in_range(listed, truth->total.packets >= 200, truth->total.packets >= 100);
	}
	assert_in_range(over, 20, 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_top_100_of_zipf_traffic_are_found),
		cmocka_unit_test(they_are_found_when_nine_packets_in_ten_are_spoofed),
		cmocka_unit_test(most_are_found_in_the_first_million_packets_of_that_flood),
		cmocka_unit_test(by_bytes_finds_few_large_packets),
		cmocka_unit_test(an_interval_shows_the_present_and_the_total_remembers),
		cmocka_unit_test(over_lists_every_key_with_the_share),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
