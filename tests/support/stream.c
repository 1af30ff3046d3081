#include "support/stream.h"

#include <string.h>

#include "base/memory.h"
#include "support/check.h"
#include "support/random.h"

struct stream stream_open(struct weir_sketch_options options, size_t keys)
{
	struct stream stream = {.truth = weir_calloc(keys, sizeof(uint64_t)), .keys = keys};

	assert_ok(weir_sketch_create(&options, &stream.sketch));
	return stream;
}

void stream_close(struct stream *stream)
{
	weir_sketch_free(stream->sketch);
	free(stream->truth);
}

void stream_add(struct stream *stream, uint64_t key, uint64_t count)
{
	assert_ok(weir_sketch_add(stream->sketch, NUMBERED(key), count));
	stream->truth[key] += count;
}

void stream_add_zipf(struct stream *stream, size_t items, uint64_t seed)
{
	while (items--)
		stream_add(stream, random_zipf(&seed, stream->keys, 1), 1);
}

void stream_check_bounds(const struct stream *stream)
{
	uint64_t total = 0;

	for (uint64_t key = 0; key < stream->keys; key++) {
		uint64_t least = weir_sketch_lower_bound(stream->sketch, NUMBERED(key));
		uint64_t most = weir_sketch_estimate(stream->sketch, NUMBERED(key));

		assert_in_range(stream->truth[key], least, most);
		assert_in_range(weir_sketch_count_mean_min(stream->sketch, NUMBERED(key)), least, most);
		total += stream->truth[key];
	}
	assert_int_equal(weir_sketch_total(stream->sketch), total);
}

static int compare_descending(const void *a, const void *b)
{
	return (*(const uint64_t *)a < *(const uint64_t *)b) - (*(const uint64_t *)a > *(const uint64_t *)b);
}

size_t stream_recall(const struct stream *stream, size_t k)
{
	WEIR_AUTO_FREE uint64_t *sorted = weir_calloc(stream->keys, sizeof(*sorted));
	WEIR_AUTO_FREE struct weir_hitter *top = NULL;
	size_t count, right = 0;

	memcpy(sorted, stream->truth, stream->keys * sizeof(*sorted));
	qsort(sorted, stream->keys, sizeof(*sorted), compare_descending);
	assert_ok(weir_sketch_top(stream->sketch, k, &top, &count));
	assert_in_range(count, 0, k);
	for (size_t i = 0; i < count; i++) {
		uint64_t key;

		assert_int_equal(top[i].length, sizeof(key));
		memcpy(&key, top[i].key, sizeof(key));
		assert_in_range(key, 0, stream->keys - 1);
		assert_in_range(stream->truth[key], top[i].at_least, top[i].at_most);
		assert_in_range(top[i].likely, top[i].at_least, top[i].at_most);
		assert_true(i == 0 || top[i].likely <= top[i - 1].likely);
		right += stream->truth[key] >= sorted[k - 1];
	}
	return right;
}
