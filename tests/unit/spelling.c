/* What people type and read: addresses, services, views, units and text. */
#include <string.h>

#include "base/clocks.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/service.h"
#include "base/units.h"
#include "base/view.h"
#include "support/check.h"
#include "support/random.h"

/* Each pair is a text, and either its clean spelling or words of its refusal. */
typedef const char *const pairs[][2];

static void prefixes_get_one_spelling_or_a_reason(void **state)
{
	pairs good = {{"192.0.2.7", "192.0.2.7/32"},
		      {"192.0.2.7/24", "192.0.2.0/24"},
		      {"255.255.255.255/0", "0.0.0.0/0"},
		      {"2001:DB8:0:0::1", "2001:db8::1/128"},
		      {"2001:db8:0:0:ffff::/65", "2001:db8:0:0:8000::/65"}};
	pairs bad = {{"", "not an address"},
		     {"192.0.2", "not an address"},
		     {"192.0.2.07", "octal"},
		     {"192.0.2.0/33", "0 to 32"},
		     {"192.0.2.0/", "0 to 32"},
		     {"::/-1", "0 to 128"},
		     {"::/18446744073709551617", "0 to 128"},
		     {"fe80::1%eth0", "not an address"}};
	struct weir_prefix prefix;

	for (size_t i = 0; i < WEIR_LENGTH(good); i++) {
		assert_ok(weir_parse_prefix(good[i][0], &prefix));
		assert_string_equal(weir_format_prefix(&prefix).text, good[i][1]);
	}
	for (size_t i = 0; i < WEIR_LENGTH(bad); i++)
		assert_refused(weir_parse_prefix(bad[i][0], &prefix), bad[i][1]);
}

static void every_key_reads_back_as_it_is_written(void **state)
{
	const uint32_t lengths[] = {19, 77};
	uint64_t random = 1;

	for (uint32_t i = 0; i < 4096; i++) {
		enum weir_view view = i / 256 % WEIR_VIEWS;
		struct weir_prefix anywhere = prefix_named(i % 2 ? "::/0" : "0.0.0.0/0");
		struct weir_key key = random_address(&random, &anywhere), again;
		uint32_t detail = weir_has_ports(i % 256) ? WEIR_SERVICE_PORT | (uint16_t)random
				  : i & 1024		  ? WEIR_SERVICE_FRAGMENT
							  : 0;

		if (view == WEIR_VIEW_NET)
			key = weir_prefix_of(&key, lengths[key.family]).address;
		if (!weir_view_has_addresses(view))
			key = weir_key_of_word(i << 24 | detail);
		assert_ok(weir_parse_key(weir_format_key(&key, view, lengths).text, view, lengths, &again));
		assert_true(weir_key_equal(&key, &again));
	}
}

static void services_flags_and_views_are_checked(void **state)
{
	pairs bad = {{"443", "names no protocol"},
		     {"proto256", "names no protocol"},
		     {"icmp/8", "has no ports"},
		     {"tcp/65536", "0 to 65535"},
		     {"tcp/", "0 to 65535"}};
	uint32_t value;

	for (size_t i = 0; i < WEIR_LENGTH(bad); i++)
		assert_refused(weir_parse_service(bad[i][0], &value), bad[i][1]);
	assert_ok(weir_parse_tcp_flags("ACK, syn", &value));
	assert_int_equal(value, 0x112);
	assert_string_equal(weir_format_tcp_flags(value).text, "syn,ack");
	assert_string_equal(weir_format_tcp_flags(WEIR_TCP_PRESENT).text, "none");
	assert_refused(weir_parse_tcp_flags("syn,", &value), "not TCP flags");
	assert_ok(weir_parse_views("dst,SRC", &value));
	assert_string_equal(weir_format_views(value).text, "src,dst");
	assert_refused(weir_parse_views("src,text", &value), "not a list of views");
}

