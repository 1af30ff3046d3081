/* The verifier deletes what is off, so each set of features is another program to it. */
#include <bpf/bpf.h>
#include <inttypes.h>

#include "dataplane/kernel.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"
#include "weir/programs.h"

/* The kernel allows a million. Growth should show here before a verifier refuses it. */
#define MOST_VERIFIED_INSTRUCTIONS 400000
#define EVERY_FEATURE ((2 * WEIR_SAMPLING - 1) & ~WEIR_DEFAULT_SIZE)
#ifndef ONLY
#define ONLY "*" /* The tests to run. */
#endif
#define RULES (WEIR_PREFIXES | WEIR_MATCHES)

static const struct weir_shape default_size = {WEIR_DEFAULT_WIDTH_BITS, WEIR_DEFAULT_DEPTH},
			       odd_size = {13, 5};
static uint32_t most_verified;

/* Only the arrays that the features need: code that reaches any other is refused. */
static void create_arrays(struct weir_plane *plane, uint64_t features)
{
	static const uint64_t needed_by[WEIR_ARRAY_COUNT] = {
		[WEIR_ARRAY_docket] = WEIR_CONVICTS_ANY | WEIR_REGULARS,
		[WEIR_ARRAY_convicts] = WEIR_CONVICTS_ANY,
		[WEIR_ARRAY_usage] = WEIR_CONVICTS_ANY,
		[WEIR_ARRAY_regulars] = WEIR_REGULARS,
		[WEIR_ARRAY_samples] = WEIR_SAMPLING,
		[WEIR_ARRAY_filter] = WEIR_PREFIXES,
		[WEIR_ARRAY_covers] = WEIR_COVERS,
		[WEIR_ARRAY_spans] = WEIR_PREFIXES,
		[WEIR_ARRAY_ranges4] = WEIR_PREFIXES,
		[WEIR_ARRAY_ranges6] = WEIR_PREFIXES,
		[WEIR_ARRAY_matches] = WEIR_MATCHES,
		[WEIR_ARRAY_links] = RULES,
		[WEIR_ARRAY_rules] = RULES,
		[WEIR_ARRAY_drops] = RULES,
	};

	for (enum weir_array array = 0; array < WEIR_ARRAY_COUNT; array++)
		if (features & needed_by[array])
			assert_ok(weir_plane_replace(plane, array, 2));
}

static void assert_counts_a_frame(struct weir_plane *plane)
{
	uint8_t frame[LONGEST_FRAME];
	uint32_t length = frame_build(&(struct weir_packet){.source = address_named("192.0.2.7")}, frame);
	uint32_t skipped = plane->settings.features & WEIR_RAW_IP ? 14 : 0;
	const struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);
	uint64_t parsed = 0;

	assert_false(plane_drops(plane, frame + skipped, length - skipped));
	for (uint32_t cpu = 0; cpu < plane->cpus; cpu++)
		parsed += totals[cpu].frames.packets - totals[cpu].not_ip - totals[cpu].malformed;
	assert_int_equal(parsed, 1);
}

static void assert_loads(uint64_t features, struct weir_shape shape)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	struct bpf_prog_info info = {0};

	plane_in_kernel(&plane,
			&(struct weir_wishes){
				.mode = features & WEIR_AGGREGATES ? WEIR_MODE_GENERIC : WEIR_MODE_NATIVE,
				.views = features & WEIR_ALL_VIEWS,
				.shape = shape,
			});
	create_arrays(&plane, features);
	plane.settings.features |= features & EVERY_FEATURE;
	plane.settings.filter_words = 2;
	plane.settings.probes6 = (1U << WEIR_PROBES) - 1;
	plane.settings.rule_stride = plane.settings.conviction_stride = 8;
	plane.settings.sampling_until = features & WEIR_SAMPLING ? WEIR_NEVER : 0;
	plane.program_fd = weir_kernel_load(&plane);
	bpf_obj_get_info_by_fd(plane.program_fd, &info, &(uint32_t){sizeof(info)});
	if (plane.program_fd < 0 || info.verified_insns > MOST_VERIFIED_INSTRUCTIONS)
		fail_msg("features %#" PRIx64 " at 2^%u x %u, %u instructions: %s", features,
			 shape.width_bits, shape.depth, info.verified_insns, weir_error_message());
	most_verified = weir_max(most_verified, info.verified_insns);
	assert_counts_a_frame(&plane);
}

