/* Takes rules out of a plane. */
#pragma once

#include "policy/book.h"

struct weir_removal {
	WEIR_VECTOR(struct weir_selector) selectors; /* Sort them with weir_removal_prepare(). */
	const char *name;
	bool automatic; /* Every automatic rule. */
	bool *found;	/* For each selector, and last for the name: whether it has named some rule. */
};

void weir_removal_prepare(struct weir_removal *removal);
void weir_removal_free(struct weir_removal *removal);
bool weir_removal_takes_decree(const struct weir_decree *decree, void *removal);
bool weir_removal_takes_conviction(struct weir_removal *removal, const struct weir_conviction *conviction);
/* Fails with the first thing asked for that has named no rule. */
int weir_removal_check(const struct weir_removal *removal);

/* The packets that a conviction is about. */
struct weir_selector weir_conviction_selector(const struct weir_conviction *conviction);
