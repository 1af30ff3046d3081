#include "policy/removal.h"

#include <string.h>

#include "base/error.h"

static int compare_selectors(const void *a, const void *b)
{
	return weir_selector_compare(a, b);
}

void weir_removal_prepare(struct weir_removal *removal)
{
	struct weir_selector *selectors = removal->selectors.items;
	size_t kept = 0;

	if (selectors)
		qsort(selectors, removal->selectors.count, sizeof(*selectors), compare_selectors);
	WEIR_EACH(selector, &removal->selectors)
		if (!kept || weir_selector_compare(selector, &selectors[kept - 1]) != 0)
			selectors[kept++] = *selector;
	removal->selectors.count = kept;
	removal->found = weir_calloc(kept + 1, sizeof(*removal->found));
}

void weir_removal_free(struct weir_removal *removal)
{
	free(removal->selectors.items);
	free(removal->found);
}

static bool takes_selector(struct weir_removal *removal, const struct weir_selector *selector)
{
	const struct weir_selector *asked =
		removal->selectors.count
			? bsearch(selector, removal->selectors.items, removal->selectors.count,
				  sizeof(*selector), compare_selectors)
			: NULL;

	if (asked)
		removal->found[asked - removal->selectors.items] = true;
	return asked;
}

bool weir_removal_takes_decree(const struct weir_decree *decree, void *state)
{
	struct weir_removal *removal = state;

	if (!decree->name)
		return decree->action != WEIR_ACTION_GUARD && takes_selector(removal, &decree->selector);
	if (!removal->name || strcmp(decree->name, removal->name) != 0)
		return false;
	removal->found[removal->selectors.count] = true;
	return true;
}

bool weir_removal_takes_conviction(struct weir_removal *removal, const struct weir_conviction *conviction)
{
	struct weir_selector selector = weir_conviction_selector(conviction);

	return takes_selector(removal, &selector) || removal->automatic;
}

int weir_removal_check(const struct weir_removal *removal)
{
	for (size_t i = 0; i < removal->selectors.count; i++)
		if (!removal->found[i])
			return weir_fail(
				ENOENT,
				"there is no rule for exactly %s; `weir rules` lists them, and `weir allow` "
				"makes an exception to a list",
				weir_selector_format(&removal->selectors.items[i]).text);
	if (removal->name && !removal->found[removal->selectors.count])
		return weir_fail(ENOENT,
				 "there is no list named \"%s\"; `weir rules --origin file` shows them",
				 removal->name);
	return 0;
}

struct weir_selector weir_conviction_selector(const struct weir_conviction *conviction)
{
	struct weir_prefix prefix = weir_host_prefix(&conviction->key);
	uint32_t service = conviction->key.high >> 32;

	switch (conviction->view) {
	case WEIR_VIEW_SPORT:
		return (struct weir_selector){.given = 1U << WEIR_FIELD_SPORT, .sport = service};
	case WEIR_VIEW_DPORT:
		return (struct weir_selector){.given = 1U << WEIR_FIELD_DPORT, .dport = service};
	case WEIR_VIEW_DST:
		return (struct weir_selector){.given = 1U << WEIR_FIELD_DESTINATION, .destination = prefix};
	case WEIR_VIEW_NET:
		prefix.length = conviction->net_length;
		return weir_selector_of_source(&prefix);
	default:
		return weir_selector_of_source(&prefix);
	}
}
