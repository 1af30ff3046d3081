/* Every specimen through every program: its keys, its length, and that no wrapping hides it from a rule. */
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <string.h>

#include "base/view.h"
#include "sketch/table.h"
#include "support/check.h"
#include "support/planes.h"
#include "support/specimens.h"

struct variant {
	const char *program;
	struct weir_wishes wishes;
	bool blocks, raw;
};

/* What the frames so far have left where a specimen should leave its mark. */
struct marks {
	struct weir_counts frames, keys[WEIR_VIEWS];
	uint64_t not_ip, malformed, dropped;
};

static struct weir_key key_of(const struct weir_plane *plane, const struct specimen *specimen,
			      enum weir_view view)
{
	bool ipv4 = specimen->kind == IPV4;
	const char *names[] = {
		[WEIR_VIEW_SRC] = ipv4 ? SPECIMEN_SOURCE4 : SPECIMEN_SOURCE6,
		[WEIR_VIEW_NET] = ipv4 ? "192.0.2.0/24" : "2001:db8:1:2::/64",
		[WEIR_VIEW_SPORT] = specimen->sport,
		[WEIR_VIEW_DPORT] = specimen->dport ? specimen->dport : specimen->sport,
		[WEIR_VIEW_DST] = ipv4 ? SPECIMEN_DESTINATION4 : SPECIMEN_DESTINATION6,
	};
	struct weir_key key;

	assert_ok(weir_parse_key(names[view], view, plane->settings.net_lengths, &key));
	return key;
}

/* So few keys all get a slot, which counts exactly. */
static struct weir_counts held(struct weir_plane *plane, enum weir_view view, struct weir_key key)
{
	const struct weir_candidates *tables = weir_plane_array(plane, WEIR_ARRAY_top_src + view);
	uint32_t home = weir_bucket_of(weir_hash(&plane->settings.secret, &key));
	struct weir_counts sum = {0};

	for (const struct weir_candidates *table = tables; table && table < tables + plane->cpus; table++) {
		struct weir_bucket_copy copy;

		assert_ok(weir_bucket_copy(table, home, false, &copy));
		for (int seat = 0; seat < WEIR_SLOTS; seat++) {
			struct weir_key holder = weir_slot_key(
				&copy.slots[seat], weir_ballot_family(copy.bucket.ballots[1 + seat]));

			if (weir_key_equal(&holder, &key))
				weir_counts_add(&sum, weir_slot_held(&copy.slots[seat]));
		}
	}
	return sum;
}

static struct marks marks_of(struct weir_plane *plane, const struct specimen *specimen)
{
	const struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);
	struct marks marks = {0};

	for (const struct weir_totals *cpu = totals; cpu < totals + plane->cpus; cpu++) {
		weir_counts_add(&marks.frames, cpu->frames);
		marks.not_ip += cpu->not_ip;
		marks.malformed += cpu->malformed;
		marks.dropped += cpu->dropped[WEIR_ORIGIN_MANUAL];
	}
	WEIR_EACH_VIEW(view)
		if (specimen->sport)
			marks.keys[view] = held(plane, view, key_of(plane, specimen, view));
	return marks;
}

static void check(struct weir_plane *plane, const struct variant *variant, const struct specimen *specimen)
{
	static uint8_t frame[LONGEST_SPECIMEN];
	uint32_t skipped = variant->raw ? ETH_HLEN : 0, length = specimen_build(specimen, frame) - skipped;
	int type = frame[12] << 8 | frame[13];

	if (variant->raw && (!specimen->sport || (type != ETH_P_IP && type != ETH_P_IPV6)))
		return;
	struct marks expected = marks_of(plane, specimen);
	bool drop = variant->blocks && specimen->kind <= IPV6;

	weir_counts_add(&expected.frames, (struct weir_counts){1, length});
	expected.not_ip += specimen->kind == NOT_IP;
	expected.malformed += specimen->kind == MALFORMED;
	expected.dropped += drop;
	WEIR_EACH_VIEW(view)
		if (specimen->sport && variant->wishes.views >> view & 1)
			weir_counts_add(&expected.keys[view], (struct weir_counts){1, length});
	if (plane_drops(plane, frame + skipped, length) != drop)
		fail_msg("%s should %s %s", variant->program, drop ? "drop" : "pass", specimen->name);

	struct marks marks = marks_of(plane, specimen);

	WEIR_EACH_VIEW(view)
		if (memcmp(&marks.keys[view], &expected.keys[view], sizeof(marks.keys[view])) != 0)
			fail_msg("%s miscounts %s in the %s view", variant->program, specimen->name,
				 weir_view_name(view));
	if (memcmp(&marks, &expected, sizeof(marks)) != 0)
		fail_msg("%s miscounts %s in its totals", variant->program, specimen->name);
}

static void run_table(void **state)
{
	static const char *const rules[][1 + WEIR_FIELDS] = {{"block", SPECIMEN_SOURCE4},
							     {"block", SPECIMEN_SOURCE6}};
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	struct variant *variant = *state;
	struct bpf_prog_info info = {0};

	variant->wishes.seeded = true;
	plane_in_kernel(&plane, &variant->wishes);
	plane_set_rules(&plane, rules, variant->blocks ? WEIR_LENGTH(rules) : 0);
	plane.settings.features |= variant->raw ? WEIR_RAW_IP : 0;
	plane_load(&plane);
	assert_ok(bpf_obj_get_info_by_fd(plane.program_fd, &info, &(uint32_t){sizeof(info)}));
	assert_string_equal(info.name, variant->program);
	for (size_t i = 0; i < specimen_count; i++)
		check(&plane, variant, &specimens[i]);
}

#define TABLE(name, ...)                                                                                     \
	{                                                                                                    \
		name, run_table, .initial_state = &(struct variant)                                          \
		{                                                                                            \
			__VA_ARGS__                                                                          \
		}                                                                                            \
	}
#define SRC (1U << WEIR_VIEW_SRC)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TABLE("src", "weir_src", {.views = SRC}),
		TABLE("src and net", "weir", {.views = WEIR_SOURCE_VIEWS}),
		TABLE("src, blocked", "weir_src_rules", {.views = SRC}, .blocks = true),
		TABLE("src and net, blocked", "weir_net_rules", {.views = WEIR_SOURCE_VIEWS}, .blocks = true),
		TABLE("all views", "weir_any_view", {.views = WEIR_ALL_VIEWS}),
		TABLE("one port view", "weir_any_view", {.views = 1U << WEIR_VIEW_DPORT}),
		TABLE("generic mode, blocked", "weir_any_view",
		      {.mode = WEIR_MODE_GENERIC, .views = WEIR_ALL_VIEWS}, .blocks = true),
		TABLE("no link header, blocked", "weir_any_view", {.views = WEIR_ALL_VIEWS}, .blocks = true,
		      .raw = true),
		TABLE("another size, blocked", "weir_any_size", {.views = WEIR_ALL_VIEWS, .shape = {13, 7}},
		      .blocks = true),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
