/* The compiled rules against a plain reading of the rule book. */
#include <stdio.h>

#include "policy/guards.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/heap.h"
#include "support/random.h"

#define SEEDS 24
#define PROBES 3000

/* Few places, so that prefixes nest and touch. Both ends of each family are among them. */
static struct weir_key random_place(uint64_t *random)
{
	static const char *const places[] = {
		"0.0.0.0/22",	    "10.1.0.0/15",    "10.1.2.0/26",
		"255.255.252.0/22", "::/118",	      "2001:db8::/30",
		"2001:db8::/60",    "2001:db8::/120", "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ff00/120"};
	struct weir_prefix place = prefix_named(places[random_below(random, WEIR_LENGTH(places))]);

	return random_address(random, &place);
}

static struct weir_prefix random_prefix(uint64_t *random)
{
	struct weir_key address = random_place(random);
	uint32_t bits = weir_family_bits(address.family);

	return weir_prefix_of(&address, bits - random_below(random, random_below(random, 8) ? 8 : bits + 1));
}

static uint32_t random_port(uint64_t *random)
{
	return (uint32_t)WEIR_IP_TCP << 24 | WEIR_SERVICE_PORT | random_below(random, 6);
}

static struct weir_selector random_selector(uint64_t *random)
{
	struct weir_selector selector = {.given = random_below(random, 6) ? 1U << WEIR_FIELD_SOURCE
									  : 1 + random_below(random, 31)};

	if (weir_selector_has(&selector, WEIR_FIELD_SOURCE))
		selector.source = random_prefix(random);
	if (weir_selector_has(&selector, WEIR_FIELD_DESTINATION))
		selector.destination =
			prefix_named(random_below(random, 2) ? "198.51.100.1" : "2001:db8::/32");
	selector.sport = weir_selector_has(&selector, WEIR_FIELD_SPORT) ? random_port(random) : 0;
	selector.dport = weir_selector_has(&selector, WEIR_FIELD_DPORT) ? random_port(random) : 0;
	selector.tcp_flags =
		weir_selector_has(&selector, WEIR_FIELD_TCP_FLAGS) ? WEIR_TCP_PRESENT | WEIR_TCP_SYN : 0;
	return selector;
}

static void add_random_decree(struct weir_book *book, uint64_t *random)
{
	struct weir_decree decree = {
		.action = random_below(random, 5) ? WEIR_ACTION_BLOCK : WEIR_ACTION_ALLOW,
		.forced = !random_below(random, 4),
		.expires = random_below(random, 3) ? HEAP_START + (1 + random_below(random, 4)) * WEIR_SECOND
						   : WEIR_NEVER,
	};

	if (random_below(random, 10)) {
		decree.selector = random_selector(random);
	} else {
		assert_true(asprintf(&decree.name, "list %zu", book->count) > 0);
		for (int i = 0; i < 40; i++) {
			struct weir_key address = random_place(random);
			struct weir_prefix prefix = weir_prefix_of(
				&address, weir_family_bits(address.family) - random_below(random, 4));

			weir_ranges_add(&decree.ranges, address.family, weir_range_of(&prefix));
		}
		weir_ranges_normalise(&decree.ranges);
	}
	*WEIR_PUSH(book) = decree;
}

static bool plainly_drops(const struct weir_book *book, const struct weir_packet *packet, uint64_t now)
{
	bool seen[WEIR_ACTION_ALLOW + 1] = {0}, forced = false;

	WEIR_EACH(decree, book) {
		struct weir_match match = weir_selector_match(&decree->selector);

		if (decree->expires > now && weir_decree_covers(decree, &packet->source) &&
		    weir_match_holds(&match, packet)) {
			seen[decree->action] = true;
			forced |= decree->action == WEIR_ACTION_BLOCK && decree->forced;
		}
	}
	return !seen[WEIR_ACTION_ALLOW] && (seen[WEIR_ACTION_GUARD] ? forced : seen[WEIR_ACTION_BLOCK]);
}

