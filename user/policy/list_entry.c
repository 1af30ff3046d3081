#include "policy/list_entry.h"

#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "policy/guards.h"

/* Two addresses span a smaller prefix by chance. */
#define LEAST_TELLING_BITS 3
#define REGISTRY_COLUMN 3

static int add_range(struct weir_list_reader *reader, enum weir_family family, struct weir_range range)
{
	if (++reader->entries > WEIR_MOST_LIST_ENTRIES)
		return weir_bad_input("a list may have %d entries; split it", WEIR_MOST_LIST_ENTRIES);
	if (!reader->forced && range.first == 0 && range.last == WEIR_U128_MAX)
		return weir_bad_input("this entry covers every address; take it out, or add --force");
	weir_ranges_add(reader->ranges, family, range);
	return 0;
}

static int parse_range(const char *first_text, const char *last_text, struct weir_key *first,
		       struct weir_range *range)
{
	struct weir_key last;

	WEIR_TRY(weir_parse_address(first_text, first));
	WEIR_TRY(weir_parse_address(last_text, &last));
	if (first->family != last.family || weir_key_compare(first, &last) > 0)
		return weir_bad_input(
			"%s-%s is not a range; give the lower address first, and both of one family",
			first_text, last_text);
	*range = (struct weir_range){weir_key_number(first),
				     weir_key_number(&last) | weir_host_mask(weir_family_bits(last.family))};
	return 0;
}

/* A length that lost a digit is very wide, and leaves host bits set. Bogons have none. */
static int check_uncut(const char *text, const struct weir_prefix *prefix)
{
	static const struct weir_book no_guards;
	struct weir_decree block = {WEIR_ACTION_BLOCK, .selector = {1U << WEIR_FIELD_SOURCE, *prefix}};
	struct weir_label written;
	struct weir_key address;

	if (weir_guards_check(&no_guards, &block) == 0)
		return 0;
	snprintf(written.text, sizeof(written.text), "%.*s", (int)strcspn(text, "/"), text);
	if (!weir_scan_address(written.text, &address) || weir_key_compare(&address, &prefix->address) == 0)
		return 0;
	return weir_bad_input("%.60s is very wide and has host bits set, as if the list were cut off; fetch "
			      "it again, or write %s",
			      text, weir_format_prefix(prefix).text);
}

int weir_list_add(struct weir_list_reader *reader, char *text, const char *last)
{
	char *dash = last || !weir_row_has_address(text) ? NULL : strchr(text, '-');
	struct weir_prefix prefix;
	struct weir_range range;

	if (dash) {
		*dash = '\0';
		last = weir_trim(dash + 1);
	}
	if (last) {
		WEIR_TRY(parse_range(weir_trim(text), last, &prefix.address, &range));
	} else {
		WEIR_TRY(weir_parse_rule_prefix(text, &prefix));
		if (!reader->forced && prefix.length < weir_family_bits(prefix.address.family))
			WEIR_TRY(check_uncut(text, &prefix));
		range = weir_range_of(&prefix);
	}
	return add_range(reader, prefix.address.family, range);
}

static bool is_whole_prefix(struct weir_range range)
{
	weir_u128 hosts = range.last - range.first;

	return (hosts & (hosts + 1)) == 0 && (range.first & hosts) == 0;
}

/* `length` is a number of bits, or a netmask. */
static int add_with_length(struct weir_list_reader *reader, const char *address, const char *length)
{
	char text[2 * sizeof(struct weir_label)];
	struct weir_key mask;

	if (!weir_scan_address(length, &mask))
		snprintf(text, sizeof(text), "%.60s/%.60s", address, length + (*length == '/'));
	else if (is_whole_prefix((struct weir_range){weir_key_number(&mask), WEIR_U128_MAX}))
		snprintf(text, sizeof(text), "%.60s/%d", address,
			 __builtin_popcountll(mask.high) + __builtin_popcountll(mask.low));
	else
		return weir_bad_input("%s is not a netmask; write one like 255.255.255.0", length);
	return weir_list_add(reader, text, NULL);
}

