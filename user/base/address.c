#include "base/address.h"

#include <arpa/inet.h>
#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

int weir_key_compare(const struct weir_key *a, const struct weir_key *b)
{
	weir_u128 first = weir_key_number(a), second = weir_key_number(b);

	if (a->family != b->family)
		return a->family < b->family ? -1 : 1;
	return (first > second) - (first < second);
}

int weir_prefix_compare(const struct weir_prefix *a, const struct weir_prefix *b)
{
	int order = weir_key_compare(&a->address, &b->address);

	return order ? order : (int)a->length - (int)b->length;
}

struct weir_key weir_address_of_bytes(int address_family, const void *bytes)
{
	uint64_t halves[2] = {0};

	memcpy(halves, bytes, address_family == AF_INET ? 4 : 16);
	return (struct weir_key){be64toh(halves[0]), be64toh(halves[1]),
				 address_family == AF_INET ? WEIR_IPV4 : WEIR_IPV6};
}

bool weir_scan_address(const char *text, struct weir_key *address)
{
	int family = strchr(text, ':') ? AF_INET6 : AF_INET;
	struct in6_addr bytes;

	if (inet_pton(family, text, &bytes) != 1)
		return false;
	*address = weir_address_of_bytes(family, &bytes);
	return true;
}

static int refuse(const char *text, const char *kind, const char *examples)
{
	for (const char *octet = text; !strchr(text, ':') && octet; octet = strchr(octet, '.')) {
		octet += *octet == '.';
		if (octet[0] == '0' && octet[1] >= '0' && octet[1] <= '9')
			return weir_bad_input(
				"\"%.80s\" has a leading zero, which may mean octal; leave it out", text);
	}
	return weir_bad_input("\"%.80s\" is not %s; write one like %s", text, kind, examples);
}

int weir_parse_address(const char *text, struct weir_key *address)
{
	return weir_scan_address(text, address) ? 0
						: refuse(text, "an IP address", "192.0.2.7 or 2001:db8::1");
}

int weir_parse_prefix(const char *text, struct weir_prefix *prefix)
{
	char address_text[INET6_ADDRSTRLEN] = "";
	size_t length = strcspn(text, "/");
	struct weir_key address;

	if (length < sizeof(address_text))
		memcpy(address_text, text, length);
	if (!weir_scan_address(address_text, &address))
		return refuse(text, "an address or a prefix", "192.0.2.7, 192.0.2.0/24 or 2001:db8::/32");

	unsigned long most = weir_family_bits(address.family), bits = most;

	if (text[length]) {
		const char *digits = text + length + 1;

		bits = strtoul(digits, NULL, 10);
		if (!weir_is_number(digits) || bits > most)
			return weir_bad_input("\"%.80s\" needs a prefix length from 0 to %lu after the slash",
					      text, most);
	}
	*prefix = weir_prefix_of(&address, bits);
	return 0;
}

/* The whole /96 stays as it is: lists of bogons have it, and do not mean all of IPv4. */
struct weir_prefix weir_prefix_unmapped(const struct weir_prefix *prefix)
{
	if (prefix->length <= 96 || prefix->address.high || prefix->address.low >> 32 != 0xffff)
		return *prefix;
	return (struct weir_prefix){weir_key_of_word((uint32_t)prefix->address.low), prefix->length - 96};
}

int weir_parse_rule_prefix(const char *text, struct weir_prefix *prefix)
{
	WEIR_TRY(weir_parse_prefix(text, prefix));
	*prefix = weir_prefix_unmapped(prefix);
	return 0;
}

int weir_check_not_mask(const char *text)
{
	struct weir_key address;

	if (!weir_scan_address(text, &address))
		return 0;
	uint64_t lead = address.high >> 56;
	/* IPv6 has no wildcard masks, and ::1 is an address. */
	weir_u128 hosts = lead == UINT8_MAX			 ? ~weir_key_number(&address)
			  : !lead && address.family == WEIR_IPV4 ? address.high >> 32
								 : 0;

	if (!hosts || hosts & (hosts + 1) || (address.family == WEIR_IPV4 && hosts == weir_host_mask(32)))
		return 0;
	return weir_bad_input(
		"%s looks like a mask; write a prefix like 192.0.2.0/24, or %s/%u if it is an address", text,
		text, weir_family_bits(address.family));
}

struct weir_label weir_format_address(const struct weir_key *address)
{
	uint64_t halves[2] = {htobe64(address->high), htobe64(address->low)};
	struct weir_label label;
	char *out = label.text;

	if (address->family == WEIR_IPV6) {
		inet_ntop(AF_INET6, halves, label.text, sizeof(label.text));
		return label;
	}
	for (int shift = 56; shift >= 32; shift -= 8) {
		out = weir_write_decimal(out, (uint8_t)(address->high >> shift));
		*out++ = shift > 32 ? '.' : '\0';
	}
	return label;
}

struct weir_label weir_format_prefix(const struct weir_prefix *prefix)
{
	struct weir_label label = weir_format_address(&prefix->address);

	weir_write_decimal(stpcpy(strchr(label.text, '\0'), "/"), prefix->length);
	return label;
}
