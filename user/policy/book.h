/* The rule book: rules as they were given. It is stored beside what is compiled from it. */
#pragma once

#include "base/codec.h"
#include "engine/plane.h"
#include "policy/ranges.h"
#include "policy/selector.h"

#define WEIR_MOST_RULES 250000
/* The host gains guards by itself, so a full book has as much room again for those. */
#define WEIR_MOST_DECREES ((size_t)2 * WEIR_MOST_RULES)
#define WEIR_MOST_MATCH_RULES 1024
#define WEIR_MOST_LISTS 256
#define WEIR_MOST_LIST_ENTRIES 2000000
/* Of all lists together. weir_search_ranges() must be able to halve twice this many ranges down to one. */
#define WEIR_MOST_ENTRIES 8000000
#define WEIR_LONGEST_COMMENT 255 /* A list's name too. */

struct weir_decree {
	enum weir_action action;
	enum weir_origin origin;
	bool forced;	 /* It applies to guarded addresses too. */
	bool configured; /* It belongs to the configuration file, which replaces it on each reload. */
	struct weir_selector selector;
	struct weir_rate rate;
	uint64_t expires; /* On the plane's clock, or WEIR_NEVER. */
	char *comment;

	/* A list has these in place of a selector. */
	char *name;
	uint64_t entries;
	struct weir_ranges ranges;

	/* Of a decree that was loaded from a plane. */
	uint64_t dropped;
	uint32_t slot; /* One more than its index in the plane's arrays. */
};

struct weir_book {
	struct weir_decree *items;
	size_t count, capacity;
	bool outline; /* Set this to load the lists without their ranges. */
};

const char *weir_action_name(enum weir_action action);
const char *weir_origin_name(enum weir_origin origin);
int weir_parse_origin(const char *text, enum weir_origin *origin);

void weir_decree_free(struct weir_decree *decree);
/* Zero if one would replace the other. */
int weir_decree_compare(const struct weir_decree *a, const struct weir_decree *b);
/* Whether its source, or its list, holds the address. One without a source holds every address. */
bool weir_decree_covers(const struct weir_decree *decree, const struct weir_key *address);

/*
 * Adds a copy. weir_book_settle() then lets it replace a list of the same name, or a rule of the same
 * origin and selector; but an allow and a block never replace each other. A command's, the configuration's
 * and a fleet's decrees stand side by side.
 */
void weir_book_add(struct weir_book *book, const struct weir_decree *decree);
/* Returns how many decrees went. */
size_t weir_book_remove(struct weir_book *book, bool (*goes)(const struct weir_decree *decree, void *state),
			void *state);
void weir_book_expire(struct weir_book *book, uint64_t now);
/* Drops what has expired or is replaced, sorts the rest by precedence, and checks the limits above. */
int weir_book_settle(struct weir_book *book, uint64_t now);
/* Settling does this too. */
int weir_book_check_limits(const struct weir_book *book);
void weir_book_free(struct weir_book *book);

/* `shift` is added to each expiry on the way, modulo 2^64, to move it to or from another clock. */
void weir_book_encode(const struct weir_book *book, uint64_t shift, struct weir_writer *writer);
/* Appends to the book. The input need not be trusted. */
int weir_book_decode(struct weir_book *book, uint64_t shift, struct weir_reader *reader);

/* The plane's rules, guards and expired ones included, with their drops. */
int weir_book_load(struct weir_book *book, struct weir_plane *plane);
uint64_t weir_plane_rule_drops(struct weir_plane *plane, uint32_t index);
