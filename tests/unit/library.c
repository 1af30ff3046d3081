#include <math.h>
#include <string.h>

#include "library/sketch.h"
#include "support/check.h"
#include "support/random.h"
#include "support/stream.h"

#define OPTIONS(...) ((struct weir_sketch_options){__VA_ARGS__})

static void assert_same_matrix(const struct weir_sketch *a, const struct weir_sketch *b)
{
	const struct weir_tally *matrix = &a->items->matrix;

	assert_memory_equal(matrix->cells, b->items->matrix.cells,
			    weir_shape_cells(&matrix->shape) * sizeof(*matrix->cells));
}

static void fruit_comes_back_exact(void **state)
{
	static const char *const fruit[] = {"apple", "banana", "cherry"};
	static const uint64_t counts[] = {100, 50, 10};
	STREAM stream = stream_open(OPTIONS(.epsilon = 0.01, .delta = 0.01), 0);

	assert_int_equal(weir_sketch_depth(stream.sketch), 5);
	assert_int_equal(weir_sketch_width(stream.sketch), 512);
	for (size_t i = 0; i < 3; i++)
		for (uint64_t n = 0; n < counts[i]; n++)
			assert_ok(weir_sketch_add(stream.sketch, fruit[i], strlen(fruit[i]), 1));
	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(weir_sketch_estimate(stream.sketch, fruit[i], strlen(fruit[i])), counts[i]);
		assert_int_equal(weir_sketch_lower_bound(stream.sketch, fruit[i], strlen(fruit[i])),
				 counts[i]);
	}
	assert_int_equal(weir_sketch_estimate(stream.sketch, "durian", 6), 0);
	assert_int_equal(weir_sketch_distinct(stream.sketch), 3);
	assert_int_equal(weir_sketch_error(stream.sketch), 1);
}

static void the_error_bound_holds(void **state)
{
	for (uint64_t keys = 1000; keys <= 20000; keys *= 20) {
		STREAM stream = stream_open(OPTIONS(.epsilon = 0.001, .delta = 0.01), keys);
		uint64_t random = 1, close = 0;

		for (int i = 0; i < 100000; i++)
			stream_add(&stream, random_below(&random, keys), 1);
		for (uint64_t key = 0; key < keys; key++)
			close +=
				weir_sketch_estimate(stream.sketch, NUMBERED(key)) - stream.truth[key] <= 100;
		assert_in_range(close, keys * 99 / 100, keys);
		assert_in_range(weir_sketch_distinct(stream.sketch), keys * 95 / 100, keys * 104 / 100);
	}
}

static void the_other_estimators_are_closer(void **state)
{
	STREAM plain = stream_open(OPTIONS(), 50000),
	       conservative = stream_open(OPTIONS(.conservative = true), 50000);
	double by_min = 0, by_mean = 0, by_update = 0;

	stream_add_zipf(&plain, 200000, 1);
	stream_add_zipf(&conservative, 200000, 1);
	for (uint64_t key = 0; key < plain.keys; key++) {
		double truth = (double)plain.truth[key];

		by_min += (double)weir_sketch_estimate(plain.sketch, NUMBERED(key)) - truth;
		by_mean += fabs((double)weir_sketch_count_mean_min(plain.sketch, NUMBERED(key)) - truth);
		by_update += (double)weir_sketch_estimate(conservative.sketch, NUMBERED(key)) - truth;
	}
	assert_true(by_mean < by_min / 2 && by_update < by_min * 0.8);
}

