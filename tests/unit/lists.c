#include <string.h>
#include <sys/mman.h>

#include "policy/list.h"
#include "support/check.h"

/* Every form below spells these three. */
#define CLEAN "192.0.2.1 198.51.100.0-198.51.100.255 2001:db8::-2001:db8::ff"

static int read_text(const char *text, struct weir_decree *list)
{
	WEIR_AUTO_CLOSE int fd = memfd_create("list", 0);
	char path[32];

	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return weir_list_read(path, list);
}

static void assert_reads_as(const char *text, const char *expected, uint64_t entries)
{
	WEIR_CLEANUP(weir_decree_free) struct weir_decree list = {0};
	WEIR_AUTO_FREE char *spelled = NULL;
	size_t size;

	if (read_text(text, &list))
		fail_msg("%s\n%s", weir_error_message(), text);
	FILE *out = open_memstream(&spelled, &size);

	for (enum weir_family family = 0; family < WEIR_FAMILIES; family++) {
		for (size_t i = 0; i < weir_ranges_count(&list.ranges, family); i++) {
			struct weir_range range = weir_ranges_at(&list.ranges, family, i);
			struct weir_key first = weir_key_of_number(range.first, family),
					last = weir_key_of_number(range.last, family);

			fprintf(out, " %s", weir_format_address(&first).text);
			if (strcmp(weir_format_address(&first).text, weir_format_address(&last).text) != 0)
				fprintf(out, "-%s", weir_format_address(&last).text);
		}
	}
	fclose(out);
	assert_string_equal(spelled + 1, expected);
	assert_int_equal(list.entries, entries);
}

static void published_forms_give_the_clean_result(void **state)
{
	static const char *const forms[] = {
		"192.0.2.1\n198.51.100.0/24\n2001:db8::/120\n",
		"\xef\xbb\xbf"
		"192.0.2.1\r\n198.51.100.77/24\r\n2001:DB8::5/120",
		"192.0.2.1\r198.51.100.0/24\r2001:db8::/120\r",
		"# title\n; more\n\n  192.0.2.1 # one\n198.51.100.0/24 ; "
		"SBL1\n\t2001:db8::/120;SBL2\n192.0.2.1#again\n",
		"192.0.2.1\xc2\xa0\n198.51.100.0-198.51.100.255\n2001:db8:: - 2001:db8::ff some note\n",
		"192.0.2.1\t12\n198.51.100.0/24 7 more\n2001:db8::/120,x,\"y, z\"\n",
		"192.0.2.1 - seen twice\n198.51.100.0/24 | AS64500\n2001:db8::/120 ; 192.0.2.99\n",
		"ip,comment\n192.0.2.1,a b\n\"198.51.100.0/24\",\"say \"\"hi\"\", #1\"\n,\n2001:db8::/120,\n",
		"\"first_seen_utc\",\"dst_ip\",\"port\"\n\"2026-01-01 10:00\",\"192.0.2.1\",\"80\"\n"
		"\"a, b\",\"198.51.100.0/24\",\"\"\n,2001:db8::/120,1\n",
		"sep=;\nName;IP Address;Gateway\nmy "
		"host;192.0.2.1;10.0.0.1\nb;198.51.100.0/24;\nc;2001:db8::/120;\n",
		"# date,address\n2026-01-01 10:00:00,192.0.2.1\n2026-01-02 "
		"10:00:00,198.51.100.0/24\nx,2001:db8::/120\n",
		"ip,note\n192.0.2.1,\"see\n10.0.0.1, \"\"x\"\"\n\"\n198.51.100.0/24,\n2001:db8::/120,\n",
		"::ffff:192.0.2.1\n198.51.100.0 netmask 255.255.255.0\n2001:db8:: to 2001:db8::ff\n",
		"192.0.2.1\n198.51.100.0 \xe2\x80\x93 198.51.100.255\n2001:db8::\xe2\x80\x93"
		"2001:db8::ff\n",
		"network,note,Netmask\n192.0.2.1,,\n198.51.100.0,x,255.255.255.0\n2001:db8::,y,120\n",
		"IP Address\n192.0.2.1\n198.51.100.0/24\n2001:db8::/120\n",
		"start_ip,end_ip\n192.0.2.1,192.0.2.1\n198.51.100.0,198.51.100.255\n2001:db8::,2001:db8::"
		"ff\n",
		"192.0.2.1\n198.51.100.0\t198.51.100.255\t24\t9\n2001:db8::/120\n",
		"{\"cidr\":\"192.0.2.1/32\",\"id\":\"A\"}\n{\"cidr\":\"198.51.100.0/"
		"24\"}\n{\"cidr\":\"2001:db8::/120\"}\n"
		"{\"type\":\"metadata\",\"records\":3}\n",
	};

	for (size_t i = 0; i < WEIR_LENGTH(forms); i++)
		assert_reads_as(forms[i], CLEAN, 3);
}

