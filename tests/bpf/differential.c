/* The kernel and the host build of the packet path agree on generated and damaged frames. */
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <sched.h>
#include <string.h>

#include "engine/reading.h"
#include "policy/docket.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"
#include "support/specimens.h"

#define FRAMES 10000

struct variant {
	struct weir_wishes wishes;
	size_t rules; /* The first so many. */
	bool convicts, raw, nearly_full;
};

#define SOURCE_RULES 6
static const char *const rules[][1 + WEIR_FIELDS] = {
	{"block", "192.0.2.0/25"},
	{"allow", "192.0.2.16/28"},
	{"block", "192.2.0.0/15"},
	{"block", "2001:db8:1:2::/121"},
	{"allow", "2001:db8:1:2::10/124"},
	{"block", "2001:db8:100::/40"},
	{"allow", NULL, NULL, NULL, "tcp/443", "ack"},
	{"block", NULL, NULL, "udp/fragment"},
	{"block", NULL, NULL, NULL, NULL, "syn"},
	{"block", "192.0.0.0/16", SPECIMEN_DESTINATION4, "udp/161"},
	{"allow", NULL, NULL, "icmp"},
};

static void convict(struct weir_plane *plane, const char *source)
{
	WEIR_CLEANUP(weir_clerk_close) struct weir_clerk clerk = {0};

	assert_ok(weir_docket_arm(plane, 1U << WEIR_VIEW_SRC, 100));
	weir_clerk_open(&clerk, plane);
	for (uint64_t i = 0; i < 20; i++) {
		struct weir_key first = address_named(source);
		struct weir_conviction conviction = {
			.key = address_after(&first, i),
			.expires = WEIR_NEVER,
			.action = WEIR_ACTION_BLOCK,
			.origin = WEIR_ORIGIN_AUTO,
			.enforced = i % 4,
		};

		assert_true(weir_clerk_enter(&clerk, plane, &conviction));
	}
}

static void prepare(struct weir_plane *plane, const struct variant *variant)
{
	plane_set_rules(plane, rules, variant->rules);
	plane->settings.features |= variant->raw ? WEIR_RAW_IP : 0;
	if (variant->convicts) {
		convict(plane, "192.0.2.200");
		convict(plane, "2001:db8:1:2::c8");
	}
}

/* Half of the words by their packets, and half by their bytes. */
static void nearly_fill(struct weir_plane *kernel, struct weir_plane *host)
{
	WEIR_AUTO_FREE struct weir_piece *pieces = weir_calloc(kernel->cpus, sizeof(*pieces));

	for (size_t i = 0; i < (size_t)kernel->cpus * WEIR_PIECE_CELLS; i++)
		pieces[i / WEIR_PIECE_CELLS].words[i % WEIR_PIECE_CELLS] =
			weir_word_of(i % 2 ? (struct weir_counts){(1 << 27) - 2, 5}
					   : (struct weir_counts){5, (1ULL << 35) - 200});
	WEIR_EACH_VIEW(view) {
		struct weir_piece *own = weir_plane_array(host, WEIR_ARRAY_cms_src + view);

		for (uint32_t index = 0; own && index < host->settings.pieces; index++) {
			own[index] = *pieces;
			assert_int_equal(bpf_map_update_elem(kernel->stores[WEIR_ARRAY_cms_src + view].fd,
							     &index, pieces, 0),
					 0);
		}
	}
}

static uint32_t generate(uint64_t *random, uint8_t *frame)
{
	static const char *const sources[] = {"192.0.2.0/24",	    "192.0.0.0/14",  "0.0.0.0/0",
					      "2001:db8:1:2::/120", "2001:db8::/39", "::/0"};
	static const uint32_t protocols[] = {WEIR_IP_TCP, WEIR_IP_UDP, WEIR_IP_SCTP, 1};
	struct weir_prefix prefix = prefix_named(sources[random_below(random, WEIR_LENGTH(sources))]);
	uint32_t service = protocols[random_below(random, WEIR_LENGTH(protocols))] << 24 |
			   (random_below(random, 8) ? WEIR_SERVICE_PORT : WEIR_SERVICE_FRAGMENT);
	struct weir_packet packet = {
		.source = random_address(random, &prefix), .sport = service, .dport = service};

	packet.sport |= 160 + random_below(random, 4);
	packet.dport |= 442 + random_below(random, 4);
	packet.tcp_flags = random_below(random, 32);
	packet.length = random_zipf(random, LONGEST_FRAME, 0.9);
	return frame_build(&packet, frame);
}

/* Mostly with the bytes that steer a parser, and where the headers are. */
static uint32_t damage(uint64_t *random, uint8_t *frame, uint32_t length)
{
	static const uint8_t steering[] = {0x00, 0x01, 0x06, 0x08, 0x11, 0x2b, 0x2c, 0x33, 0x3a, 0x3c,
					   0x45, 0x47, 0x60, 0x64, 0x81, 0x86, 0x88, 0xa8, 0xdd, 0xff};

	for (uint64_t changes = random_below(random, 4); changes; changes--) {
		uint64_t value = random_next(random);

		frame[12 + random_below(random, weir_min(length - 12, 80))] =
			value & 256 ? (uint8_t)value : steering[value % sizeof(steering)];
	}
	return random_below(random, 4) ? length
				       : (uint32_t)weir_min(ETH_HLEN + random_below(random, 80), length);
}