static void quantities_are_read_exactly_or_refused(void **state)
{
	pairs rates = {
		{"2.5Mpps", "2500kpps"}, {"10 KPPS", "10kpps"}, {"0.1gbps", "100Mbps"}, {"1pps", "1pps"}};
	pairs bad_rates = {{"100", "not a rate"},   {"10MBps", "reads as bytes"}, {"0.5pps", "out of range"},
			   {"-1pps", "not a rate"}, {"1e3pps", "not a rate"},	  {"infpps", "not a rate"}};
	pairs durations = {{"500ms", "500ms"}, {"1.5s", "1.5s"}, {"125m", "2h 05m"}, {"7d", "7d 00h"}};
	pairs bad_durations = {{"30", "not a duration"},
			       {"1M", "not a duration"},
			       {"0s", "out of range"},
			       {"9999d", "out of range"}};
	struct weir_rate rate;
	uint64_t number;
	double share;

	for (size_t i = 0; i < WEIR_LENGTH(rates); i++) {
		assert_ok(weir_parse_rate(rates[i][0], &rate));
		assert_string_equal(weir_format_rate(rate).text, rates[i][1]);
	}
	for (size_t i = 0; i < WEIR_LENGTH(bad_rates); i++)
		assert_refused(weir_parse_rate(bad_rates[i][0], &rate), bad_rates[i][1]);
	for (size_t i = 0; i < WEIR_LENGTH(durations); i++) {
		assert_ok(weir_parse_duration(durations[i][0], &number));
		assert_string_equal(weir_format_duration(number).text, durations[i][1]);
		assert_refused(weir_parse_duration(bad_durations[i][0], &number), bad_durations[i][1]);
	}
	assert_ok(weir_parse_integer("010", "it", 0, 10, &number));
	assert_int_equal(number, 10);
	assert_refused(weir_parse_integer("-1", "it", 0, UINT64_MAX, &number), "whole number");
	assert_refused(weir_parse_integer("18446744073709551616", "it", 0, UINT64_MAX, &number),
		       "whole number");
	assert_ok(weir_parse_share("25%", "it", &share));
	assert_true(share == 0.25);
	assert_refused(weir_parse_share("nan", "it", &share), "between 0 and 1");
}

static void figures_round_into_the_next_unit(void **state)
{
	assert_string_equal(weir_format_metric(999, "pps").text, "999 pps");
	assert_string_equal(weir_format_metric(999.6, "pps").text, "1.00 kpps");
	assert_string_equal(weir_format_metric(9996000, "B").text, "10.0 MB");
	assert_string_equal(weir_format_count(UINT64_MAX).text, "18,446,744,073,709,551,615");
	assert_string_equal(weir_format_time(951827696789 * WEIR_MILLISECOND).text,
			    "2000-02-29T12:34:56.789Z");
}

static void text_cannot_steer_a_terminal_or_break_json(void **state)
{
	pairs texts = {{"gr\xc3\xbc\xc3\x9f \xf0\x9f\x8c\x8a", "gr\xc3\xbc\xc3\x9f \xf0\x9f\x8c\x8a"},
		       {"\x1b[2J\n", "\\x1b[2J\\x0a"},
		       {"\xc2\x9b", "\\xc2\\x9b"},
		       {"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},
		       {"\xc0\xaf", "\\xc0\\xaf"},
		       {"\xed\xa0\x80", "\\xed\\xa0\\x80"},
		       {"\xf0\x9f", "\\xf0\\x9f"}};
	char escaped[WEIR_ESCAPED_SIZE(16)];
	WEIR_AUTO_FREE char *line = weir_json_line(weir_json_text("\"\x1b\xff"));

	for (size_t i = 0; i < WEIR_LENGTH(texts); i++)
		assert_string_equal(weir_escape(texts[i][0], strlen(texts[i][0]), WEIR_FOR_TERMINAL, escaped),
				    texts[i][1]);
	assert_string_equal(line, "\"\\\"\\u001B\\\\xff\"");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(prefixes_get_one_spelling_or_a_reason),
		cmocka_unit_test(every_key_reads_back_as_it_is_written),
		cmocka_unit_test(services_flags_and_views_are_checked),
		cmocka_unit_test(quantities_are_read_exactly_or_refused),
		cmocka_unit_test(figures_round_into_the_next_unit),
		cmocka_unit_test(text_cannot_steer_a_terminal_or_break_json),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
