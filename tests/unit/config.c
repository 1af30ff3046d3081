#include "daemon/config.h"

#include <string.h>
#include <sys/mman.h>

#include "support/check.h"

#define SETTINGS WEIR_CLEANUP(weir_run_settings_free) struct weir_run_settings

static int load_with(const char *text, struct weir_flag *flags, size_t count,
		     struct weir_run_settings *settings)
{
	WEIR_AUTO_CLOSE int fd = memfd_create("config", 0);
	char path[32];

	dprintf(fd, "%s", text);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	return weir_config_load(&(struct weir_config){path, {flags, count}, .text_only = true}, settings);
}

static void every_spelling_gives_the_clean_result(void **state)
{
	static const char *const spellings[] = {
		"[run]\ninterface = eth0\ninterface = eth1\nmax-rules = 7\nlimit = src:2001:db8::/32=5kpps\n"
		"enforce = yes\n[block]\nsource = 192.0.2.0/24\ncomment = no#1 isn't ours\n",
		"\xef\xbb\xbf[Run]\r\nINTERFACE=eth0, eth1\r\nMax_Rules=7\r\nlimit: SRC:2001:DB8::/32 = 5 "
		"KPPS\r\n"
		"Enforce=TRUE\r\n\r\n[ BLOCK ]\r\nsource=192.0.2.0/24\r\ncomment=no#1 isn't ours",
		"; a title\n  interface = \"eth0 eth1\" # both\n\tmax-rules\xc2\xa0= '7' ; few\n"
		"  [block] # the scanner's\n    source = 192.0.2.0/24,\n    comment = \"no#1 isn't ours\"\n"
		"[run]\r  limit = \"src:2001:db8::/32=5kpps\"\r  enforce = on  \r",
	};

	for (size_t i = 0; i < WEIR_LENGTH(spellings); i++) {
		SETTINGS settings = {0};

		assert_ok(load_with(spellings[i], NULL, 0, &settings));
		assert_int_equal(settings.interfaces.count, 2);
		assert_string_equal(settings.interfaces.items[1], "eth1");
		assert_int_equal(settings.policy.max_rules, 7);
		assert_true(settings.policy.enforce);
		assert_int_equal(settings.policy.limits.items->rate.packets, 5000);
		assert_int_equal(settings.policy.limits.items->scope.length, 32);
		assert_int_equal(settings.rules.count, 1);
		assert_true(settings.rules.items->configured);
		assert_string_equal(weir_selector_format(&settings.rules.items->selector).text,
				    "192.0.2.0/24");
		assert_string_equal(settings.rules.items->comment, "no#1 isn't ours");
	}
}

static void each_mistake_is_refused_with_its_line(void **state)
{
	static const char *const mistakes[][2] = {
		{"\n[limits]\n", "line 2: there is no section [limits]"},
		{"[run\n", "line 1: \"[run\" is neither"},
		{"[run] enforce = yes\n", "line 1: \"[run] enforce = yes\" is neither"},
		{"limit = 5kpps\n  net\n", "line 2: \"net\" is neither"},
		{"= 5\n", "line 1: [run] has no key"},
		{"enforce =\n", "line 1: enforce has no value"},
		{"enforce = maybe\n", "line 1: write yes or no"},
		{"for = 1m\n[run]\nFOR = 2m\n", "line 3: for is given twice"},
		{"width = 64\nepsilon = 1%\n", "line 2: the width is given twice"},
		{"limit = 1kpps\nlimit = 1Mbps\nlimit = src=2kpps\n",
		 "line 3: the limit of these keys is given twice"},
		{"state = \xe2\x80\x9c/tmp\xe2\x80\x9d\n", "line 1: the value is in typographic quotes"},
		{"on-event = say 'this\n", "line 1: the command has a '"},
		{"metrics = ::1:80\n", "line 1: \"::1:80\" is not HOST:PORT"},
		{"[allow]\nsource = 192.0.2.1\nenforce = yes\n",
		 "line 3: [allow] has no key \"enforce\"; that one belongs"},
		{"[allow]\nsource = 192.0.2.1\nlimit = 1kpps\n", "line 3: [allow] has no key \"limit\""},
		{"[block]\nsport = udp/1\nsport = udp/2\n", "line 3: sport is given twice"},
		{"\n[block]\ncomment = x\n[run]\n", "line 2: this section names no packets"},
		{"\n[block]\nsource = 0.0.0.0/0\n", "line 2: 0.0.0.0/0 is very wide"},
		{"[block]\nsport = udp/1\ndport = tcp/1\n", "line 1: no packet matches"},
		{"[block]\nfile = a\nsource = 192.0.2.1\n", "line 1: a list takes no source"},
		{"[block]\nfile = a/x\n[allow]\nfile = b/x\n", "line 3: x is in the section of line 1"},
		{"[block]\nsource = 192.0.2.1\n[block]\nsource = 192.0.2.1\nlimit = 1kpps\n",
		 "line 3: 192.0.2.1/32 is in"},
		{"[block]\nsource = 192.0.2.0 255.255.255.0\n", "line 2: 255.255.255.0 looks like a mask"},
		{"[allow]\nsource = 192.0.2.0, 0.0.0.255\n", "line 2: 0.0.0.255 looks like a mask"},
		{"[block]\nsource = 2001:db8:: ffff:ffff::\n", "line 2: ffff:ffff:: looks like a mask"},
		{"[block]\nsource = ,\ndport = tcp/22\n", "line 2: source names no prefix"},
		{"[block]\nsource = 192.0.2.1\nsource = ' '\n", "line 3: source names no prefix"},
		{"interface = ,\n", "line 1: an interface's name cannot be empty"},
		{"track = ,\n", "line 1: \",\" is not a list of views"},
		{"[block]\ntcp-flags = ,\n", "line 2: \",\" are not TCP flags"},
		{"\xff\xfe[", "is UTF-16"},
	};

	for (size_t i = 0; i < WEIR_LENGTH(mistakes); i++) {
		SETTINGS settings = {0};

		assert_true(load_with(mistakes[i][0], NULL, 0, &settings) < 0 && weir_error_is_bad_input());
		if (!strstr(weir_error_message(), mistakes[i][1]))
			fail_msg("\"%s\" does not say \"%s\"", weir_error_message(), mistakes[i][1]);
	}
}

