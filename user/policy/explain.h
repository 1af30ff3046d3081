/* What would become of a key's packets now, and why. */
#pragma once

#include "policy/book.h"

struct weir_explanation {
	enum weir_action action;      /* The strongest that applies. */
	const struct weir_link *link; /* The rule with that action; its `rule` is an index in the book. */
	const struct weir_conviction *conviction; /* Or the automatic rule, where that is stronger. */
	const struct weir_conviction *observed;	  /* One that would apply under --enforce. */
};

/*
 * A source is judged by the rules that need no MATCH, and by its own and its network's convictions.
 * A key of any other view is judged by its own conviction only. The pointers last as long as the plane.
 */
struct weir_explanation weir_explain(struct weir_plane *plane, enum weir_view view,
				     const struct weir_key *key);

/* "pass", "drop" or "limit". */
const char *weir_verdict_name(enum weir_action action);
