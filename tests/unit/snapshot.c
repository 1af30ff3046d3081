/* Merging, and the decoder behind its checksum. */
#include <string.h>

#include "base/memory.h"
#include "sketch/counter.h"
#include "sketch/merge.h"
#include "sketch/report.h"
#include "sketch/store.h"
#include "sketch/text_key.h"
#include "support/check.h"
#include "support/random.h"

#include "fuzz/snapshot.c" /* NOLINT(bugprone-suspicious-include) */

#define COUNTER WEIR_CLEANUP(weir_counter_free) struct weir_counter

static const struct weir_shape small = {8, 3, 1};

static void add(struct weir_counter *counter, uint64_t key, uint64_t packets, uint64_t bytes)
{
	assert_ok(weir_counter_add(counter, &key, sizeof(key), (struct weir_counts){packets, bytes}));
}

/* Through its bytes, as a file would go. */
static int merge_counter(struct weir_snapshot *sum, const struct weir_counter *counter)
{
	SNAPSHOT read = {0}, decoded = {0};
	WRITER sealed = {0};

	assert_ok(weir_counter_read(counter, "part", &read));
	assert_ok(weir_snapshot_encode(&read, &sealed));
	assert_ok(weir_snapshot_decode("part", sealed.bytes, sealed.size, &decoded));
	return weir_snapshot_merge(sum, &decoded);
}

static struct weir_estimate heaviest(const struct weir_snapshot *snapshot, bool by_bytes, uint64_t key)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};

	assert_ok(weir_report_init(&report, snapshot, WEIR_VIEW_TEXT));
	assert_ok(weir_report_rank(&report, snapshot, &(struct weir_ranking){1, by_bytes}));
	assert_memory_equal(report.items[0].text->bytes, &key, sizeof(key));
	return report.items[0];
}

/* The winner by packets is the lightest of its parts, and comes after the buckets have filled. */
static void many_parts_merge_in_fixed_room(void **state)
{
	SNAPSHOT sum = {0};

	for (uint64_t part = 0; part < 40; part++) {
		COUNTER counter = {0};

		assert_ok(weir_counter_init(&counter, &small, 0, false));
		if (part >= 25)
			add(&counter, 1, 50, 50);
		if (part == 0)
			add(&counter, 2, 1, 1ULL << 33);
		for (uint64_t key = 0; key < 1000; key++)
			add(&counter, (part + 1) * 1000 + key, 100, 100);
		assert_ok(merge_counter(&sum, &counter));
	}
	assert_int_equal(sum.count, 1);
	assert_int_equal(sum.items->ledgers[WEIR_VIEW_TEXT].count, 1);
	assert_int_equal(weir_tally_candidate_count(sum.items->ledgers[WEIR_VIEW_TEXT].items),
			 WEIR_BUCKETS * WEIR_LEAST_ROOM);
	assert_int_equal(heaviest(&sum, false, 1).at_least.packets, 750);
	assert_int_equal(heaviest(&sum, true, 2).at_least.bytes, 1ULL << 33);
}

static void bounds_hold_over_parts_of_any_shape(void **state)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	uint64_t truth[20000] = {0}, random = 1;
	SNAPSHOT sum = {0};

	for (uint32_t part = 0; part < 12; part++) {
		COUNTER counter = {0};

		assert_ok(weir_counter_init(&counter, &(struct weir_shape){6 + part % 2, 2, part % 3 / 2}, 0,
					    part == 5));
		for (int i = 0; i < 10000; i++) {
			uint64_t key = random_zipf(&random, WEIR_LENGTH(truth), 0.8),
				 count = 1ULL << random_below(&random, 34);

			add(&counter, key, count, 3 * count);
			truth[key] += count;
		}
		assert_ok(merge_counter(&sum, &counter));
	}
	assert_int_equal(sum.count, 4);
	assert_ok(weir_report_init(&report, &sum, WEIR_VIEW_TEXT));
	report.items = weir_calloc(WEIR_LENGTH(truth), sizeof(*report.items));
	for (uint64_t key = 0; key < WEIR_LENGTH(truth); key++)
		report.items[report.count++].key = weir_key_of_text(&key, sizeof(key));
	assert_ok(weir_report_estimate(&report, &sum));
	for (size_t key = 0; key < WEIR_LENGTH(truth); key++) {
		assert_in_range(truth[key], report.items[key].at_least.packets,
				report.items[key].at_most.packets);
		assert_in_range(3 * truth[key], report.items[key].at_least.bytes,
				report.items[key].at_most.bytes);
	}
}

static void sums_reach_the_largest_count_and_no_further(void **state)
{
	for (int by_bytes = 0; by_bytes < 2; by_bytes++) {
		COUNTER counter = {0};
		SNAPSHOT sum = {0};

		assert_ok(weir_counter_init(&counter, &small, 0, false));
		add(&counter, 1, by_bytes ? 1 : INT64_MAX / 7, by_bytes ? INT64_MAX / 7 : 1);
		for (int i = 0; i < 7; i++)
			assert_ok(merge_counter(&sum, &counter));
		assert_int_equal(weir_counts_measure(heaviest(&sum, by_bytes, 1).likely, by_bytes),
				 INT64_MAX);
		assert_int_equal(merge_counter(&sum, &counter), -EOVERFLOW);
	}
}

static void changed_bodies_decode_soundly_or_not_at_all(void **state)
{
	COUNTER counter = {0};
	SNAPSHOT snapshot = {0};
	WRITER body = {0};
	uint64_t random = 1;

	assert_ok(weir_counter_init(&counter, &(struct weir_shape){2, 2}, 0, false));
	for (uint64_t key = 0; key < 30; key++)
		add(&counter, key, 1ULL << key, key);
	assert_ok(weir_counter_read(&counter, "x", &snapshot));
	weir_put_snapshot(&body, &snapshot);
	for (size_t at = 0; at < body.size; at += at == 64 ? WEIR_DISTINCT_REGISTERS - 64 : 1) {
		SNAPSHOT cut = {0};
		uint8_t change = 1U << random_below(&random, 8);

		assert_false(decodes(body.bytes, at, &cut));
		body.bytes[at] ^= change;
		LLVMFuzzerTestOneInput(body.bytes, body.size);
		body.bytes[at] ^= change;
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(many_parts_merge_in_fixed_room),
		cmocka_unit_test(bounds_hold_over_parts_of_any_shape),
		cmocka_unit_test(sums_reach_the_largest_count_and_no_further),
		cmocka_unit_test(changed_bodies_decode_soundly_or_not_at_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
