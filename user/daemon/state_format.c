#include "daemon/state_format.h"

#include "base/error.h"

/* The most entries, all of IPv6, and the most rules, each with the longest comment. */
const struct weir_format weir_state_format = {"WEIRRULE", "rule file", 1, 400000000};

bool weir_decree_is_saved(const struct weir_decree *decree)
{
	return decree->action != WEIR_ACTION_GUARD && !decree->configured &&
	       (decree->origin == WEIR_ORIGIN_MANUAL || decree->origin == WEIR_ORIGIN_FILE);
}

void weir_saved_encode(const struct weir_saved *saved, uint64_t now, uint64_t wall_time,
		       struct weir_writer *body)
{
	weir_put_u64(body, saved->lineage);
	weir_book_encode(&saved->book, wall_time - now, body);
}

int weir_saved_decode(const struct weir_writer *body, const char *name, uint64_t now, uint64_t wall_time,
		      struct weir_saved *saved)
{
	struct weir_reader reader = {body->bytes, body->size};

	saved->lineage = weir_get_u64(&reader);
	bool sound = weir_book_decode(&saved->book, now - wall_time, &reader) == 0 && !reader.left &&
		     saved->lineage;

	WEIR_EACH(decree, &saved->book)
		sound &= weir_decree_is_saved(decree);
	if (!sound || weir_book_settle(&saved->book, now))
		return weir_sealed_damaged(&weir_state_format, name, "its rules do not decode");
	return 0;
}

void weir_saved_free(struct weir_saved *saved)
{
	weir_book_free(&saved->book);
	saved->lineage = 0;
}