static void halves_merge_to_the_whole_and_subtract_again(void **state)
{
	STREAM first = stream_open(OPTIONS(), 20000), second = stream_open(OPTIONS(), 20000);
	STREAM whole = stream_open(OPTIONS(), 20000), sum = stream_open(OPTIONS(), 20000);

	stream_add_zipf(&first, 50000, 1);
	stream_add_zipf(&second, 50000, 2);
	stream_add_zipf(&whole, 50000, 1);
	stream_add_zipf(&whole, 50000, 2);
	assert_ok(weir_sketch_merge(sum.sketch, first.sketch));
	assert_ok(weir_sketch_merge(sum.sketch, second.sketch));
	assert_same_matrix(sum.sketch, whole.sketch);
	assert_int_equal(weir_sketch_distinct(sum.sketch), weir_sketch_distinct(whole.sketch));
	memcpy(sum.truth, whole.truth, sum.keys * sizeof(*sum.truth));
	stream_add_zipf(&sum, 20000, 3);
	stream_check_bounds(&sum);
	assert_in_range(stream_recall(&sum, 100), 98, 100);

	assert_refused(weir_sketch_subtract(first.sketch, whole.sketch), "only what was added");
	assert_ok(weir_sketch_subtract(whole.sketch, second.sketch));
	assert_same_matrix(whole.sketch, first.sketch);
	memcpy(whole.truth, first.truth, whole.keys * sizeof(*whole.truth));
	stream_check_bounds(&whole);
	assert_in_range(stream_recall(&whole, 50), 48, 50);
}

/* Many keys in a small matrix, so that slots change hands all the time. */
static void bounds_survive_any_mix_of_calls(void **state)
{
	STREAM stream = stream_open(OPTIONS(.width = 64, .depth = 3), 12000);
	uint64_t random = 1;

	for (int round = 0; round < 8; round++) {
		for (int i = 0; i < 30000; i++) {
			uint64_t key = (random_zipf(&random, stream.keys, 0.6) + (uint64_t)round * 3000) %
				       stream.keys;
			uint64_t fewer = random_below(&random, stream.truth[key] + 1);

			if (random_below(&random, 4)) {
				stream_add(&stream, key, random_below(&random, 4 << round));
				continue;
			}
			assert_ok(weir_sketch_remove(stream.sketch, NUMBERED(key), fewer));
			stream.truth[key] -= fewer;
		}
		stream_check_bounds(&stream);
		stream_recall(&stream, 1000);
		if (round % 3 != 1)
			continue;
		assert_ok(weir_sketch_merge(stream.sketch, stream.sketch));
		for (uint64_t key = 0; key < stream.keys; key++)
			stream.truth[key] *= 2;
	}
}

static void decay_scales_and_rounds_outward(void **state)
{
	STREAM stream = stream_open(OPTIONS(), 2);

	stream_add(&stream, 0, 1ULL << 62);
	stream_add(&stream, 1, 101);
	assert_ok(weir_sketch_decay(stream.sketch, 3, 4));
	assert_int_equal(weir_sketch_estimate(stream.sketch, NUMBERED(0)), 3ULL << 60);
	assert_int_equal(weir_sketch_estimate(stream.sketch, NUMBERED(1)), 76);
	assert_int_equal(weir_sketch_lower_bound(stream.sketch, NUMBERED(1)), 75);
	assert_refused(weir_sketch_decay(stream.sketch, 5, 4), "no decay");
	assert_refused(weir_sketch_decay(stream.sketch, 0, 0), "no decay");
}

static void reload(struct stream *stream)
{
	WEIR_AUTO_FREE void *bytes = NULL;
	size_t size;

	assert_ok(weir_sketch_serialize(stream->sketch, &bytes, &size));
	weir_sketch_free(stream->sketch);
	assert_refused(weir_sketch_deserialize(bytes, size - 1, &stream->sketch), "damaged");
	assert_ok(weir_sketch_deserialize(bytes, size, &stream->sketch));
}

