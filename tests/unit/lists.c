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

static void a_network_stays_whole(void **state)
{
	static const char *const forms[] = {
		"5.5.5.0\t-\t5.5.5.255",
		"5.5.5.0\t\t5.5.5.255",
		"5.5.5.0 \xe2\x80\x94 5.5.5.255",
		"5.5.5.0 \xe2\x86\x92 5.5.5.255",
		"5.5.5.0 -- 5.5.5.255",
		"5.5.5.0 .. 5.5.5.255",
		"5.5.5.0 ->5.5.5.255",
		"5.5.5.0 through 5.5.5.255",
		"x,5.5.5.0 -> 5.5.5.255,y",
		"ip,note\n5.5.5.0 -- 5.5.5.255,y",
		"ip,note\n5.5.5.0 5.5.5.255,y",
		"ip,subnet\n5.5.5.0,255.255.255.0",
		"ip,subnet,mask\n5.5.5.0,office,24",
		"ip,ticket,mask\n5.5.5.0,#1,24 # note",
		"ip\tprefix\n5.5.5.0 24",
		"ip,prefix\n5.5.5.0;24",
		"#,ip,prefix\n1,5.5.5.0,24",
		";ip;prefix\n0;5.5.5.0;24",
		"rir,type,cidr\napnic,ipv4,5.5.5.0/24",
		"ip,cidr_length\n5.5.5.0,24",
		"network,length\n5.5.5.0,24",
		"network bits\n5.5.5.0 24",
		"netmask,network\n255.255.255.0,5.5.5.0",
		"prefix_length,network\n24,5.5.5.0",
		"ip,ip_end\n5.5.5.0,5.5.5.255",
		"ip,note,last\n5.5.5.0,x,5.5.5.255",
		"apnic|JP|ipv4|5.5.5.0|256|20110412|allocated",
	};

	for (size_t i = 0; i < WEIR_LENGTH(forms); i++)
		assert_reads_as(forms[i], "5.5.5.0-5.5.5.255", 1);
	assert_reads_as("ip,ip_end\n5.5.5.1,5.5.5.9\n6.6.6.6,\n", "5.5.5.1-5.5.5.9 6.6.6.6", 2);
	assert_reads_as("arin|US|ipv4|5.5.5.0|768|\narin||ipv6|2001:db8::|120|\n",
			"5.5.5.0-5.5.7.255 2001:db8::-2001:db8::ff", 2);
}

static void each_row_gives_its_address_and_no_more(void **state)
{
	static const char *const forms[] = {
		"comment;ip\nscan;6.6.6.6\n; a comment\n;5.5.5.0\n",
		"ticket,ip\n\"#1 attacker\",5.5.5.0\n# the rest, by date\nnone,6.6.6.6\n",
		"\"# a, title\",\n\"#1 attacker\",5.5.5.0\nnone,6.6.6.6\n",
		"ip;note\n5.5.5.0;a\n;9.9.9.9;old\n#9.9.9.9;old\n6.6.6.6;b\n",
		"note,ip\n9.9.9.9 8.8.8.8,5.5.5.0\na;9.9.9.9,6.6.6.6\n",
		"dst_ip,saddr\n9.9.9.9,5.5.5.0\n9.9.9.9,6.6.6.6\n",
		"No.,Source,Destination,Length\n1,5.5.5.0,5.5.5.1,24\n2,6.6.6.6,255.255.255.255,60\n",
		"ip,source,end\n5.5.5.0,honeypot,2026-01-01\n6.6.6.6,,\n",
		"ip,prefix\n5.5.5.0 ; ports 80, 8\n6.6.6.6,6.6.6.0/24\n",
		"registry,cc,type,ip,date\napnic,JP,ipv4,5.5.5.0,20110412\napnic,JP,ipv4,6.6.6.6,20110412\n",
		"ip,subnet\n5.5.5.0,dmz\n6.6.6.6,\n",
		"2026-01-01,5.5.5.0,443\n#2026-01-02,9.9.9.9,443\n2026-01-03,6.6.6.6,80\n",
		"date,ip\nx,5.5.5.0\n# ours: 10.0.0.1, 10.0.0.2\ny,6.6.6.6\n",
		"dst_ip,hostname\n5.5.5.0,5.5.5.0\n6.6.6.6,6.6.6.6 scanned us\n",
		"ip,path,status\n5.5.5.0,/,404\n6.6.6.6,/1.php,200\n",
		";IP list\n5.5.5.0\n6.6.6.6\n",
		"# IPsum\n5.5.5.0\t24\n6.6.6.6\t8\n",
		"5.5.5.0,24\n6.6.6.6,8\n",
		"5.5.5.0 ; 9.9.9.9\n6.6.6.6 // 9.9.9.9\n",
		"####\n# \"seen\",\"dst_ip\"\n\"1 May\",\"5.5.5.0\",\"24\"\n\"2 May\",\"6.6.6.6\"\n# END 2",
	};

	for (size_t i = 0; i < WEIR_LENGTH(forms); i++)
		assert_reads_as(forms[i], "5.5.5.0 6.6.6.6", 2);
}