/* Whether the addresses are the first and the last of a prefix with at least so many host bits. */
static bool span_a_prefix(const char *first, const char *last, uint32_t host_bits)
{
	struct weir_key address;
	struct weir_range range;

	return parse_range(first, last, &address, &range) == 0 && is_whole_prefix(range) &&
	       range.last - range.first >= weir_host_mask(weir_family_bits(address.family) - host_bits);
}

/* 255.255.255.255 is an address too, and as a mask changes nothing. */
static bool is_netmask(const char *text)
{
	struct weir_key mask;

	return strncmp(text, "255.", 4) == 0 && strcmp(text, "255.255.255.255") != 0 &&
	       weir_scan_address(text, &mask) &&
	       is_whole_prefix((struct weir_range){weir_key_number(&mask), WEIR_U128_MAX});
}

static int refuse_pair(const char *text, const char *other)
{
	return weir_bad_input("\"%.50s\" and \"%.50s\" may be a range, a mask or two entries; write "
			      "first-last or a prefix, "
			      "one a line, or name the columns start and end, or netmask",
			      text, other);
}

static int refuse_size(size_t column)
{
	return weir_bad_input("column %zu may give the size of a network; name it prefix in a header if it "
			      "holds a prefix length, or else note",
			      column + 1);
}

/* Passes over what people put between two addresses: dashes, dots and arrows. */
static const char *past_joint(const char *text)
{
	while (*text && (!isascii(*text) || strchr("-.<>=~ ", *text)))
		text++;
	return text;
}

/* Returns 1 if it added an entry that the next fields complete. The columns below `named` have headings. */
static int add_with_neighbour(struct weir_list_reader *reader, const struct weir_row *row, size_t column,
			      size_t named)
{
	static const char *const to[] = {"to", "through"}, *const mask[] = {"netmask", "mask"};
	char *text = row->fields[column];
	size_t at = column + 1;

	while (at < row->count && !*past_joint(row->fields[at]))
		at++;
	const char *next = past_joint(weir_row_field(row, at)), *after = weir_row_field(row, at + 1);
	bool joined = weir_row_has_address(after);

	if (*next == '/' && weir_is_number(next[1] || at < named ? next + 1 : after) && !strchr(text, '/'))
		return weir_bad_input("\"%.50s\" stands apart from \"%.50s\", and may be its length; join "
				      "them, or name the column prefix",
				      next, text);
	if (joined && weir_find_name(to, WEIR_LENGTH(to), next) >= 0)
		WEIR_TRY(weir_list_add(reader, text, after));
	else if (joined && weir_find_name(mask, WEIR_LENGTH(mask), next) >= 0)
		WEIR_TRY(add_with_length(reader, text, after));
	else if (at < named || !weir_row_has_address(next))
		return 0;
	else /* An arrow may show a flow, and a dash an empty column. */
		WEIR_TRY(span_a_prefix(text, next, 0) ? weir_list_add(reader, text, next)
						      : refuse_pair(text, next));
	return 1;
}

/* The registries write `apnic|JP|ipv4|1.0.16.0|4096`: a count of addresses, but for IPv6 a length. */
static int add_with_count(struct weir_list_reader *reader, const char *text, const char *count_text)
{
	struct weir_key first;
	uint64_t count;

	WEIR_TRY(weir_parse_address(text, &first));
	if (first.family == WEIR_IPV6)
		return add_with_length(reader, text, count_text);
	WEIR_TRY(weir_parse_integer(count_text, "the count of addresses", 1,
				    (1ULL << 32) - (first.high >> 32), &count));
	return add_range(reader, WEIR_IPV4,
			 (struct weir_range){weir_key_number(&first),
					     weir_key_number(&first) + ((weir_u128)count << 96) - 1});
}

/* Refuses a further column that looks like the rest of a network. */
static int check_further(const char *text, const struct weir_row *row)
{
	for (size_t i = 0; i < row->count; i++) {
		const char *other = past_joint(row->fields[i]);

		if (other != text && weir_row_has_address(other) && !strpbrk(text, "/-") &&
		    (is_netmask(other) || is_netmask(text) || span_a_prefix(text, other, LEAST_TELLING_BITS)))
			return refuse_pair(text, other);
	}
	return 0;
}

