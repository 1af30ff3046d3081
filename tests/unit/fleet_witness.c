/* Nodes in simulated time, with clocks that differ and drift, round trips, and stalls. */
#include "fleet/witness.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"

#define NODES 3
#define MILLISECONDS 8000
#define ROUNDS (MILLISECONDS / 250 + 2)
#define EPOCH (1800000000 * WEIR_SECOND)

struct node {
	struct weir_plane plane;
	struct weir_planes planes;
	struct weir_warden warden;
	struct weir_witness witness;
	struct weir_clock clock;
	uint64_t boot, pace, next_tick; /* `pace` is its nanoseconds in a millisecond. */
};

static void ignore(void *state, const struct weir_event *event)
{
}

static void start(struct node *node, const char *const *limits, uint64_t *random)
{
	WEIR_CLEANUP(weir_policy_free) struct weir_policy policy = weir_policy_default();

	for (; *limits; limits++)
		assert_ok(weir_policy_parse(&policy, WEIR_SETTING_LIMIT, *limits));
	policy.enforce = true;
	*node = (struct node){.planes = {&node->plane, 1}, .witness = {&node->warden, 128}};
	plane_on_heap(&node->plane, 1, &(struct weir_wishes){.seeded = true});
	node->plane.clock = node->boot = node->plane.clock + random_below(random, 1000 * WEIR_SECOND);
	node->pace = WEIR_MILLISECOND - 900 + random_below(random, 1800);
	assert_ok(weir_policy_equip(&policy, &node->plane));
	weir_warden_init(&node->warden, &policy, &node->planes, ignore, NULL);
}

static void stop(struct node *node)
{
	weir_witness_free(&node->witness);
	weir_warden_free(&node->warden);
	weir_plane_close(&node->plane);
}

static bool drops(struct node *node, const char *source)
{
	uint8_t bytes[LONGEST_FRAME];

	return plane_drops(&node->plane, bytes,
			   frame_build(&(struct weir_packet){address_named(source)}, bytes));
}

static void tick(struct node *node, uint64_t millisecond, uint64_t longest_trip, uint64_t *random,
		 uint64_t *sums)
{
	uint64_t there = random_below(random, longest_trip), back = random_below(random, longest_trip);

	weir_warden_tick(&node->warden);
	if (!node->clock.taken || random_below(random, 10) == 0)
		weir_clock_observe(&node->clock, node->plane.clock - (there + back) * node->pace,
				   EPOCH + (millisecond - back) * WEIR_MILLISECOND, node->plane.clock);
	assert_false(node->clock.stepped);

	const struct weir_testimony *testimony = weir_witness_testify(&node->witness, &node->clock);

	if (testimony)
		WEIR_EACH(claim, &testimony->claims)
			if (claim->kind != WEIR_CLAIM_PROVEN)
				sums[testimony->round - EPOCH / WEIR_ROUND] += claim->counts.packets;
}

/* Returns the least part of a round's packets, in percent, that its sum held. */
static uint64_t simulate(uint64_t seed, const char *limit, bool rough)
{
	static struct node nodes[NODES];
	uint64_t sums[ROUNDS + 4] = {0}, truth[ROUNDS + 4] = {0}, target = 0, burst = 3, least = 100;

	for (int i = 0; i < NODES; i++)
		start(&nodes[i], (const char *[]){limit, NULL}, &seed);
	for (uint64_t now = 1; now < MILLISECONDS; now++) {
		if (rough && random_below(&seed, 100) == 0) {
			target = random_below(&seed, NODES);
			burst = random_below(&seed, 8);
		}
		for (struct node *node = nodes; node < nodes + NODES; node++) {
			node->plane.clock = node->boot + now * node->pace;
			if (now < node->next_tick)
				continue;
			tick(node, now, rough ? 100 : 2, &seed, sums);
			node->next_tick =
				now +
				(rough && random_below(&seed, 30) == 0 ? random_below(&seed, 2000) : 25);
		}
		for (uint64_t i = 0; i < burst; i++)
			drops(&nodes[rough ? target : i], "192.0.2.7");
		for (uint64_t round = now / 250 + 1; round <= now / 250 + WEIR_ROUNDS_A_SECOND; round++)
			truth[round] += burst;
	}
	for (uint64_t round = 0; round < ROUNDS; round++) {
		assert_in_range(sums[round], 0, truth[round]);
		if (!rough && round > 4 && round < ROUNDS - 2)
			least = weir_min(least, 100 * sums[round] / truth[round]);
	}
	for (int i = 0; i < NODES; i++)
		stop(&nodes[i]);
	return least;
}

