/* One interface's saved rules, as bytes. docs/service.md gives the format. */
#pragma once

#include "base/sealed.h"
#include "policy/book.h"

extern const struct weir_format weir_state_format;

struct weir_saved {
	uint64_t lineage; /* Of the program that they were taken from. */
	struct weir_book book;
};

/* Whether an operator's command made it, so that nothing else would bring it back. */
bool weir_decree_is_saved(const struct weir_decree *decree);

/* `now` on the clock of the expiries and `wall_time` are the same moment. */
void weir_saved_encode(const struct weir_saved *saved, uint64_t now, uint64_t wall_time,
		       struct weir_writer *body);
/* Takes any bytes, and leaves out what has expired. `name` says in a message where they are from. */
int weir_saved_decode(const struct weir_writer *body, const char *name, uint64_t now, uint64_t wall_time,
		      struct weir_saved *saved);
void weir_saved_free(struct weir_saved *saved);