/* Often an end of some rule, or the address just outside it. */
static struct weir_packet random_packet(const struct weir_book *book, uint64_t *random)
{
	const struct weir_prefix *source = &book->items[random_below(random, book->count)].selector.source;
	struct weir_range range = weir_range_of(source);
	struct weir_key end = weir_key_of_number(random_below(random, 2) ? range.first : range.last,
						 source->address.family);
	struct weir_packet packet = {.sport = random_port(random), .dport = random_port(random)};

	end = weir_prefix_of(&end, weir_family_bits(end.family)).address;
	packet.source =
		random_below(random, 2) ? random_place(random) : address_after(&end, random_below(random, 2));
	packet.destination =
		address_named(packet.source.family == WEIR_IPV4 ? "198.51.100.1" : "2001:db8::1");
	packet.tcp_flags = WEIR_TCP_PRESENT | (random_below(random, 2) ? WEIR_TCP_SYN : WEIR_TCP_ACK);
	return packet;
}

static void verdicts_agree_with_a_plain_reading(void **state)
{
	uint64_t drops = 0;

	for (uint64_t seed = 1; seed <= SEEDS; seed++) {
		WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
		WEIR_CLEANUP(weir_book_free) struct weir_book additions = {0}, guards = {0}, book = {0};
		uint64_t random = seed, dropped = 0, counted = 0;

		heap_open(&planes, 2, &(struct weir_wishes){0});
		for (uint64_t i = 0; i < 4 * seed; i++) {
			struct weir_key address = random_place(&random);
			struct weir_prefix host = weir_host_prefix(&address);

			add_random_decree(&additions, &random);
			if (i % 8 == 0)
				*WEIR_PUSH(&guards) = (struct weir_decree){
					WEIR_ACTION_GUARD, .selector = weir_selector_of_source(&host),
					.expires = WEIR_NEVER};
		}
		heap_add_rules(&planes, &additions, &guards);
		assert_ok(weir_book_load(&book, planes.items));
		for (uint64_t i = 0; i < PROBES; i++) {
			struct weir_packet packet = random_packet(&book, &random);

			planes.items->clock = HEAP_START + i * 5 * WEIR_SECOND / PROBES;
			bool expected = plainly_drops(&book, &packet, planes.items->clock);

			if (heap_drops(&planes, &packet, i % 2) != expected)
				fail_msg("seed %d: %s", (int)seed, weir_format_address(&packet.source).text);
			dropped += expected;
		}
		for (uint32_t i = 0; i < book.count; i++)
			counted += weir_plane_rule_drops(planes.items, i);
		assert_int_equal(counted, dropped);
		drops += dropped;
	}
	assert_in_range(drops, SEEDS * PROBES / 10, SEEDS * PROBES * 9 / 10);
}

static uint64_t passed_of(struct weir_planes *planes, const char *source, uint64_t length)
{
	struct weir_packet packet = {address_named(source), .length = length};
	uint64_t passed = 0;

	for (int i = 0; i < 20000; i++, planes->items->clock += WEIR_SECOND / 10000)
		passed += !heap_drops(planes, &packet, i % 2);
	return passed;
}

static void nested_limits_all_apply(void **state)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book limits = {0};
	const char *const prefixes[] = {"10.0.0.0/8", "10.0.0.1", "10.0.0.2"};
	const struct weir_rate rates[] = {{.packets = 1000}, {.packets = 5000}, {.bits = 800000}};

	heap_open(&planes, 2, &(struct weir_wishes){0});
	for (size_t i = 0; i < WEIR_LENGTH(prefixes); i++) {
		struct weir_prefix prefix = prefix_named(prefixes[i]);

		*WEIR_PUSH(&limits) =
			(struct weir_decree){WEIR_ACTION_LIMIT, .selector = weir_selector_of_source(&prefix),
					     .rate = rates[i], .expires = WEIR_NEVER};
	}
	heap_add_rules(&planes, &limits, NULL);
	assert_in_range(passed_of(&planes, "10.0.0.1", 100), 2095, 2101);
	assert_in_range(passed_of(&planes, "10.0.0.2", 1000), 200, 211);
	assert_int_equal(passed_of(&planes, "11.0.0.1", 100), 20000);
}

