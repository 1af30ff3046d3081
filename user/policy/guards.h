/* The addresses that this host cannot do without. */
#pragma once

#include "policy/book.h"

/*
 * Appends a guard for each of the host's own addresses, its gateways, its resolvers, and each
 * address that a user is logged in from. A guard's comment says which it is.
 */
int weir_guards_find(struct weir_book *guards, uint64_t now);

/* Refuses an unforced block or limit that covers a guard, or much of the address space. */
int weir_guards_check(const struct weir_book *guards, const struct weir_decree *decree);
