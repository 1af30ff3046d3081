#include <string.h>

#include "fleet/url.h"
#include "support/check.h"

static void every_part_is_read(void **state)
{
	struct weir_url url;

	assert_ok(weir_url_parse(&url, "redis://db.example", NULL));
	assert_string_equal(url.shown, "db.example:6379");
	assert_string_equal(url.prefix, "weir");
	assert_int_equal(url.upload, 100000);
	assert_ok(weir_url_parse(&url, "VALKEY://me:a%3Ab@c/d?@[fe80::1%25eth0]:7/2?prefix=a%20b&upload=50",
				 NULL));
	assert_string_equal(url.user, "me");
	assert_string_equal(url.password, "a:b@c/d?");
	assert_string_equal(url.host, "fe80::1%eth0");
	assert_string_equal(url.prefix, "a b");
	assert_true(url.port == 7 && url.database == 2 && url.upload == 50000);
	assert_ok(weir_url_parse(&url, "redis://lone@host/", NULL));
	assert_true(!*url.user && strcmp(url.password, "lone") == 0);
	assert_ok(weir_url_parse(&url, "unix:///run/redis@2/sock?db=1", NULL));
	assert_string_equal(url.socket, "/run/redis@2/sock");
	assert_true(url.database == 1 && !*url.password);
}

static void a_refusal_never_shows_the_password(void **state)
{
	static const char *const cases[][2] = {
		{"me:secret@host", "redis://HOST:PORT"},
		{"rediss://:secret@host", "TLS"},
		{"redis://:secret%@host", "stray %"},
		{"redis://:secret%00@host", "stray %"},
		{"redis://me:secret", "port"},
		{"redis://:secret@", "no host"},
		{"redis://:secret@::1", "IPv6"},
		{"redis://:secret@[::1", "IPv6"},
		{"redis://host:65536", "port"},
		{"redis://host/secret", "database"},
		{"redis://host?password=secret", "only"},
		{"redis://host?upload=1", "from 30"},
		{"unix://", "no socket"},
	};
	struct weir_url url;

	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		assert_refused(weir_url_parse(&url, cases[i][0], NULL), cases[i][1]);
		assert_null(strstr(weir_error_message(), "secret"));
	}
	assert_refused(weir_url_parse(&url, "redis://:secret@host", "/dev/null"), "only one");
	assert_refused(weir_url_parse(&url, "redis://host", "/dev/null"), "first line");
}

static void an_argument_loses_its_password(void **state)
{
	char text[] = "redis://me:s@cret@host/1";

	weir_url_conceal(text);
	assert_string_equal(text, "redis://xxxxxxxxx@host/1");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_part_is_read),
		cmocka_unit_test(a_refusal_never_shows_the_password),
		cmocka_unit_test(an_argument_loses_its_password),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
