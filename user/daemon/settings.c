#include "daemon/settings.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/units.h"
#include "dataplane/netlink.h"
#include "engine/wishes.h"

#define DEFAULT_HISTORY (WEIR_SECOND * 3600 * 24)
#define DEFAULT_HOOK_TIMEOUT (10 * WEIR_SECOND)
#define DEFAULT_HOOK_JOBS 4
#define MOST_INTERFACES 1024

int weir_parse_switch(const char *text, bool *on)
{
	static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
	int index = weir_find_name(words, WEIR_LENGTH(words), text);

	*on = index % 2 == 1;
	return index < 0 ? weir_bad_input("write yes or no, not \"%.80s\"", text) : 0;
}

static int parse_interfaces(struct weir_run_settings *settings, int unused, const char *text)
{
	WEIR_CLEANUP(weir_names_free) struct weir_names words = weir_names_split(text);

	if (!words.count)
		return weir_bad_input("an interface's name cannot be empty; `ip link` lists them");
	WEIR_EACH(word, &words) {
		const char *name = *word;

		if (strlen(name) >= WEIR_LINK_NAME_SIZE || strpbrk(name, "/=\"'"))
			return weir_bad_input("there is no interface \"%.80s\"; `ip link` lists them", name);
		if (settings->interfaces.count == MOST_INTERFACES)
			return weir_bad_input("that makes more than %d interfaces; name fewer",
					      MOST_INTERFACES);
		if (!weir_names_contain(&settings->interfaces, name))
			*WEIR_PUSH(&settings->interfaces) = weir_strdup(name);
	}
	return 0;
}

static int parse_wish(struct weir_run_settings *settings, int wish, const char *text)
{
	return weir_wishes_parse(&settings->wishes, wish, text);
}

static int parse_policy(struct weir_run_settings *settings, int setting, const char *text)
{
	return weir_policy_parse(&settings->policy, setting, text);
}

static int parse_enforce(struct weir_run_settings *settings, int unused, const char *text)
{
	return weir_parse_switch(text, &settings->policy.enforce);
}

static int parse_history(struct weir_run_settings *settings, int unused, const char *text)
{
	settings->history = 0;
	return strcasecmp(text, "off") == 0 ? 0 : weir_parse_duration(text, &settings->history);
}

static int parse_string(struct weir_run_settings *settings, int offset, const char *text)
{
	char **place = (char **)((char *)settings + offset);

	free(*place);
	*place = weir_strdup(text);
	return *text ? 0 : weir_bad_input("a value cannot be empty; give one, or leave the setting out");
}

static int parse_metrics(struct weir_run_settings *settings, int unused, const char *text)
{
	const char *colon = strrchr(text, ':');
	size_t length = colon ? colon - text : 0;
	size_t bracket = length > 2 && text[0] == '[' && colon[-1] == ']';
	uint64_t port;

	if (!length || (!bracket && strcspn(text, ":/[ ") < length))
		return weir_bad_input(
			"\"%.80s\" is not HOST:PORT; write one like 127.0.0.1:9750 or [::1]:9750", text);
	WEIR_TRY(weir_parse_integer(colon + 1, "the port", 1, UINT16_MAX, &port));
	free(settings->metrics_host);
	settings->metrics_host = weir_must(strndup(text + bracket, length - 2 * bracket));
	settings->metrics_port = (uint16_t)port;
	return 0;
}

/* Blanks part the words, and quotes keep one together. Nothing else is special. */
static int parse_command(struct weir_run_settings *settings, int unused, const char *text)
{
	struct weir_names *words = &settings->hook.command;
	WEIR_AUTO_FREE char *word = weir_strdup(text);

	weir_names_free(words);
	while (*(text += strspn(text, " \t"))) {
		char *end = word, quote = '\0';

		for (; *text && (quote || !strchr(" \t", *text)); text++) {
			if (quote ? *text == quote : *text == '"' || *text == '\'')
				quote = (char)(quote ^ *text);
			else
				*end++ = *text;
		}
		if (quote)
			return weir_bad_input("the command has a %c without its end; close the quote", quote);
		*WEIR_PUSH(words) = weir_must(strndup(word, end - word));
	}
	return words->count ? 0 : weir_bad_input("the command is empty; name a program");
}