static void a_limit_is_not_charged_for_what_another_drops(void **state)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	struct weir_decree limits[] = {{WEIR_ACTION_LIMIT, .rate = {1000}, .expires = WEIR_NEVER},
				       {WEIR_ACTION_LIMIT, .rate = {10}, .expires = WEIR_NEVER}};

	heap_open(&planes, 2, &(struct weir_wishes){0});
	assert_ok(weir_selector_parse(&limits[0].selector, WEIR_FIELD_SOURCE, "10.0.0.0/8"));
	assert_ok(weir_selector_parse(&limits[1].selector, WEIR_FIELD_SPORT, "udp/123"));
	heap_add_rules(&planes, &(struct weir_book){limits, 2}, NULL);
	for (int i = 0; i < 20000; i++, planes.items->clock += WEIR_SECOND / 10000) {
		heap_drops(
			&planes,
			&(struct weir_packet){address_named("10.0.0.1"), .sport = limits[1].selector.sport},
			0);
		if (i % 100 == 0)
			assert_false(
				heap_drops(&planes, &(struct weir_packet){address_named("10.0.0.2")}, 0));
	}
}

static void flags_in_a_later_fragment_dodge_no_block_and_earn_no_allow(void **state)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	struct weir_decree rules[] = {{WEIR_ACTION_BLOCK, .expires = WEIR_NEVER},
				      {WEIR_ACTION_ALLOW, .expires = WEIR_NEVER}};
	uint8_t bytes[LONGEST_FRAME];
	uint32_t length = frame_build(
		&(struct weir_packet){address_named("10.0.0.1"), .tcp_flags = WEIR_TCP_ACK}, bytes);
	const struct weir_frame frame = {bytes, length, length};

	heap_open(&planes, 1, &(struct weir_wishes){0});
	assert_ok(weir_selector_parse(&rules[0].selector, WEIR_FIELD_TCP_FLAGS, "syn"));
	assert_ok(weir_selector_parse(&rules[1].selector, WEIR_FIELD_TCP_FLAGS, "ack"));
	heap_add_rules(&planes, &(struct weir_book){rules, 2}, NULL);
	bytes[20] = 0x20; /* More fragments follow. */
	assert_false(weir_heap_plane_drops(planes.items, &frame));
	bytes[17] = 28; /* The ACK is now in the frame's padding. */
	assert_true(weir_heap_plane_drops(planes.items, &frame));
}

static void a_cut_book_is_refused(void **state)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer writer = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {0};
	uint64_t random = 7;

	for (int i = 0; i < 20; i++)
		add_random_decree(&book, &random);
	weir_book_encode(&book, 0, &writer);
	for (size_t size = 0; size < writer.size; size++) {
		WEIR_CLEANUP(weir_book_free) struct weir_book cut = {0};

		assert_refused(weir_book_decode(&cut, 0, &(struct weir_reader){writer.bytes, size}),
			       "damaged");
	}
}

static void an_outline_has_every_rule_and_no_range(void **state)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer writer = {0};
	WEIR_CLEANUP(weir_book_free) struct weir_book book = {0}, outline = {.outline = true};
	uint64_t random = 8, ranges = 0;

	for (int i = 0; i < 200; i++)
		add_random_decree(&book, &random);
	weir_book_encode(&book, 0, &writer);
	assert_ok(weir_book_decode(&outline, 0, &(struct weir_reader){writer.bytes, writer.size}));
	assert_int_equal(outline.count, book.count);
	for (size_t i = 0; i < book.count; i++) {
		assert_int_equal(weir_decree_compare(&outline.items[i], &book.items[i]), 0);
		assert_int_equal(outline.items[i].ranges.ipv4.count + outline.items[i].ranges.ipv6.count, 0);
		ranges += book.items[i].ranges.ipv4.count && book.items[i].ranges.ipv6.count;
	}
	assert_true(ranges > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(verdicts_agree_with_a_plain_reading),
		cmocka_unit_test(nested_limits_all_apply),
		cmocka_unit_test(a_limit_is_not_charged_for_what_another_drops),
		cmocka_unit_test(flags_in_a_later_fragment_dodge_no_block_and_earn_no_allow),
		cmocka_unit_test(an_outline_has_every_rule_and_no_range),
		cmocka_unit_test(a_cut_book_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
