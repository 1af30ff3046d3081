/* Views and their keys by name. */
#pragma once

#include "base/address.h"

const char *weir_view_name(enum weir_view view);
/* What a table calls its keys. */
const char *weir_view_heading(enum weir_view view);
/* One view, `text` included. */
int weir_parse_view(const char *text, enum weir_view *view);
/* "src,net" or "all", as a set of bits. */
int weir_parse_views(const char *text, uint32_t *views);
struct weir_label weir_format_views(uint32_t views);

static inline bool weir_view_has_addresses(enum weir_view view)
{
	return view == WEIR_VIEW_SRC || view == WEIR_VIEW_NET || view == WEIR_VIEW_DST;
}

/* Not for the text view. In the net view an address stands for its network. */
int weir_parse_key(const char *text, enum weir_view view, const uint32_t net_lengths[WEIR_FAMILIES],
		   struct weir_key *key);
struct weir_label weir_format_key(const struct weir_key *key, enum weir_view view,
				  const uint32_t net_lengths[WEIR_FAMILIES]);
