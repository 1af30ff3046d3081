/* Changes the rules of planes: all of them at once, with no moment unprotected. */
#pragma once

#include "policy/book.h"

struct weir_amendment {
	/* Changes one plane's book. NULL changes only the guards. */
	int (*edit)(struct weir_book *book, struct weir_plane *plane, void *state);
	void *state;
	const struct weir_book
		*guards; /* From weir_guards_find(). NULL for a plane that is not this host's. */
	bool dry_run;	 /* Edits and checks the books, and stops there. */
};

/* Commits the planes, and with them whatever else the caller has changed in them. */
int weir_amend(struct weir_planes *planes, const struct weir_amendment *amendment);

/* An edit that adds a copy of each decree of `additions`, a struct weir_book. */
int weir_edit_add(struct weir_book *book, struct weir_plane *plane, void *additions);
