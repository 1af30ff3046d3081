#include "policy/explain.h"

#include "engine/heap.h"
#include "policy/docket.h"

static void weigh(struct weir_plane *plane, enum weir_view view, const struct weir_key *key,
		  struct weir_explanation *result)
{
	const struct weir_conviction *conviction = weir_docket_find(plane, view, key);

	if (!conviction ||
	    !weir_conviction_applies(conviction, view, &plane->settings, weir_plane_now(plane)))
		return;
	if (!conviction->enforced) {
		result->observed = result->observed ? result->observed : conviction;
	} else if (conviction->action > result->action ||
		   (conviction->action == result->action && !result->conviction)) {
		result->action = conviction->action;
		result->conviction = conviction;
	}
}

struct weir_explanation weir_explain(struct weir_plane *plane, enum weir_view view,
				     const struct weir_key *key)
{
	struct weir_explanation result = {0};

	if (view == WEIR_VIEW_SRC) {
		result.link = weir_plane_source_link(plane, key);
		result.action = result.link ? result.link->action : WEIR_ACTION_NONE;
	}
	if (result.action != WEIR_ACTION_NONE && result.action != WEIR_ACTION_LIMIT)
		return result;
	weigh(plane, view, key, &result);
	if (view == WEIR_VIEW_SRC) {
		const struct weir_key *mask = &plane->settings.net_masks[key->family];
		struct weir_key net = weir_key_masked(key, mask->high, mask->low);

		weigh(plane, WEIR_VIEW_NET, &net, &result);
	}
	return result;
}

const char *weir_verdict_name(enum weir_action action)
{
	return action == WEIR_ACTION_BLOCK ? "drop" : action == WEIR_ACTION_LIMIT ? "limit" : "pass";
}
