#include "base/sealed.h"

#include "base/memory.h"
#include "support/check.h"

#define WRITER WEIR_CLEANUP(weir_writer_free) struct weir_writer

static const struct weir_format format = {"WEIRTEST", "test file", 2, 100000};

static void seal_sample(const struct weir_format *as, size_t size, struct weir_writer *sealed)
{
	WRITER body = {0};

	for (size_t i = 0; i < size; i++)
		weir_put_number(&body, i % 100);
	assert_ok(weir_seal(as, &body, sealed));
}

static int unseal(const struct weir_format *as, const struct weir_writer *sealed, size_t size)
{
	WRITER body = {0};

	return weir_unseal(as, "x", sealed->bytes, size, &body);
}

static void bodies_come_back(void **state)
{
	for (size_t size = 0; size <= format.largest; size = size * 10 + !size) {
		WRITER sealed = {0}, body = {0};

		seal_sample(&format, size, &sealed);
		assert_int_equal(weir_unseal(&format, "x", sealed.bytes, sealed.size, &body), 2);
		assert_int_equal(body.size, size);
		for (size_t i = 0; i < size; i++)
			assert_int_equal(body.bytes[i], i % 100);
	}
}

static void every_flipped_bit_and_every_cut_is_refused(void **state)
{
	WRITER sealed = {0};

	seal_sample(&format, 300, &sealed);
	for (size_t bit = 0; bit < 8 * sealed.size; bit++) {
		sealed.bytes[bit / 8] ^= 1U << bit % 8;
		assert_refused(unseal(&format, &sealed, sealed.size),
			       bit / 8 < WEIR_MAGIC_SIZE ? "x is not a weir test file" : "x is a damaged");
		sealed.bytes[bit / 8] ^= 1U << bit % 8;
	}
	for (size_t size = 0; size < sealed.size; size++)
		assert_refused(unseal(&format, &sealed, size), size ? "cut short" : "empty");
}

static void older_is_read_and_newer_refused(void **state)
{
	struct weir_format older = format, newer = format;
	WRITER old = {0}, new = {0};

	older.version--;
	newer.version++;
	seal_sample(&older, 10, &old);
	seal_sample(&newer, 10, &new);
	assert_int_equal(unseal(&format, &old, old.size), 1);
	assert_refused(unseal(&format, &new, new.size), "version 3");
}

static void a_body_over_the_cap_is_not_unpacked(void **state)
{
	struct weir_format roomy = format;
	WRITER sealed = {0}, body = {0};

	roomy.largest++;
	seal_sample(&roomy, roomy.largest, &sealed);
	assert_refused(weir_unseal(&format, "x", sealed.bytes, sealed.size, &body), "may unpack to");
	assert_int_equal(body.capacity, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(bodies_come_back),
		cmocka_unit_test(every_flipped_bit_and_every_cut_is_refused),
		cmocka_unit_test(older_is_read_and_newer_refused),
		cmocka_unit_test(a_body_over_the_cap_is_not_unpacked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