static void a_sum_never_exceeds_what_was_sent_within_its_round(void **state)
{
	for (uint64_t seed = 0; seed < 8; seed++)
		simulate(seed, seed % 2 ? "10kpps" : "500pps", true);
}

static void a_sum_holds_nine_tenths_of_its_round(void **state)
{
	assert_in_range(simulate(1, "10kpps", false), 90, 100);
}

static size_t hear(struct node *node, enum weir_view view, const char *key, uint64_t packets, uint64_t round)
{
	struct weir_evidence sum = {address_named(key), view, view == WEIR_VIEW_NET ? 24 : 0,
				    .counts = {packets}, .round = round};

	weir_witness_hear(&node->witness, &node->clock, &(struct weir_sums){{&sum, 1}, .nodes = NODES});
	return node->warden.court.cases.count;
}

static void a_node_holds_a_sum_to_its_own_fixed_limit(void **state)
{
	static struct node node;

	start(&node, (const char *[]){"1000pps", "net=1500pps", "dst=2x", NULL}, &(uint64_t){1});
	assert_int_equal(hear(&node, WEIR_VIEW_SRC, "192.0.2.7", 1000, 100), 0);
	assert_int_equal(hear(&node, WEIR_VIEW_DST, "192.0.2.7", 1000000000, 100), 0);
	assert_int_equal(hear(&node, WEIR_VIEW_SRC, "192.0.2.7", 2000, 100), 1);
	/* The source's packets are no reason to limit its network, but later ones are. */
	assert_int_equal(hear(&node, WEIR_VIEW_NET, "192.0.2.0", 2000, 101), 1);
	assert_int_equal(hear(&node, WEIR_VIEW_NET, "192.0.2.0", 2000, 104), 2);
	stop(&node);
}

static void a_busy_node_sees_its_part_of_a_large_fleets_limit(void **state)
{
	static struct node node;
	const struct weir_window *window = &node.warden.windows[WEIR_VIEW_SRC];
	uint8_t bytes[LONGEST_FRAME];

	start(&node, (const char *[]){"64kpps", NULL}, &(uint64_t){1});
	weir_witness_hear(&node.witness, &node.clock, &(struct weir_sums){.nodes = 200});
	for (int tick = 0; tick < 60; tick++) {
		for (uint32_t i = 0; i < 8000; i++)
			plane_drops(
				&node.plane, bytes,
				frame_build(&(struct weir_packet){weir_key_of_word(1 + i % 1000)}, bytes));
		node.plane.clock += WEIR_TICK;
		weir_warden_tick(&node.warden);
	}
	size_t seen_whole = 0;

	WEIR_EACH(suspect, &window->suspects)
		seen_whole += suspect->counts.packets == 320;
	assert_in_range(seen_whole, 900, 1000);
	stop(&node);
}

static void no_sum_convicts_just_after_the_clock_has_jumped(void **state)
{
	static struct node node;

	start(&node, (const char *[]){"1000pps", NULL}, &(uint64_t){1});
	weir_clock_observe(&node.clock, node.boot - 1000, EPOCH, node.boot);
	node.plane.clock += WEIR_SECOND;
	weir_clock_observe(&node.clock, node.plane.clock - 1000, EPOCH + WEIR_SECOND / 2, node.plane.clock);
	assert_int_equal(hear(&node, WEIR_VIEW_SRC, "192.0.2.7", 2000, 100), 0);
	node.plane.clock += 3 * WEIR_SECOND;
	assert_int_equal(hear(&node, WEIR_VIEW_SRC, "192.0.2.7", 2000, 112), 1);
	stop(&node);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_sum_never_exceeds_what_was_sent_within_its_round),
		cmocka_unit_test(a_sum_holds_nine_tenths_of_its_round),
		cmocka_unit_test(a_node_holds_a_sum_to_its_own_fixed_limit),
		cmocka_unit_test(a_busy_node_sees_its_part_of_a_large_fleets_limit),
		cmocka_unit_test(no_sum_convicts_just_after_the_clock_has_jumped),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
