/* The rule book as bytes. Saved rules use this too, so a change here needs a new version there. */
#include "base/error.h"
#include "policy/book.h"

static void put_prefix(struct weir_writer *writer, const struct weir_prefix *prefix)
{
	weir_put_key(writer, &prefix->address);
	weir_put_number(writer, prefix->length);
}

static struct weir_prefix get_prefix(struct weir_reader *reader)
{
	struct weir_key address = weir_get_key(reader);

	return weir_prefix_of(&address, weir_get_number(reader, weir_family_bits(address.family)));
}

static void put_ranges(struct weir_writer *writer, const struct weir_ranges *ranges)
{
	weir_put_number(writer, ranges->ipv4.count);
	weir_put_u64s(writer, ranges->ipv4.items, ranges->ipv4.count);
	weir_put_number(writer, ranges->ipv6.count);
	WEIR_EACH(range, &ranges->ipv6) {
		const weir_u128 ends[] = {range->first, range->last};

		for (int end = 0; end < 2; end++) {
			weir_put_u64(writer, (uint64_t)(ends[end] >> 64));
			weir_put_u64(writer, (uint64_t)ends[end]);
		}
	}
}

static weir_u128 get_u128(struct weir_reader *reader)
{
	weir_u128 high = weir_get_u64(reader);

	return high << 64 | weir_get_u64(reader);
}

static bool is_normalised(const struct weir_ranges *ranges, enum weir_family family)
{
	for (size_t i = 0; i < weir_ranges_count(ranges, family); i++) {
		struct weir_range range = weir_ranges_at(ranges, family, i);

		if (range.first > range.last ||
		    (i && weir_ranges_at(ranges, family, i - 1).last >= range.first))
			return false;
	}
	return true;
}

static void get_ranges(struct weir_reader *reader, struct weir_ranges *ranges)
{
	size_t count =
		weir_get_number(reader, weir_min(WEIR_MOST_LIST_ENTRIES, reader->left / sizeof(uint64_t)));

	ranges->ipv4.items = weir_calloc(count, sizeof(uint64_t));
	ranges->ipv4.count = ranges->ipv4.capacity = count;
	weir_get_u64s(reader, ranges->ipv4.items, count);
	for (size_t left = weir_get_number(reader, WEIR_MOST_LIST_ENTRIES); left && !reader->failed; left--) {
		weir_u128 first = get_u128(reader);

		*WEIR_PUSH(&ranges->ipv6) = (struct weir_range){first, get_u128(reader)};
	}
	reader->failed |= !is_normalised(ranges, WEIR_IPV4) || !is_normalised(ranges, WEIR_IPV6);
}

static void skip_ranges(struct weir_reader *reader)
{
	weir_get_bytes(reader, weir_get_number(reader, WEIR_MOST_LIST_ENTRIES) * sizeof(uint64_t));
	weir_get_bytes(reader, weir_get_number(reader, WEIR_MOST_LIST_ENTRIES) * 2 * sizeof(weir_u128));
}

static void put_selector(struct weir_writer *writer, const struct weir_selector *selector)
{
	weir_put_number(writer, selector->given);
	put_prefix(writer, &selector->source);
	put_prefix(writer, &selector->destination);
	weir_put_number(writer, selector->sport);
	weir_put_number(writer, selector->dport);
	weir_put_number(writer, selector->tcp_flags);
}

static void get_selector(struct weir_reader *reader, struct weir_selector *selector)
{
	selector->given = weir_get_number(reader, (1U << WEIR_FIELDS) - 1);
	selector->source = get_prefix(reader);
	selector->destination = get_prefix(reader);
	selector->sport = weir_get_number(reader, UINT32_MAX);
	selector->dport = weir_get_number(reader, UINT32_MAX);
	selector->tcp_flags = weir_get_number(reader, WEIR_TCP_PRESENT | WEIR_TCP_FLAGS);
	reader->failed |= !selector->given;
}

void weir_book_encode(const struct weir_book *book, uint64_t shift, struct weir_writer *writer)
{
	weir_put_number(writer, book->count);
	WEIR_EACH(decree, book) {
		weir_put_number(writer, decree->action);
		weir_put_number(writer, decree->origin);
		weir_put_number(writer, decree->forced);
		weir_put_number(writer, decree->configured);
		weir_put_number(writer, decree->rate.packets);
		weir_put_number(writer, decree->rate.bits);
		weir_put_u64(writer, decree->expires == WEIR_NEVER ? WEIR_NEVER : decree->expires + shift);
		weir_put_string(writer, decree->comment);
		weir_put_string(writer, decree->name);
		if (decree->name) {
			weir_put_number(writer, decree->entries);
			put_ranges(writer, &decree->ranges);
		} else {
			put_selector(writer, &decree->selector);
		}
	}
}

static void get_decree(struct weir_reader *reader, uint64_t shift, bool outline, struct weir_decree *decree)
{
	*decree = (struct weir_decree){.action = weir_get_number(reader, WEIR_ACTION_ALLOW)};
	decree->origin = weir_get_number(reader, WEIR_ORIGINS - 1);
	decree->forced = weir_get_number(reader, 1);
	decree->configured = weir_get_number(reader, 1);
	decree->rate.packets = weir_get_number(reader, WEIR_MOST_PPS);
	decree->rate.bits = weir_get_number(reader, WEIR_MOST_BPS);
	decree->expires = weir_get_u64(reader);
	/* What expired before the other clock began stays expired. */
	if (decree->expires != WEIR_NEVER)
		decree->expires = (int64_t)(decree->expires + shift) < 0 ? 0 : decree->expires + shift;
	decree->comment = weir_get_string(reader, WEIR_LONGEST_COMMENT);
	decree->name = weir_get_string(reader, WEIR_LONGEST_COMMENT);
	if (decree->name) {
		decree->entries = weir_get_number(reader, WEIR_MOST_LIST_ENTRIES);
		if (outline)
			skip_ranges(reader);
		else
			get_ranges(reader, &decree->ranges);
	} else {
		get_selector(reader, &decree->selector);
	}
	reader->failed |=
		decree->action == WEIR_ACTION_NONE ||
		(decree->action == WEIR_ACTION_LIMIT) != (decree->rate.packets || decree->rate.bits);
}

int weir_book_decode(struct weir_book *book, uint64_t shift, struct weir_reader *reader)
{
	for (size_t left = weir_get_number(reader, WEIR_MOST_DECREES); left && !reader->failed; left--)
		get_decree(reader, shift, book->outline, WEIR_PUSH(book));
	return reader->failed ? weir_fail(EBADMSG, "the stored rules are damaged") : 0;
}
