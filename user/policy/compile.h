/* From a rule book to the arrays that the packet path reads. */
#pragma once

#include "policy/book.h"

/* Where the rules that cover an address change. */
struct weir_boundaries {
	WEIR_VECTOR(struct weir_range4) ipv4;
	WEIR_VECTOR(struct weir_range6) ipv6;
};

struct weir_links {
	struct weir_link *items;
	size_t count, capacity;
};

struct weir_link weir_link_of(const struct weir_book *book, uint32_t index, uint32_t next);

/* Cuts the address space into ranges, and appends the chain of each to `links`. */
void weir_flatten(const struct weir_book *book, struct weir_links *links, struct weir_boundaries *boundaries);
/* Gives the plane those ranges, with their covers and their filter. */
int weir_index_ranges(struct weir_plane *plane, const struct weir_boundaries *boundaries);
/* Replaces all of the plane's rule arrays with those of a settled book. */
int weir_compile(struct weir_plane *plane, const struct weir_book *book);
