#include "daemon/config.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "daemon/config_rules.h"
#include "daemon/ini_file.h"
#include "daemon/vetting.h"
#include "weir/hash.h"

/* Of a key of [run] that may come only once. */
struct place {
	const char *key;
	uint64_t line;
};

struct loading {
	const struct weir_config *config;
	struct weir_run_settings *settings;
	struct weir_ini_visitor visitor;
	struct weir_rule_section section;
	struct weir_names run_keys, section_keys; /* Those that may come only once, and have come. */
	WEIR_VECTOR(struct place) places;
};

static void loading_free(struct loading *loading)
{
	weir_rule_section_free(&loading->section);
	weir_names_free(&loading->run_keys);
	weir_names_free(&loading->section_keys);
	free(loading->places.items);
}

static int close_section(struct loading *loading)
{
	struct weir_rule_section *section = &loading->section;

	loading->visitor.blamed = section->line;
	if (section->line)
		WEIR_TRY(weir_rule_section_finish(section, loading->config->text_only,
						  &loading->settings->rules));
	if (section->file)
		*WEIR_PUSH(&loading->settings->files) = weir_strdup(section->file);
	loading->visitor.blamed = 0;
	weir_rule_section_free(section);
	weir_names_free(&loading->section_keys);
	return 0;
}

static int on_section(void *state, const char *name, uint64_t line)
{
	struct loading *loading = state;
	bool allows = strcmp(name, "allow") == 0;

	WEIR_TRY(close_section(loading));
	if (strcmp(name, "run") == 0)
		return 0;
	if (!allows && strcmp(name, "block") != 0)
		return weir_bad_input("there is no section [%s]; choose [run], [allow] or [block]", name);
	loading->section = (struct weir_rule_section){
		{.action = allows ? WEIR_ACTION_ALLOW : WEIR_ACTION_BLOCK,
		 .forced = allows,
		 .configured = true,
		 .expires = WEIR_NEVER},
		.line = (uint32_t)line,
	};
	return 0;
}

static int note_once(struct weir_names *keys, const char *key, const char *remedy)
{
	if (weir_names_contain(keys, key))
		return weir_bad_input("%s is given twice; %s", key, remedy);
	*WEIR_PUSH(keys) = weir_strdup(key);
	return 0;
}

static char *beside(const char *file, const char *path)
{
	const char *slash = strrchr(file, '/');
	char *joined = NULL;

	if (*path == '/' || (!slash && strcmp(path, "-") != 0))
		return weir_strdup(path);
	return weir_must(
		asprintf(&joined, "%.*s/%s", slash ? (int)(slash - file) : 1, slash ? file : ".", path) < 0
			? NULL
			: joined);
}

static struct weir_limit *limit_like(const struct weir_policy *policy, const struct weir_limit *limit)
{
	WEIR_EACH(held, &policy->limits)
		if (weir_limit_same_scope(held, limit))
			return held;
	return NULL;
}

/* Limits of one scope join, but a second in the same unit would silently replace the first. */
static int check_new_limit(const struct weir_policy *policy, const char *text)
{
	WEIR_CLEANUP(weir_policy_free) struct weir_policy alone = {0};

	WEIR_TRY(weir_policy_parse(&alone, WEIR_SETTING_LIMIT, text));

	const struct weir_limit *new = alone.limits.items, *old = limit_like(policy, new);

	if (old && ((old->rate.packets && new->rate.packets) || (old->rate.bits && new->rate.bits) ||
		    (old->factor > 0 && new->factor > 0)))
		return weir_bad_input("the limit of these keys is given twice; keep one");
	return 0;
}

/* A command's quotes are its own. A program without a slash is looked for in PATH. */
static int set_hook(struct loading *loading, const struct weir_setting *setting, const char *written)
{
	WEIR_TRY(setting->parse(loading->settings, setting->detail, written));

	char **program = loading->settings->hook.command.items;
	WEIR_AUTO_FREE char *given = *program;

	*program = strchr(given, '/') ? beside(loading->config->path, given) : weir_strdup(given);
	return 0;
}