static int check_rivals(const struct weir_layout *layout, const struct weir_row *row)
{
	const char *text = row->fields[layout->column];

	for (size_t i = 0; i < row->count; i++) {
		const char *rival = row->fields[i];

		if (layout->rivals >> i & 1 && weir_row_has_address(rival) &&
		    (strcspn(rival, " ") != strlen(text) || strncmp(rival, text, strlen(text)) != 0))
			return weir_bad_input("columns %zu and %zu both hold addresses; name the one to use "
					      "src_ip, and not the other",
					      layout->column + 1, i + 1);
	}
	return 0;
}

/* Without a comment that may follow it. */
static const char *companion_of(const struct weir_row *row, const struct weir_companion *companion)
{
	char *text = companion->exists ? weir_row_field(row, companion->column) : "";

	if (!*text)
		return text;
	text[1 + strcspn(text + 1, "#;")] = '\0';
	return weir_trim(text);
}

int weir_list_add_row(struct weir_list_reader *reader, struct weir_row *row)
{
	static const char *const families[] = {"ipv4", "ipv6"};
	static const char *const registries[] = {"afrinic", "apnic", "arin", "iana", "lacnic", "ripencc"};
	const struct weir_layout *layout = &reader->layout;
	size_t column = layout->column;
	struct weir_row words;

	if (!*weir_row_field(row, column))
		return weir_bad_input("column %zu, which holds the addresses, is %s", column + 1,
				      column < row->count ? "empty" : "missing");
	if (row->count == 1 && !*layout->delimiters && !layout->pairs)
		return weir_list_add(reader, row->fields[0], NULL);
	/* A column may hold several words, as a line does. */
	words.count = 0;
	if (*layout->delimiters && !(row->quoted >> column & 1) &&
	    strpbrk(row->fields[column], WEIR_DELIMITERS " #") && weir_row_has_address(row->fields[column])) {
		/* Its comment runs to the end of the line. */
		row->count = strpbrk(row->fields[column], "#;") ? column + 1 : row->count;
		weir_row_split(row->fields[column], "", &words);
		/* A row with another delimiter than the header's. */
		*row = row->count == 1 ? words : *row;
	}
	char *text = row->fields[column];

	WEIR_TRY(check_rivals(layout, row));
	const char *end = companion_of(row, &layout->end), *length = companion_of(row, &layout->length);
	int added = words.count > 1 ? add_with_neighbour(reader, &words, 0, 0) : 0;

	if (added)
		return added < 0 ? added : 0;
	if (layout->pairs || (*end && layout->end.sure))
		return weir_list_add(reader, text, end);
	if (weir_row_has_address(end))
		return span_a_prefix(text, end, 0) ? weir_list_add(reader, text, end)
						   : refuse_pair(text, end);
	/* A prefix in that column is the network that the address is in. */
	if (*length && !strpbrk(text, "/-") && !(weir_row_has_address(length) && strchr(length, '/'))) {
		if (layout->length.sure || *length == '/' || weir_row_has_address(length))
			return add_with_length(reader, text, length);
		if (isdigit((unsigned char)*length))
			return refuse_size(layout->length.column);
	}
	if (column && !layout->headings &&
	    weir_find_name(families, WEIR_LENGTH(families), row->fields[column - 1]) >= 0) {
		if (column == REGISTRY_COLUMN &&
		    weir_find_name(registries, WEIR_LENGTH(registries), row->fields[0]) >= 0)
			return add_with_count(reader, text, weir_row_field(row, column + 1));
		/* Such rows with their start cut away. */
		if (strchr(row->delimiters, '|') && isdigit((unsigned char)*weir_row_field(row, column + 1)))
			return refuse_size(column + 1);
	}
	added = add_with_neighbour(reader, row, column, layout->headings);
	if (added)
		return added < 0 ? added : 0;
	WEIR_TRY(check_further(text, &words));
	WEIR_TRY(check_further(text, row));
	return weir_list_add(reader, text, NULL);
}
