/* The top keys and the heavy hitters of text, in the orders that text comes in. */
#include "base/memory.h"
#include "support/check.h"
#include "support/random.h"
#include "support/stream.h"

#define SEEDS 3
#define EACH_SEED(seed) for (uint64_t seed = 1; (seed) <= SEEDS; (seed)++)

static void zipf_in_any_order(void **state)
{
	EACH_SEED(seed)
	{
		STREAM stream = stream_open(
			(struct weir_sketch_options){.seed = seed, .conservative = seed == 2}, 50000);

		stream_add_zipf(&stream, 300000, seed);
		stream_check_bounds(&stream);
		assert_int_equal(stream_recall(&stream, 10), 10);
		assert_in_range(stream_recall(&stream, 100), 99, 100);
		assert_in_range(stream_recall(&stream, 1000), 930, 1000);
	}
}

/* The heaviest keys are far below the noise of the matrix, and each comes once, as a run. */
static void sorted_input(void **state)
{
	EACH_SEED(seed)
	{
		STREAM stream = stream_open((struct weir_sketch_options){.seed = seed}, 30000);
		uint64_t random = seed;

		for (uint64_t key = 0; key < stream.keys; key++)
			for (uint64_t run = random_below(&random, 100) ? 8 : 9 + random_below(&random, 20);
			     run; run--)
				stream_add(&stream, key, 1);
		stream_check_bounds(&stream);
		assert_in_range(stream_recall(&stream, 100), 99, 100);
	}
}

static void rising_and_falling_weights(void **state)
{
	EACH_SEED(seed)
	{
		STREAM stream = stream_open((struct weir_sketch_options){.seed = seed}, 20000);

		for (uint64_t key = 0; key < stream.keys; key++)
			stream_add(&stream, key, 1000000 + (seed % 2 ? key : stream.keys - key));
		stream_check_bounds(&stream);
		assert_in_range(stream_recall(&stream, 100), 99, 100);
	}
}

/* It never has 16 times the votes of the holders, who stay busy, and never a long streak. */
static void a_heavy_key_that_arrives_late(void **state)
{
	EACH_SEED(seed)
	{
		STREAM stream = stream_open(
			(struct weir_sketch_options){.seed = seed, .conservative = seed == 2}, 20001);
		uint64_t late = stream.keys - 1;

		for (uint64_t key = 0; key < late; key++)
			stream_add(&stream, key, 1000);
		for (uint64_t round = 0; round < 10; round++) {
			for (uint64_t key = 0; key < late; key++) {
				stream_add(&stream, key, 1);
				if (key % 100 == 0)
					stream_add(&stream, late, 16);
			}
		}
		stream_check_bounds(&stream);
		assert_int_equal(stream_recall(&stream, 1), 1);
	}
}

static void huge_weights(void **state)
{
	EACH_SEED(seed)
	{
		STREAM stream = stream_open((struct weir_sketch_options){.seed = seed}, 20000);
		uint64_t random = seed;

		for (int i = 0; i < 40000; i++)
			stream_add(&stream, random_below(&random, stream.keys),
				   1ULL << random_below(&random, 48));
		for (uint64_t key = 0; key < 7; key++)
			stream_add(&stream, key, 1ULL << 60);
		stream_add(&stream, 7, INT64_MAX - weir_sketch_total(stream.sketch));
		stream_check_bounds(&stream);
		assert_int_equal(stream_recall(&stream, 8), 8);
		assert_refused(weir_sketch_add(stream.sketch, NUMBERED(1), 1), "overflow");
		assert_refused(weir_sketch_add(stream.sketch, NUMBERED(1), UINT64_MAX), "overflow");
		stream_check_bounds(&stream);
	}
}

static void ten_thousand_keys(void **state)
{
	STREAM stream = stream_open((struct weir_sketch_options){.top = 10000}, 100000);

	stream_add_zipf(&stream, 1000000, 1);
	assert_in_range(stream_recall(&stream, 10000), 9700, 10000);
}

static void heavy_hitters_in_a_flood_of_strays(void **state)
{
	EACH_SEED(seed)
	{
		STREAM stream = stream_open((struct weir_sketch_options){.seed = seed}, 200000);
		WEIR_AUTO_FREE struct weir_hitter *hitters = NULL;
		size_t count;

		/* Keys 0 to 19 each have exactly 0.5%, all of it in the second half. */
		for (uint64_t i = 0; i < stream.keys; i++)
			stream_add(&stream, i >= 100000 && i % 5 == 0 ? i / 5 % 20 : weir_max(i, 20), 1);
		assert_ok(weir_sketch_heavy_hitters(stream.sketch, 0.005, &hitters, &count));
		assert_int_equal(count, 20);
		assert_int_equal(stream_recall(&stream, 20), 20);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(zipf_in_any_order),
		cmocka_unit_test(sorted_input),
		cmocka_unit_test(rising_and_falling_weights),
		cmocka_unit_test(a_heavy_key_that_arrives_late),
		cmocka_unit_test(huge_weights),
		cmocka_unit_test(ten_thousand_keys),
		cmocka_unit_test(heavy_hitters_in_a_flood_of_strays),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