static void everything_at_once_loads_at_every_extreme_of_size(void **state)
{
	const struct weir_shape shapes[] = {default_size, odd_size, {1, 1}, {11, WEIR_MAX_DEPTH}};

	for (size_t i = 0; i < WEIR_LENGTH(shapes); i++)
		assert_loads(EVERY_FEATURE, shapes[i]);
	assert_loads(1U << WEIR_VIEW_SRC, (struct weir_shape){1, WEIR_MAX_DEPTH});
	assert_loads(1U << WEIR_VIEW_SRC, (struct weir_shape){19, 1});
}

#define PROGRAM(name, on, maybe) {on, maybe},

static void each_specialised_program_loads_with_every_set_of_its_features(void **state)
{
	static const struct {
		uint64_t on, maybe;
	} programs[] = {WEIR_PROGRAMS(PROGRAM)};

	for (size_t i = 0; i < WEIR_LENGTH(programs); i++) {
		uint64_t maybe = programs[i].maybe & EVERY_FEATURE, chosen = maybe;

		if (!(programs[i].on & WEIR_ALL_VIEWS))
			continue;
		do
			assert_loads(programs[i].on | chosen, default_size);
		while ((chosen = (chosen - 1) & maybe) != maybe);
	}
}

static void each_feature_loads_alone(void **state)
{
	for (uint64_t feature = 1U << WEIR_VIEWS; feature <= EVERY_FEATURE; feature *= 2)
		if (feature & EVERY_FEATURE)
			assert_loads(feature | 1U << WEIR_VIEW_DST, default_size);
}

static void every_set_of_views_loads_with_all_features(void **state)
{
	for (uint64_t views = 1; views <= WEIR_ALL_VIEWS; views++)
		assert_loads((EVERY_FEATURE & ~WEIR_ALL_VIEWS) | views, views % 3 ? default_size : odd_size);
}

/* An odd step meets each of the 262,144 sets once. All of them take hours, so COMBINATIONS says how many. */
static void sets_of_views_and_features_load(void **state)
{
	const char *asked = getenv("COMBINATIONS");

	for (uint64_t i = 0, count = asked ? strtoull(asked, NULL, 10) : 32; i < count; i++) {
		uint64_t features = (i + 1) * (WEIR_GOLDEN >> 46 | 1) & (EVERY_FEATURE | WEIR_DEFAULT_SIZE);

		if (features & WEIR_ALL_VIEWS)
			assert_loads(features, features & WEIR_DEFAULT_SIZE ? default_size : odd_size);
	}
}

/* A fault seldom needs more than two features to meet. */
static void every_set_of_views_loads_and_every_pair_of_features(void **state)
{
	uint64_t random = 1, met[2][2][64] = {0};

	for (uint64_t views = 1; views <= WEIR_ALL_VIEWS; views++) {
		uint64_t features = views | (random_next(&random) & (EVERY_FEATURE | WEIR_DEFAULT_SIZE) &
					     ~WEIR_ALL_VIEWS);

		assert_loads(features, features & WEIR_DEFAULT_SIZE ? default_size : odd_size);
		for (int bit = 0; bit < 64; bit++) {
			met[features >> bit & 1][0][bit] |= ~features;
			met[features >> bit & 1][1][bit] |= features;
		}
	}
	for (int bit = 0; 1ULL << bit <= EVERY_FEATURE; bit++)
		for (int pair = 0; pair < 4; pair++)
			assert_int_equal(~met[pair / 2][pair % 2][bit] & (EVERY_FEATURE | WEIR_DEFAULT_SIZE) &
						 ~(1ULL << bit),
					 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(everything_at_once_loads_at_every_extreme_of_size),
		cmocka_unit_test(each_specialised_program_loads_with_every_set_of_its_features),
		cmocka_unit_test(each_feature_loads_alone),
		cmocka_unit_test(every_set_of_views_loads_with_all_features),
		cmocka_unit_test(sets_of_views_and_features_load),
		cmocka_unit_test(every_set_of_views_loads_and_every_pair_of_features),
	};
	cmocka_set_test_filter(ONLY);

	int failures = cmocka_run_group_tests(tests, NULL, NULL);

	printf("# the longest walk of the verifier took %u instructions\n", most_verified);
	return failures;
}