static int parse_hook_timeout(struct weir_run_settings *settings, int unused, const char *text)
{
	return weir_parse_duration(text, &settings->hook.timeout);
}

static int parse_hook_jobs(struct weir_run_settings *settings, int unused, const char *text)
{
	uint64_t jobs;

	WEIR_TRY(weir_parse_integer(text, "the number of hooks at once", 1, WEIR_MOST_HOOK_JOBS, &jobs));
	settings->hook.jobs = (uint32_t)jobs;
	return 0;
}

#define STRING(field) parse_string, offsetof(struct weir_run_settings, field)

static const struct weir_setting table[] = {
	{"interface", parse_interfaces, .repeats = true},
	{"mode", parse_wish, WEIR_WISH_MODE},
	{"track", parse_wish, WEIR_WISH_TRACK},
	{"net4", parse_wish, WEIR_WISH_NET4},
	{"net6", parse_wish, WEIR_WISH_NET6},
	{"width", parse_wish, WEIR_WISH_WIDTH},
	{"epsilon", parse_wish, WEIR_WISH_EPSILON},
	{"depth", parse_wish, WEIR_WISH_DEPTH},
	{"delta", parse_wish, WEIR_WISH_DELTA},
	{"seed", parse_wish, WEIR_WISH_SEED},
	{"limit", parse_policy, WEIR_SETTING_LIMIT, .repeats = true},
	{"action", parse_policy, WEIR_SETTING_ACTION},
	{"for", parse_policy, WEIR_SETTING_FOR},
	{"floor", parse_policy, WEIR_SETTING_FLOOR},
	{"max-rules", parse_policy, WEIR_SETTING_MAX_RULES},
	{"enforce", parse_enforce},
	{"on-event", parse_command},
	{"hook-timeout", parse_hook_timeout},
	{"hook-jobs", parse_hook_jobs},
	{"history", parse_history},
	{"metrics", parse_metrics},
	{"state", STRING(state), .is_path = true},
	{"fleet", STRING(fleet)},
	{"node", STRING(node)},
	{"fleet-password-file", STRING(fleet_password_file), .is_path = true},
};

const struct weir_setting *weir_setting_find(const char *name)
{
	for (size_t i = 0; i < WEIR_LENGTH(table); i++)
		if (strcmp(table[i].name, name) == 0)
			return &table[i];
	return NULL;
}

struct weir_run_settings weir_run_settings_default(void)
{
	return (struct weir_run_settings){
		.policy = weir_policy_default(),
		.hook = {.timeout = DEFAULT_HOOK_TIMEOUT, .jobs = DEFAULT_HOOK_JOBS},
		.history = DEFAULT_HISTORY};
}

static bool differ(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) != 0 : a != b;
}

struct weir_names weir_run_settings_need_restart(const struct weir_run_settings *a,
						 const struct weir_run_settings *b)
{
	struct weir_names names = {0};

	for (const struct weir_setting *setting = table; setting < table + WEIR_LENGTH(table); setting++)
		if (setting->parse == parse_string &&
		    differ(*(char *const *)((const char *)a + setting->detail),
			   *(char *const *)((const char *)b + setting->detail)))
			*WEIR_PUSH(&names) = weir_strdup(setting->name);
	if (differ(a->metrics_host, b->metrics_host) || a->metrics_port != b->metrics_port)
		*WEIR_PUSH(&names) = weir_strdup("metrics");
	if (a->history != b->history)
		*WEIR_PUSH(&names) = weir_strdup("history");
	return names;
}

void weir_run_settings_free(struct weir_run_settings *settings)
{
	weir_names_free(&settings->interfaces);
	weir_names_free(&settings->hook.command);
	weir_names_free(&settings->files);
	weir_policy_free(&settings->policy);
	weir_book_free(&settings->rules);
	free(settings->metrics_host);
	for (const struct weir_setting *setting = table; setting < table + WEIR_LENGTH(table); setting++)
		if (setting->parse == parse_string)
			free(*(char **)((char *)settings + setting->detail));
	*settings = (struct weir_run_settings){0};
}
