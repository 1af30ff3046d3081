#include "base/view.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/service.h"

static const char *const names[] = {
	[WEIR_VIEW_SRC] = "src",     [WEIR_VIEW_NET] = "net", [WEIR_VIEW_SPORT] = "sport",
	[WEIR_VIEW_DPORT] = "dport", [WEIR_VIEW_DST] = "dst", [WEIR_VIEW_TEXT] = "text",
};

const char *weir_view_name(enum weir_view view)
{
	return names[view];
}

const char *weir_view_heading(enum weir_view view)
{
	static const char *const headings[] = {
		[WEIR_VIEW_SRC] = "SOURCE",	 [WEIR_VIEW_NET] = "NETWORK",
		[WEIR_VIEW_SPORT] = "FROM PORT", [WEIR_VIEW_DPORT] = "TO PORT",
		[WEIR_VIEW_DST] = "DESTINATION", [WEIR_VIEW_TEXT] = "KEY",
	};

	return headings[view];
}

int weir_parse_view(const char *text, enum weir_view *view)
{
	int index = weir_find_name(names, WEIR_LENGTH(names), text);

	if (index < 0)
		return weir_bad_input("\"%.80s\" is not a view; choose src, net, dst, sport or dport", text);
	*view = index;
	return 0;
}

int weir_parse_views(const char *text, uint32_t *views)
{
	if (strcasecmp(text, "all") == 0)
		*views = WEIR_ALL_VIEWS;
	else if (!weir_scan_names(names, WEIR_VIEWS, text, views))
		return weir_bad_input(
			"\"%.80s\" is not a list of views; join src, net, dst, sport and dport by commas, "
			"or write all",
			text);
	return 0;
}

struct weir_label weir_format_views(uint32_t views)
{
	return weir_join_names(names, WEIR_LENGTH(names), views);
}

int weir_parse_key(const char *text, enum weir_view view, const uint32_t net_lengths[WEIR_FAMILIES],
		   struct weir_key *key)
{
	struct weir_prefix prefix;
	uint32_t service;

	if (!weir_view_has_addresses(view)) {
		WEIR_TRY(weir_parse_service(text, &service));
		*key = weir_key_of_word(service);
		return 0;
	}
	WEIR_TRY(weir_parse_rule_prefix(text, &prefix));

	uint64_t family = prefix.address.family;
	uint32_t length = view == WEIR_VIEW_NET ? net_lengths[family] : weir_family_bits(family);

	if (prefix.length != length && prefix.length != weir_family_bits(family))
		return weir_bad_input("the %s view counts by /%u and has no key %s; give an address%s",
				      names[view], length, text,
				      view == WEIR_VIEW_SRC ? ", or use --view net" : "");
	*key = weir_prefix_of(&prefix.address, length).address;
	return 0;
}

struct weir_label weir_format_key(const struct weir_key *key, enum weir_view view,
				  const uint32_t net_lengths[WEIR_FAMILIES])
{
	if (view == WEIR_VIEW_NET)
		return weir_format_prefix(&(struct weir_prefix){*key, net_lengths[key->family]});
	return weir_view_has_addresses(view) ? weir_format_address(key)
					     : weir_format_service(key->high >> 32);
}
