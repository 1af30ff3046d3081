/* The codec, the key map, the line reader and writes. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/keymap.h"
#include "base/lines.h"
#include "base/memory.h"
#include "support/check.h"
#include "support/random.h"

static void the_encoding_is_fixed_and_any_cut_is_noticed(void **state)
{
	static const char expected[] =
		"\xac\x02\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01\x02\x01\0\0\0\0\0\0\x02hi\x01\0\0\0\x07";
	WEIR_CLEANUP(weir_writer_free) struct weir_writer writer = {0};
	const struct weir_key key = address_named("::7");

	weir_put_number(&writer, 300);
	weir_put_number(&writer, UINT64_MAX);
	weir_put_u64(&writer, 258);
	weir_put_string(&writer, "hi");
	weir_put_key(&writer, &key);
	assert_int_equal(writer.size, sizeof(expected) - 1);
	assert_memory_equal(writer.bytes, expected, writer.size);
	for (size_t size = 0; size <= writer.size; size++) {
		struct weir_reader reader = {writer.bytes, size};
		bool same = weir_get_number(&reader, 300) == 300 &&
			    weir_get_number(&reader, UINT64_MAX) == UINT64_MAX &&
			    weir_get_u64(&reader) == 258;
		WEIR_AUTO_FREE char *text = weir_get_string(&reader, 2);
		struct weir_key again = weir_get_key(&reader);

		assert_int_equal(reader.failed, size < writer.size);
		assert_int_equal(same && text && strcmp(text, "hi") == 0 && weir_key_equal(&key, &again),
				 !reader.failed);
	}
	struct weir_reader too_large = {writer.bytes, writer.size};

	assert_int_equal(weir_get_number(&too_large, 299), 0);
	assert_true(too_large.failed);

	struct weir_reader with_nul = {(const uint8_t *)"\2\0i", 3};

	free(weir_get_string(&with_nul, 2));
	assert_true(with_nul.failed);
}

static void the_key_map_agrees_with_an_array(void **state)
{
	WEIR_CLEANUP(weir_keymap_free) struct weir_keymap map = {0};
	uint32_t values[1000] = {0};
	uint64_t random = 1;
	size_t count = 0;

	for (uint32_t step = 1; step < 100000; step++) {
		uint64_t index = random_below(&random, WEIR_LENGTH(values));
		struct weir_key key = {index / 2, 0, index % 2};
		const uint32_t *found = weir_keymap_find(&map, &key);

		assert_int_equal(found ? *found : 0, values[index]);
		count -= values[index] != 0;
		values[index] = random_below(&random, 2) ? step : 0;
		count += values[index] != 0;
		if (values[index])
			*(uint32_t *)weir_must(weir_keymap_insert(&map, &key)) = step;
		else
			weir_keymap_remove(&map, &key);
		assert_int_equal(map.count, count);
	}
}

/* Appends each line and a bar to `joined`. */
static int read_lines(const char *bytes, size_t size, const char *gzip_mode, struct weir_writer *joined)
{
	WEIR_CLEANUP(weir_lines_close) struct weir_lines lines = {0};
	WEIR_AUTO_CLOSE int fd = memfd_create("lines", 0);
	gzFile file = gzdopen(dup(fd), gzip_mode);
	char path[32], *line;
	size_t length;
	int more;

	assert_int_equal(gzwrite(file, bytes, size), size);
	gzclose(file);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	WEIR_TRY(weir_lines_open(&lines, path));
	lines.carriage_returns = true;
	while ((more = weir_lines_next(&lines, &line, &length)) > 0) {
		weir_put_bytes(joined, line, length);
		weir_put_bytes(joined, "|", 1);
	}
	return more;
}

static void lines_end_any_way_also_across_buffers(void **state)
{
	static const char *const endings[] = {"\n", "\r\n", "\r"};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer text = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer expected = {0};
	uint64_t random = 1;

	weir_put_bytes(&text, "\xef\xbb\xbf", 3);
	for (int i = 0; i < 1000000; i++) {
		const char *ending = endings[random_below(&random, 3)];

		weir_put_bytes(&text, "x", 1);
		weir_put_bytes(&text, ending, i < 999999 ? strlen(ending) : 0);
		weir_put_bytes(&expected, "x|", 2);
	}
	for (int packed = 0; packed < 2; packed++) {
		WEIR_CLEANUP(weir_writer_free) struct weir_writer joined = {0};

		assert_ok(read_lines((char *)text.bytes, text.size, packed ? "w1" : "wT", &joined));
		assert_int_equal(joined.size, expected.size);
		assert_memory_equal(joined.bytes, expected.bytes, expected.size);
	}
}

static void files_that_are_not_lines_are_refused_by_name(void **state)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer joined = {0};
	static char endless[WEIR_LONGEST_LINE + 1];

	assert_ok(read_lines(endless, WEIR_LONGEST_LINE, "wT", &joined));
	assert_refused(read_lines(endless, sizeof(endless), "wT", &joined), "line 1: longer than");
	assert_refused(read_lines("\xff\xfex\0", 4, "wT", &joined), "UTF-16");
	assert_refused(read_lines("\x1f\x8b\x08\0", 4, "wT", &joined), "damaged gzip");
}

static void *drain(void *fd)
{
	static char sink[4096];

	while (read(*(int *)fd, sink, sizeof(sink)) > 0)
		continue;
	return NULL;
}

static void a_write_waits_for_a_pipe_that_does_not_block(void **state)
{
	static const uint8_t bytes[4 << 20];
	pthread_t reader;
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	fcntl(ends[1], F_SETFL, O_NONBLOCK);
	pthread_create(&reader, NULL, drain, &ends[0]);
	assert_ok(weir_file_write_all(ends[1], "pipe", bytes, sizeof(bytes)));
	close(ends[1]);
	pthread_join(reader, NULL);
	close(ends[0]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_encoding_is_fixed_and_any_cut_is_noticed),
		cmocka_unit_test(the_key_map_agrees_with_an_array),
		cmocka_unit_test(lines_end_any_way_also_across_buffers),
		cmocka_unit_test(files_that_are_not_lines_are_refused_by_name),
		cmocka_unit_test(a_write_waits_for_a_pipe_that_does_not_block),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
