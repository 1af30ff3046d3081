/* The live rules of some planes, given and automatic alike, as rows to show. */
#pragma once

#include "base/json.h"
#include "policy/book.h"

struct weir_listed {
	struct weir_decree decree;	   /* Without its ranges. */
	struct weir_conviction conviction; /* Of an automatic rule. Otherwise its `expires` is zero. */
	uint64_t expires_in;
	json_t *only_on; /* The names of the interfaces that have it, unless all do. */
};

/* A rule that several planes have is one row, with the sum of their drops. */
struct weir_listing {
	struct weir_listed *items;
	size_t count, capacity;
};

void weir_listing_add_decree(struct weir_listing *listing, const struct weir_decree *decree, uint64_t now);
void weir_listing_add_conviction(struct weir_listing *listing, struct weir_plane *plane,
				 const struct weir_conviction *conviction);
void weir_listing_keep(struct weir_listing *listing,
		       bool (*stays)(const struct weir_listed *row, void *state), void *state);
void weir_listing_join(struct weir_listing *listing);
/* Frees an array that names every plane, and then returns NULL. */
json_t *weir_unless_everywhere(json_t *names, const struct weir_planes *planes);
/* All that the planes enforce, joined. Guards are no rules. */
int weir_listing_read(struct weir_listing *listing, struct weir_planes *planes);
void weir_listing_free(struct weir_listing *listing);

/* What block or allow does. */
struct weir_addition {
	struct weir_listing added, replaced;
};

/* Notes the additions, which it sorts, and the rules that they would replace in one book. */
void weir_addition_note(struct weir_addition *addition, const struct weir_book *book,
			struct weir_book *additions, uint64_t now);
void weir_addition_free(struct weir_addition *addition);

/* A list's name, or the selector. */
struct weir_decree_key {
	char text[WEIR_LONGEST_COMMENT + 1];
};

struct weir_decree_key weir_decree_key(const struct weir_decree *decree);
json_t *weir_rule_json(const struct weir_listed *row);
