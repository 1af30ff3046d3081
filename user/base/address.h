/* Addresses and prefixes of both families. */
#pragma once

#include <sys/socket.h>

#include "base/text.h"
#include "weir/key.h"

typedef unsigned __int128 weir_u128;

#define WEIR_U128_MAX (~(weir_u128)0)

struct weir_prefix {
	struct weir_key address; /* Its host bits are zero. */
	uint32_t length;
};

static inline uint32_t weir_family_bits(uint64_t family)
{
	return family == WEIR_IPV4 ? 32 : 128;
}

static inline weir_u128 weir_key_number(const struct weir_key *key)
{
	return (weir_u128)key->high << 64 | key->low;
}

static inline struct weir_key weir_key_of_number(weir_u128 number, uint64_t family)
{
	return (struct weir_key){(uint64_t)(number >> 64), (uint64_t)number, family};
}

/* The bits after a prefix of this length. */
static inline weir_u128 weir_host_mask(uint32_t length)
{
	return length >= 128 ? 0 : WEIR_U128_MAX >> length;
}

static inline struct weir_prefix weir_prefix_of(const struct weir_key *address, uint32_t length)
{
	return (struct weir_prefix){
		weir_key_of_number(weir_key_number(address) & ~weir_host_mask(length), address->family),
		length};
}

static inline struct weir_prefix weir_host_prefix(const struct weir_key *address)
{
	return (struct weir_prefix){*address, weir_family_bits(address->family)};
}

static inline bool weir_prefix_contains(const struct weir_prefix *prefix, const struct weir_key *address)
{
	struct weir_prefix around = weir_prefix_of(address, prefix->length);

	return weir_key_equal(&around.address, &prefix->address);
}

int weir_key_compare(const struct weir_key *a, const struct weir_key *b);
int weir_prefix_compare(const struct weir_prefix *a, const struct weir_prefix *b);

/* From 4 bytes for AF_INET, or 16 for AF_INET6, in network order. */
struct weir_key weir_address_of_bytes(int address_family, const void *bytes);
/* Sets no error, for callers that try one form after another. */
bool weir_scan_address(const char *text, struct weir_key *address);
int weir_parse_address(const char *text, struct weir_key *address);
/* An address is the prefix of full length. Host bits are cleared. */
int weir_parse_prefix(const char *text, struct weir_prefix *prefix);

/* The same for a rule, where ::ffff:192.0.2.7, as a server for both families logs it, means 192.0.2.7. */
int weir_parse_rule_prefix(const char *text, struct weir_prefix *prefix);
struct weir_prefix weir_prefix_unmapped(const struct weir_prefix *prefix);

/* For a word that follows an address: refuses 255.255.255.0, and a router's 0.0.0.255. */
int weir_check_not_mask(const char *text);

struct weir_label weir_format_address(const struct weir_key *address);
struct weir_label weir_format_prefix(const struct weir_prefix *prefix);