static void sources_are_read_as_the_command_reads_them(void **state)
{
	SETTINGS settings = {0};

	assert_ok(
		load_with("[block]\nsource = ::ffff:192.0.2.1 255.255.255.255/32 ::1\n", NULL, 0, &settings));
	assert_int_equal(settings.rules.count, 3);
	assert_string_equal(weir_selector_format(&settings.rules.items->selector).text, "192.0.2.1/32");
}

static void a_long_line_is_read_whole_or_refused(void **state)
{
	char text[5000];

	for (int length = 150; length <= 4097; length += length < 250 ? 1 : length == 250 ? 3846 : 1) {
		SETTINGS settings = {0};

		snprintf(text, sizeof(text), "node = %0*d\nenforce = yes\n", length - 7, 1);
		if (length > 4096) {
			assert_refused(load_with(text, NULL, 0, &settings),
				       "line 1: longer than the 4096 bytes");
			break;
		}
		assert_ok(load_with(text, NULL, 0, &settings));
		assert_int_equal(strlen(settings.node), length - 7);
		assert_true(settings.policy.enforce);
	}
}

static void flags_replace_what_they_name(void **state)
{
	struct weir_flag flags[] = {
		{"interface", "eth9"}, {"limit", "2kpps"}, {"delta", "0.001"}, {"track", "dst"}};
	SETTINGS settings = {0};

	assert_ok(load_with("interface = eth0\nlimit = 1Mbps\nlimit = net=9kpps\ndepth = 2\ntrack = all\n",
			    flags, WEIR_LENGTH(flags), &settings));
	assert_int_equal(settings.interfaces.count, 1);
	assert_string_equal(settings.interfaces.items[0], "eth9");
	assert_int_equal(settings.wishes.shape.depth, 7);
	assert_int_equal(settings.wishes.views, 1U << WEIR_VIEW_DST);

	const struct weir_limit *source =
		weir_policy_find(&settings.policy, WEIR_VIEW_SRC, &(struct weir_key){0});

	assert_true(source->rate.packets == 2000 && source->rate.bits == 0);
	assert_non_null(weir_policy_find(&settings.policy, WEIR_VIEW_NET, &(struct weir_key){0}));
}

static void paths_are_beside_the_file_and_commands_keep_their_quotes(void **state)
{
	SETTINGS settings = {0};

	assert_ok(load_with("state = saved\non-event = \"/a b/hook\" '#1 ; x' # why\n", NULL, 0, &settings));
	assert_string_equal(settings.state, "/proc/self/fd/saved");
	assert_int_equal(settings.hook.command.count, 2);
	assert_string_equal(settings.hook.command.items[0], "/a b/hook");
	assert_string_equal(settings.hook.command.items[1], "#1 ; x");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_spelling_gives_the_clean_result),
		cmocka_unit_test(each_mistake_is_refused_with_its_line),
		cmocka_unit_test(sources_are_read_as_the_command_reads_them),
		cmocka_unit_test(a_long_line_is_read_whole_or_refused),
		cmocka_unit_test(flags_replace_what_they_name),
		cmocka_unit_test(paths_are_beside_the_file_and_commands_keep_their_quotes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
