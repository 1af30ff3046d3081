#include "cli/stored.h"

#include <string.h>

#include "base/file.h"
#include "base/view.h"
#include "sketch/store.h"

typedef bool census_test(const struct weir_census *census, const void *wanted);

static bool has_name(const struct weir_census *census, const void *wanted)
{
	WEIR_EACH(name, (const struct weir_words *)wanted)
		if (strcmp(census->name, *name) == 0)
			return true;
	return false;
}

static bool has_views(const struct weir_census *census, const void *wanted)
{
	return census->tracked & *(const uint32_t *)wanted;
}

static bool has_net_lengths(const struct weir_census *census, const void *wanted)
{
	return memcmp(census->net_lengths, wanted, sizeof(census->net_lengths)) == 0;
}

static size_t count_passing(const struct weir_snapshot *snapshot, census_test *test, const void *wanted)
{
	size_t count = 0;

	WEIR_EACH(census, snapshot)
		count += test(census, wanted);
	return count;
}

/* Returns how many it left out. */
static size_t keep_passing(struct weir_snapshot *snapshot, census_test *test, const void *wanted)
{
	size_t kept = 0, before = snapshot->count;

	WEIR_EACH(census, snapshot) {
		if (test(census, wanted))
			snapshot->items[kept++] = *census;
		else
			weir_census_free(census);
	}
	snapshot->count = kept;
	return before - kept;
}

static int keep_views(const char *file, uint32_t views, struct weir_snapshot *snapshot)
{
	uint32_t held = 0, lengths[WEIR_FAMILIES];

	WEIR_EACH(census, snapshot)
		held |= census->tracked;
	/* src is also what a command asks for when it was given no view. */
	if (held == 1U << WEIR_VIEW_TEXT && views == 1U << WEIR_VIEW_SRC)
		return 0;
	if (!(held & views))
		return weir_bad_input("%s has no %s view; choose from %s with --view", file,
				      weir_format_views(views).text, weir_format_views(held).text);
	size_t left_out = keep_passing(snapshot, has_views, &views);

	if (left_out)
		weir_note("%zu of the sketches in %s have no %s view, and are left out", left_out, file,
			  weir_format_views(views).text);
	if (views != 1U << WEIR_VIEW_NET)
		return 0;
	memcpy(lengths, snapshot->items->net_lengths, sizeof(lengths));
	left_out = keep_passing(snapshot, has_net_lengths, lengths);
	if (left_out)
		weir_note(
			"%zu of the sketches in %s count networks other than /%u and /%u, and are left out; "
			"pick them with -i",
			left_out, file, lengths[WEIR_IPV4], lengths[WEIR_IPV6]);
	return 0;
}

int weir_stored_read(const char *path, const struct weir_words *names, uint32_t views,
		     struct weir_snapshot *snapshot)
{
	const char *file = weir_input_name(path);

	WEIR_TRY(weir_snapshot_load(path, snapshot));
	WEIR_EACH(name, names)
		if (!count_passing(snapshot, has_name, &(struct weir_words){name, 1}))
			return weir_bad_input("%s has no sketch named %s; `weir status --from` lists them",
					      file, *name);
	if (names->count)
		keep_passing(snapshot, has_name, names);
	return views && snapshot->count ? keep_views(file, views, snapshot) : 0;
}