static void a_window_forgets_its_oldest_pane(void **state)
{
	STREAM stream = stream_open(OPTIONS(.panes = 3, .top = 3000), 6);

	for (uint64_t key = 0; key < stream.keys; key++) {
		assert_ok(weir_sketch_rotate(stream.sketch));
		if (key >= 3)
			stream.truth[key - 3] = 0;
		stream_add(&stream, key, (1ULL << 32) - 2 + key);
		if (key % 2)
			reload(&stream);
		stream_check_bounds(&stream);
		assert_int_equal(weir_sketch_distinct(stream.sketch), weir_min(key + 1, 3));
	}
	assert_int_equal(weir_sketch_estimate(stream.sketch, NUMBERED(2)), 0);
	assert_int_equal(stream_recall(&stream, 3), 3);
	assert_int_equal(weir_tally_ranks(&stream.sketch->items->matrix), 4096);
	assert_refused(weir_sketch_add(stream.sketch, NUMBERED(0), INT64_MAX - (1ULL << 33)), "overflow");
}

static void serializing_keeps_every_estimate(void **state)
{
	STREAM kept = stream_open(OPTIONS(.seed = 7, .conservative = true), 20000);
	STREAM loaded = stream_open(OPTIONS(.seed = 7, .conservative = true), 20000);

	stream_add_zipf(&kept, 100000, 1);
	stream_add_zipf(&loaded, 100000, 1);
	reload(&loaded);
	assert_same_matrix(kept.sketch, loaded.sketch);
	for (uint64_t key = 0; key < kept.keys; key++)
		assert_int_equal(weir_sketch_lower_bound(kept.sketch, NUMBERED(key)),
				 weir_sketch_lower_bound(loaded.sketch, NUMBERED(key)));
	stream_check_bounds(&loaded);
	assert_int_equal(weir_sketch_remove(loaded.sketch, NUMBERED(0), 1), -ENOTSUP);
}

static void misuse_is_refused_and_changes_nothing(void **state)
{
	STREAM stream = stream_open(OPTIONS(), 1), seeded = stream_open(OPTIONS(.seed = 1), 1);
	STREAM window = stream_open(OPTIONS(.panes = 2), 1);
	static const char longest[WEIR_KEY_MAX + 1];
	struct weir_sketch *none;

	assert_refused(weir_sketch_create(&OPTIONS(.epsilon = NAN), &none), "epsilon");
	assert_refused(weir_sketch_create(&OPTIONS(.delta = 1), &none), "delta");
	assert_refused(weir_sketch_create(&OPTIONS(.epsilon = 0.1, .width = 8), &none), "twice");
	assert_refused(weir_sketch_create(&OPTIONS(.top = 65537), &none), "at most 65536");
	stream_add(&stream, 0, 1ULL << 62);
	assert_int_equal(weir_sketch_merge(stream.sketch, stream.sketch), -EOVERFLOW);
	assert_refused(weir_sketch_merge(stream.sketch, seeded.sketch), "size or seed");
	assert_int_equal(weir_sketch_remove(stream.sketch, "absent", 6, 1), -ERANGE);
	assert_int_equal(weir_sketch_remove(window.sketch, "a", 1, 0), -ENOTSUP);
	assert_refused(weir_sketch_add(stream.sketch, longest, sizeof(longest), 1), "4096");
	stream_check_bounds(&stream);
	assert_ok(weir_sketch_add(stream.sketch, longest, WEIR_KEY_MAX, 1));
	assert_ok(weir_sketch_add(stream.sketch, NULL, 0, 2));
	assert_int_equal(weir_sketch_estimate(stream.sketch, "", 0), 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fruit_comes_back_exact),
		cmocka_unit_test(the_error_bound_holds),
		cmocka_unit_test(the_other_estimators_are_closer),
		cmocka_unit_test(halves_merge_to_the_whole_and_subtract_again),
		cmocka_unit_test(bounds_survive_any_mix_of_calls),
		cmocka_unit_test(decay_scales_and_rounds_outward),
		cmocka_unit_test(a_window_forgets_its_oldest_pane),
		cmocka_unit_test(serializing_keeps_every_estimate),
		cmocka_unit_test(misuse_is_refused_and_changes_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