static void assert_same_counts(struct weir_plane *kernel, struct weir_plane *host)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot both = {0};

	assert_ok(weir_plane_read(kernel, WEIR_ALL_VIEWS, &both));
	assert_ok(weir_plane_read(host, WEIR_ALL_VIEWS, &both));

	const struct weir_census *a = &both.items[0], *b = &both.items[1];

	assert_int_equal(a->frames.packets, FRAMES);
	assert_int_equal(a->frames.bytes, b->frames.bytes);
	assert_int_equal(a->not_ip, b->not_ip);
	assert_int_equal(a->malformed, b->malformed);
	assert_in_range(a->not_ip + a->malformed, FRAMES / 100, FRAMES / 2);
	assert_memory_equal(a->dropped, b->dropped, sizeof(a->dropped));
	assert_memory_equal(&a->distinct, &b->distinct, sizeof(a->distinct));
	WEIR_EACH_VIEW(view) {
		assert_int_equal(a->ledgers[view].count, a->tracked >> view & 1);
		WEIR_EACH(tally, &a->ledgers[view])
			assert_memory_equal(tally->cells, b->ledgers[view].items->cells,
					    weir_shape_cells(&a->shape) * sizeof(*tally->cells));
	}
}

static void compare(void **state)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane kernel = {0};
	WEIR_CLEANUP(weir_plane_close) struct weir_plane host = {0};
	static uint8_t frame[LONGEST_SPECIMEN];
	static uint64_t random;
	struct variant *variant = *state;
	uint64_t drops = 0;

	variant->wishes.seeded = true;
	variant->wishes.shape.seed = random_next(&random);
	plane_in_kernel(&kernel, &variant->wishes);
	plane_on_heap(&host, 1, &variant->wishes);
	prepare(&kernel, variant);
	prepare(&host, variant);
	if (variant->nearly_full)
		nearly_fill(&kernel, &host);
	plane_load(&kernel);
	for (int i = 0; i < FRAMES; i++) {
		uint32_t length =
			i % 4 ? generate(&random, frame)
			      : specimen_build(&specimens[random_below(&random, specimen_count)], frame);

		length = damage(&random, frame, length);
		/* A test run takes no frame shorter than an Ethernet header. */
		uint32_t skipped = variant->raw && length >= 2 * ETH_HLEN ? ETH_HLEN : 0;
		bool dropped = plane_drops(&kernel, frame + skipped, length - skipped);

		if (dropped != plane_drops(&host, frame + skipped, length - skipped))
			fail_msg("only the %s drops frame %d", dropped ? "kernel" : "host", i);
		drops += dropped;
	}
	assert_in_range(drops, variant->rules ? FRAMES / 10 : 0, variant->rules ? FRAMES * 3 / 4 : 0);
	assert_same_counts(&kernel, &host);
	assert_int_equal(spilled_cells(&kernel), spilled_cells(&host));
	assert_int_equal(spilled_cells(&kernel) > 500, variant->nearly_full);
}

#define SAME(name, ...)                                                                                      \
	{                                                                                                    \
		name, compare, .initial_state = &(struct variant)                                            \
		{                                                                                            \
			__VA_ARGS__                                                                          \
		}                                                                                            \
	}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SAME("src", {.views = 1U << WEIR_VIEW_SRC}),
		SAME("src and net", {.views = WEIR_SOURCE_VIEWS}),
		SAME("src with rules", {.views = 1U << WEIR_VIEW_SRC}, SOURCE_RULES, true),
		SAME("other networks with rules", {.net_lengths = {19, 77}}, SOURCE_RULES, true),
		SAME("all views with every kind of rule", {.views = WEIR_ALL_VIEWS}, WEIR_LENGTH(rules),
		     true),
		SAME("src and net with every kind of rule", {.views = WEIR_SOURCE_VIEWS}, WEIR_LENGTH(rules),
		     true),
		SAME("words that spill", {.views = WEIR_SOURCE_VIEWS}, .nearly_full = true),
		SAME("words that spill, in all views", {.views = WEIR_ALL_VIEWS, .shape = {12, 3}},
		     .nearly_full = true),
		SAME("no link header", {.views = WEIR_ALL_VIEWS}, WEIR_LENGTH(rules), .raw = true),
		SAME("rows that need a second hash", {.views = WEIR_ALL_VIEWS, .shape = {13, 7}},
		     WEIR_LENGTH(rules)),
		SAME("rows that share a piece", {.shape = {3, WEIR_MAX_DEPTH}}),
	};
	cpu_set_t one;

	/* The host plane has one matrix. */
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	return sched_setaffinity(0, sizeof(one), &one) || cmocka_run_group_tests(tests, NULL, NULL);
}