static void wide_entries_load_when_they_are_meant(void **state)
{
	WEIR_CLEANUP(weir_decree_free) struct weir_decree forced = {.forced = true};

	assert_reads_as("0.0.0.0/8\n10.1.2.3/8\n8000::/1\n240.0.0.0/4\n224.0.0.0/3",
			"0.0.0.0-0.255.255.255 10.0.0.0-10.255.255.255 224.0.0.0-255.255.255.255 "
			"8000::-ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
			5);
	assert_ok(read_text("0.0.0.0/1\n200.6.6.0/1\n", &forced));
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
		{"5.5.5.1 -> 9.9.9.9\n", "a range, a mask or two entries"},
		{"5.5.5.0 bis 5.5.5.255\n", "a range, a mask or two entries"},
		{"ip,to\n5.5.5.1,9.9.9.9\n", "a range, a mask or two entries"},
		{"ip,note,Maske\n5.5.5.0,x,255.255.255.0\n", "a range, a mask or two entries"},
		{"subnet,ip\n255.255.255.0,5.5.5.0\n", "a range, a mask or two entries"},
		{"5.5.5.0,/24\n", "line 1: \"/24\" stands apart"},
		{"5.5.5.0\t/\t24\n", "stands apart"},
		{"ip,length\n5.5.5.0,24\n", "line 2: column 2 may give the size"},
		{"ip,subnet\n5.5.5.8,10\n", "may give the size"},
		{"ip,prefix\n5.5.5.0,n/a\n", "needs a prefix length"},
		{"ip,prefix\n5.5.5.0,#N/A\n", "needs a prefix length"},
		{"network,size\n5.5.5.0,16\n", "may give the size"},
		{"apnic|JP|ipv4|255.255.255.0|257|\n",
		 "count of addresses must be a whole number from 1 to 256"},
		{"ipv4|5.5.5.0|256\n", "column 3 may give the size"},
		{"ticket,ip\n#4711,5.5.5.1\nnone,6.6.6.6\n", "line 2: this may be a comment or a row"},
		{"comment;ip\n; 5.5.5.1 is ours\n", "a comment or a row"},
		{"comment;ip\nscan;6.6.6.6\n;5.5.5.256\n", "line 3"},
		{"ip\tgateway\n\t10.0.0.1\n", "column 1, which holds the addresses, is empty"},
		{"ip,note\n\"5.5.5.1; 6.6.6.6\",x\n", "is not an address"},
		{"dst_ip,peer\n9.9.9.9,5.5.5.1\n", "line 2: columns 1 and 2 both hold addresses"},
		{"ip,attacker\n9.9.9.9,5.5.5.1\n", "both hold addresses"},
		{"5.5.5.0/24\n200.6.6.0/2", "line 2: 200.6.6.0/2 is very wide and has host bits set"},
		{"network,bits\n2001:db8::,12", "as if the list were cut off"},
		{"0.0.0.0/1\n128.0.0.0/1\n", "line 2: the list ends here and covers every address"},
		{"::/1\n8000::/1\n", "covers every address"},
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
		cmocka_unit_test(a_network_stays_whole),
		cmocka_unit_test(each_row_gives_its_address_and_no_more),
		cmocka_unit_test(wide_entries_load_when_they_are_meant),
		cmocka_unit_test(overlaps_join),
		cmocka_unit_test(bad_lists_are_refused_with_their_line),
		cmocka_unit_test(the_entry_past_the_limit_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
