#include "daemon/state.h"

#include "support/check.h"
#include "support/planes.h"
#include "support/random.h"

#define SAVED WEIR_CLEANUP(weir_saved_free) struct weir_saved
#define WRITER WEIR_CLEANUP(weir_writer_free) struct weir_writer
#define HOUR (3600 * WEIR_SECOND)
#define WALL (500000 * HOUR)

static void add_block(struct weir_book *book, const char *source, uint64_t expires)
{
	struct weir_prefix prefix = prefix_named(source);

	weir_book_add(book,
		      &(struct weir_decree){WEIR_ACTION_BLOCK, .selector = weir_selector_of_source(&prefix),
					    .expires = expires});
}

static void expiry_follows_the_wall_clock_across_a_reboot(void **state)
{
	SAVED before = {7}, after = {0};
	WRITER body = {0};

	add_block(&before.book, "192.0.2.1", 101 * HOUR);
	add_block(&before.book, "192.0.2.2", 105 * HOUR);
	add_block(&before.book, "192.0.2.3", WEIR_NEVER);
	weir_saved_encode(&before, 100 * HOUR, WALL, &body);
	assert_ok(weir_saved_decode(&body, "x", WEIR_SECOND, WALL + 3 * HOUR, &after));
	assert_int_equal(after.lineage, 7);
	assert_int_equal(after.book.count, 2);
	assert_int_equal(after.book.items[0].expires, WEIR_SECOND + 2 * HOUR);
	assert_int_equal(after.book.items[1].expires, WEIR_NEVER);
}

static void a_body_that_is_cut_or_goes_on_is_refused(void **state)
{
	SAVED saved = {7};
	WRITER body = {0};

	add_block(&saved.book, "2001:db8::/32", WEIR_NEVER);
	weir_saved_encode(&saved, 0, WALL, &body);
	weir_put_number(&body, 0);
	for (size_t size = 0; size <= body.size; size += size + 2 == body.size ? 2 : 1) {
		SAVED read = {0};

		assert_refused(
			weir_saved_decode(&(struct weir_writer){body.bytes, size}, "x", 0, WALL, &read),
			"x is a damaged rule file");
	}
}

static void a_newer_file_is_neither_read_nor_overwritten(void **unused)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	char directory[] = "/tmp/weir-state-XXXXXX", path[64];
	struct weir_format newer = weir_state_format;
	struct weir_state state = {0};
	SAVED saved = {0};
	WRITER body = {0}, kept = {0};

	plane_on_heap(&plane, 1, &(struct weir_wishes){0});
	snprintf(path, sizeof(path), "%s/%.16s.rules", mkdtemp(directory), plane.name);
	newer.version++;
	weir_put_string(&body, "from the future");
	assert_ok(weir_sealed_save(&newer, &body, path));
	assert_ok(weir_state_init(&state, directory));
	assert_refused(weir_state_recall(&state, &plane, &saved), "upgrade weir");
	assert_ok(weir_state_note(&state, &plane));
	weir_state_free(&state);
	assert_true(state.failing);
	assert_int_equal(weir_sealed_load(&newer, path, &kept), newer.version);
	assert_int_equal(unlink(path) || rmdir(directory), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(expiry_follows_the_wall_clock_across_a_reboot),
		cmocka_unit_test(a_body_that_is_cut_or_goes_on_is_refused),
		cmocka_unit_test(a_newer_file_is_neither_read_nor_overwritten),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