static int on_key(void *state, const char *key, struct weir_ini_value given, uint64_t line)
{
	struct loading *loading = state;
	const char *value = given.text;
	const struct weir_setting *setting = weir_setting_find(key);
	WEIR_AUTO_FREE char *path = beside(loading->config->path, value);

	if (loading->section.line) {
		if (strcmp(key, "source") != 0)
			WEIR_TRY(note_once(&loading->section_keys, key, "start a new section for each rule"));
		return weir_rule_section_set(&loading->section, key, strcmp(key, "file") == 0 ? path : value);
	}
	if (!setting)
		return weir_bad_input(
			"[run] has no key \"%s\"; its keys are the options in `weir run --help`", key);
	if (!setting->repeats) {
		WEIR_TRY(note_once(&loading->run_keys, key, "keep one"));
		*WEIR_PUSH(&loading->places) = (struct place){setting->name, line};
	}
	if (strcmp(key, "limit") == 0)
		WEIR_TRY(check_new_limit(&loading->settings->policy, value));
	if (strcmp(key, "on-event") == 0)
		return set_hook(loading, setting, given.written);
	return setting->parse(loading->settings, setting->detail, setting->is_path ? path : value);
}

static int blame(const struct loading *loading, uint64_t line, int error)
{
	if (error && line)
		weir_error_context("%s, line %" PRIu64, loading->config->path, line);
	return error;
}

static int read_file(struct loading *loading)
{
	*WEIR_PUSH(&loading->settings->files) = weir_strdup(loading->config->path);
	WEIR_TRY(weir_ini_read(loading->config->path, &loading->visitor));

	int error = close_section(loading);

	if (!error)
		error = weir_rule_sections_check(&loading->settings->rules, &loading->visitor.blamed);
	return blame(loading, loading->visitor.blamed, error);
}

/* Zero where the value is not the file's. */
static uint64_t line_of(const struct loading *loading, const char *key)
{
	WEIR_EACH(flag, &loading->config->flags)
		if (strcmp(flag->name, key) == 0)
			return 0;
	WEIR_EACH(place, &loading->places)
		if (strcmp(place->key, key) == 0)
			return place->line;
	return 0;
}

static int apply_flags(const struct weir_config *config, struct weir_run_settings *settings)
{
	WEIR_EACH(flag, &config->flags) {
		const struct weir_setting *setting = weir_setting_find(flag->name);

		if (!setting)
			return weir_bad_input("run has no option --%s", flag->name);
		WEIR_TRY(setting->parse(settings, setting->detail, flag->value));
	}
	return 0;
}

/* Most flags simply overwrite. This clears what the others would add to, or clash with. */
static void make_way(struct weir_run_settings *settings, const struct weir_run_settings *flagged)
{
	size_t kept = 0;

	settings->patient = !flagged->interfaces.count;
	if (flagged->interfaces.count)
		weir_names_free(&settings->interfaces);
	if (flagged->wishes.views)
		settings->wishes.views = 0;
	if (flagged->wishes.shape.width_bits)
		settings->wishes.shape.width_bits = 0;
	if (flagged->wishes.shape.depth)
		settings->wishes.shape.depth = 0;
	WEIR_EACH(limit, &settings->policy.limits)
		if (!limit_like(&flagged->policy, limit))
			settings->policy.limits.items[kept++] = *limit;
	settings->policy.limits.count = kept;
}

/* By its directory and its name: an editor replaces the file itself, and containers have paths in common. */
static uint64_t identity_of(const char *path)
{
	WEIR_AUTO_FREE char *directory = beside(path, ".");
	struct stat status;

	if (weir_path_is_stream(path) || stat(directory, &status))
		return 0;
	uint64_t identity = weir_mix(weir_mix(status.st_dev) + status.st_ino);

	for (const char *letter = basename(path); *letter; letter++)
		identity = weir_mix(identity + *letter);
	return identity | 1;
}

int weir_config_load(const struct weir_config *config, struct weir_run_settings *settings)
{
	WEIR_CLEANUP(weir_run_settings_free) struct weir_run_settings flagged = weir_run_settings_default();
	WEIR_CLEANUP(loading_free)
	struct loading loading = {config, settings, {on_section, on_key, &loading}};
	const char *blamed = NULL;

	*settings = weir_run_settings_default();
	if (config->path) {
		WEIR_TRY(apply_flags(config, &flagged));
		WEIR_TRY(read_file(&loading));
		make_way(settings, &flagged);
		settings->chooser = settings->patient ? identity_of(config->path) : 0;
	}
	WEIR_TRY(apply_flags(config, settings));

	/* Only now, since a flag may stand in for a key that this host cannot serve. */
	int error = config->text_only ? 0 : weir_run_settings_vet(settings, &blamed);

	return error ? blame(&loading, line_of(&loading, blamed), error) : 0;
}