static void overlaps_join(void **state)
{
	assert_reads_as("10.0.0.0/24\n10.0.0.7\n10.0.1.0/"
			"24\n10.0.0.200-10.0.2.5\n255.255.255.255\n0.0.0.0\n255.0.0.0/8\n",
			"0.0.0.0 10.0.0.0-10.0.2.5 255.0.0.0-255.255.255.255", 7);
}

static void bad_lists_are_refused_with_their_line(void **state)
{
	static const char *const cases[][2] = {
		{"", "line 1: the list ends here and is empty"},
		{"# nothing\nip,comment\n", "is empty"},
		{"{\"error\": \"quota\"}\n", "is empty"},
		{"<html><body>404</body></html>\n", "line 1: this is an HTML page"},
		{"Rate limit exceeded\n192.0.2.1\n", "line 1: \"Rate\" is not an address"},
		{"not-an-ip\n192.0.2.1\n", "line 1: \"not-an-ip\" is not an address"},
		{"192.0.2.1\nip\n", "line 2"},
		{"192.0.2.1\n192.0.2\n", "line 2"},
		{"192.0.2.1\n192.0.2.1/33\n", "line 2: \"192.0.2.1/33\" needs a prefix length"},
		{"192.0.2.1:8080\n", "line 1"},
		{"192.0.2.0 /24\n", "line 1"},
		{"192.0.2.0/ 24\n", "line 1"},
		{"192.0.2.1 - 9\n", "line 1"},
		{"192.0.2.9-192.0.2.1\n", "lower address first"},
		{"192.0.2.1-2001:db8::1\n", "one family"},
		{"192.0.2.0 255.255.255.0\n", "a range, a mask or two entries"},
		{"192.0.2.1,192.0.2.7\n", "a range, a mask or two entries"},
		{"192.000.002.001\n", "leading zero"},
		{"0.0.0.0/0\n", "covers every address"},
		{"{\"cidr\":\"192.0.2.1\"}\n{\"cidr\":\"192.0.2\n", "line 2: not a JSON object"},
		{"{\"ip\":\"192.0.2.1\"}\n{\"ip\":\"192.0.2.2\"}\n",
		 "line 2: this object has no text in a \"cidr\""},
		{"[\"192.0.2.1\"]\n", "JSON array"},
		{"ip,note\n192.0.2.1,\"open\n192.0.2.2\n", "line 3: the file ends inside a quoted field"},
		{"name,ip\na,192.0.2.1\nb\n", "line 3: column 2"},
		{"\xff\xfe"
		 "1",
		 "UTF-16"},
	};

	for (size_t i = 0; i < WEIR_LENGTH(cases); i++) {
		WEIR_CLEANUP(weir_decree_free) struct weir_decree list = {0};

		if (read_text(cases[i][0], &list) == 0 || !strstr(weir_error_message(), cases[i][1]))
			fail_msg("\"%s\" gave \"%s\"", cases[i][0], weir_error_message());
		assert_true(weir_error_is_bad_input());
	}
}

static void the_entry_past_the_limit_is_refused(void **state)
{
	WEIR_CLEANUP(weir_ranges_free) struct weir_ranges ranges = {0};
	struct weir_list_reader reader = {&ranges, .entries = WEIR_MOST_LIST_ENTRIES - 1};

	assert_ok(weir_list_read_line(&reader, (char[]){"192.0.2.1"}, 9));
	assert_refused(weir_list_read_line(&reader, (char[]){"192.0.2.2"}, 9), "2000000 entries");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(published_forms_give_the_clean_result),
		cmocka_unit_test(overlaps_join),
		cmocka_unit_test(bad_lists_are_refused_with_their_line),
		cmocka_unit_test(the_entry_past_the_limit_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
