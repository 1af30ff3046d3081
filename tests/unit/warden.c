/* Automatic limits, on the packet path's own code and a simulated clock. */
#include "policy/warden.h"
#include "engine/reading.h"
#include "sketch/report.h"
#include "support/check.h"
#include "support/flows.h"
#include "support/heap.h"
#include "support/random.h"

#define MOST_FLOWS 8
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct trial {
	struct weir_planes planes;
	struct weir_warden warden;
	struct flow flows[MOST_FLOWS];
	uint64_t random;
	size_t events[WEIR_EVENT_KINDS];
	WEIR_VECTOR(struct weir_conviction) triggers;
};

static void record(void *state, const struct weir_event *event)
{
	struct trial *trial = state;

	trial->events[event->kind]++;
	if (event->kind == WEIR_EVENT_TRIGGER)
		*WEIR_PUSH(&trial->triggers) = *event->conviction;
}

static void begin(struct trial *trial, uint32_t cpus, struct weir_shape shape, const char *const *limits)
{
	WEIR_CLEANUP(weir_policy_free) struct weir_policy policy = weir_policy_default();

	policy.enforce = true;
	for (; *limits; limits++)
		assert_ok(weir_policy_parse(&policy, WEIR_SETTING_LIMIT, *limits));
	trial->random = shape.seed;
	heap_open(&trial->planes, cpus, &(struct weir_wishes){.shape = shape, .views = 1U << WEIR_VIEW_SRC});
	assert_ok(weir_policy_equip(&policy, trial->planes.items));
	weir_warden_init(&trial->warden, &policy, &trial->planes, record, trial);
}

static void end(struct trial *trial)
{
	weir_warden_free(&trial->warden);
	weir_planes_close(&trial->planes);
	free(trial->triggers.items);
}

/* Each packet arrives on a random CPU. */
static void play(struct trial *trial, const char *const *flows)
{
	uint64_t start = trial->planes.items->clock, time;
	struct weir_packet packet;
	size_t count = 0;

	for (; flows[count]; count++)
		assert_ok(flow_parse(&trial->flows[count], flows[count]));
	for (struct flow *flow; (flow = flows_next(trial->flows, count, &trial->random, &packet, &time));) {
		weir_warden_advance(&trial->warden, start + time);
		flow->passed += !heap_drops(&trial->planes, &packet,
					    random_below(&trial->random, trial->planes.items->cpus));
	}
}

static void wait_for(struct trial *trial, uint64_t seconds)
{
	weir_warden_advance(&trial->warden, trial->planes.items->clock + seconds * WEIR_SECOND);
}

static size_t convicted_in(const struct trial *trial, const char *network)
{
	struct weir_prefix prefix = prefix_named(network);
	size_t count = 0;

	WEIR_EACH(conviction, &trial->triggers)
		count += weir_prefix_contains(&prefix, &conviction->key);
	return count;
}

static uint64_t upper_bound_of(struct trial *trial, const char *address)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	struct weir_estimate estimate = {address_named(address)};
	struct weir_report report = {.items = &estimate, .count = 1};

	assert_ok(weir_plane_read(trial->planes.items, 1U << WEIR_VIEW_SRC, &snapshot));
	assert_ok(weir_report_estimate(&report, &snapshot));
	return estimate.at_most.packets;
}

static void a_tiny_sketch_in_a_flood_convicts_no_innocent(void **state)
{
	for (uint64_t seed = 1; seed <= 8; seed++) {
		WEIR_CLEANUP(end) struct trial trial = {0};

		begin(&trial, 1 + seed % 3, (struct weir_shape){6, 2, seed}, WORDS("100pps", "60kbps"));
		play(&trial, WORDS("src=10.0.0.0/8,count=150000,pps=50000",
				   "src=192.0.2.0,rotate=200,count=60000,pps=20000",
				   "src=2001:db8::,rotate=100,count=2100,pps=700,size=1071",
				   "src=198.18.0.0,rotate=20,count=18000,pps=6000"));
		assert_true(upper_bound_of(&trial, "203.0.113.1") > 300);
		for (int flow = 0; flow < 3; flow++)
			assert_int_equal(trial.flows[flow].passed, trial.flows[flow].sent);
		assert_int_equal(convicted_in(&trial, "198.18.0.0/24"), 20);
		assert_int_equal(trial.triggers.count, 20);
	}
}

static void assert_hidden_attackers_are_convicted(const char *limit, const char *const *flows)
{
	for (uint32_t cpus = 1; cpus <= 8; cpus *= 2) {
		WEIR_CLEANUP(end) struct trial trial = {0};

		begin(&trial, cpus, (struct weir_shape){.seed = cpus}, WORDS(limit));
		play(&trial, flows);
		print_message("# %s on %u CPUs: %zu of 1000 convicted in 2 s\n", limit, cpus,
			      trial.triggers.count);
		assert_in_range(convicted_in(&trial, "198.18.0.0/16"), 990, 1000);
		assert_int_equal(convicted_in(&trial, "10.0.0.0/8"), 0);
	}
}

static void attackers_in_a_flood_are_convicted_by_packets(void **state)
{
	assert_hidden_attackers_are_convicted("30pps",
					      WORDS("src=198.18.0.0,rotate=1000,count=120000,pps=60000",
						    "src=10.0.0.0/8,count=480000,pps=240000"));
}

static void attackers_in_a_flood_are_convicted_by_bytes(void **state)
{
	assert_hidden_attackers_are_convicted(
		"100kbps", WORDS("src=198.18.0.0,rotate=1000,count=40000,pps=20000,size=1250",
				 "src=10.0.0.0/8,count=160000,pps=80000"));
}

static void a_flood_is_stopped_at_once_and_then_gets_its_rate(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 2, (struct weir_shape){0}, WORDS("1kpps"));
	wait_for(&trial, 5);
	play(&trial, WORDS("src=192.0.2.7,count=100000,pps=1000000"));
	assert_in_range(trial.flows[0].passed, 1000, 26000 + 100);
	play(&trial, WORDS("src=192.0.2.7,count=30000,pps=10000"));
	assert_in_range(trial.flows[0].passed, 2990, 3010);
}

static void a_rule_lasts_as_long_as_the_excess(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("100pps"));
	play(&trial, WORDS("src=192.0.2.7,count=40000,pps=200"));
	wait_for(&trial, 58);
	assert_int_equal(trial.events[WEIR_EVENT_TRIGGER], 1);
	assert_int_equal(trial.events[WEIR_EVENT_RENEW], 6);
	assert_int_equal(trial.events[WEIR_EVENT_RELEASE], 0);
	wait_for(&trial, 4);
	assert_int_equal(trial.events[WEIR_EVENT_RELEASE], 1);
}

static void one_source_does_not_convict_its_network(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("1kpps", "net=2kpps"));
	play(&trial, WORDS("src=192.0.2.7,count=400000,pps=200000", "src=192.0.2.8,count=1000,pps=500"));
	assert_int_equal(trial.triggers.count, 1);
	assert_int_equal(trial.flows[1].passed, 1000);
}

static void top_still_shows_a_convicted_source(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot before = {0}, after = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	const char *const *traffic =
		WORDS("src=192.0.2.7,count=20000", "src=10.0.0.0,rotate=4000,count=200000");

	begin(&trial, 2, (struct weir_shape){0}, WORDS("1kpps"));
	play(&trial, traffic);
	assert_ok(weir_planes_read(&trial.planes, 1U << WEIR_VIEW_SRC, &before));
	play(&trial, traffic);
	assert_ok(weir_planes_read(&trial.planes, 1U << WEIR_VIEW_SRC, &after));
	weir_snapshot_subtract(&after, &before);
	assert_ok(weir_report_init(&report, &after, WEIR_VIEW_SRC));
	assert_ok(weir_report_rank(&report, &after, &(struct weir_ranking){.keys = 1}));
	assert_int_equal(convicted_in(&trial, "192.0.2.7"), 1);
	assert_int_equal(report.items->at_least.packets, 20000);
	assert_int_equal(report.items->at_most.packets, 20000);
}

static void a_busy_warden_still_convicts_a_key_that_is_just_over(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 8, (struct weir_shape){0}, WORDS("5kpps"));
	play(&trial,
	     WORDS("src=10.0.0.0,rotate=1500,count=600000,pps=300000",
		   "src=192.0.2.7,count=7725,pps=5150,start=500ms", "src=192.0.2.8,count=10000,pps=5000"));
	assert_int_equal(convicted_in(&trial, "192.0.2.7"), 1);
	assert_int_equal(trial.triggers.count, 1);
}

static void attackers_get_past_a_table_full_of_steady_senders(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("150pps"));
	play(&trial, WORDS("src=10.0.0.0,rotate=4000,count=900000,pps=300000",
			   "src=198.18.0.0,rotate=100,count=60000,pps=30000,start=1s"));
	assert_int_equal(convicted_in(&trial, "198.18.0.0/24"), 100);
	assert_int_equal(trial.triggers.count, 100);
}

static void one_source_does_not_convict_its_port(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("500pps", "dport=2kpps", "dst=2kpps"));
	play(&trial, WORDS("src=192.0.2.7,count=100000,pps=500000", "src=10.0.0.0/8,count=1000"));
	assert_int_equal(trial.triggers.count, 1);
	assert_int_equal(trial.flows[1].passed, 1000);
}

static void offenders_elsewhere_use_up_no_pardon(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};
	char flow[64];

	begin(&trial, 1, (struct weir_shape){0}, WORDS("1kpps", "net=2kpps", "dport=5kpps"));
	trial.warden.policy.action = WEIR_ACTION_BLOCK;
	for (int network = 1; network <= 8; network++) {
		snprintf(flow, sizeof(flow), "src=10.0.%d.1,count=1300,pps=1300", network);
		play(&trial, WORDS(flow));
	}
	play(&trial, WORDS("src=192.0.2.7,count=50000,pps=500000", "src=192.0.2.8,count=200,pps=100"));
	assert_int_equal(trial.triggers.count, 9);
	assert_int_equal(trial.flows[1].passed, 200);
}

static void many_floods_at_once_cost_no_neighbour_a_packet(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("500pps", "net=1kpps"));
	trial.warden.policy.action = WEIR_ACTION_BLOCK;
	play(&trial, WORDS("src=10.0.1.1,count=9000,pps=90000", "src=10.0.2.1,count=9000,pps=90000",
			   "src=10.0.3.1,count=9000,pps=90000", "src=10.0.4.1,count=9000,pps=90000",
			   "src=10.0.5.1,count=9000,pps=90000", "src=10.0.6.1,count=9000,pps=90000",
			   "src=10.0.6.2,count=200,pps=100"));
	assert_int_equal(trial.triggers.count, 6);
	assert_int_equal(trial.flows[6].passed, 200);
}

static void changing_addresses_earns_no_endless_pardon(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};
	char flow[64];

	begin(&trial, 1, (struct weir_shape){0}, WORDS("100pps", "net=1kpps"));
	for (int address = 1; address <= 25; address++) {
		snprintf(flow, sizeof(flow), "src=2001:db8::%x,count=200,pps=10000", address);
		play(&trial, WORDS(flow));
	}
	assert_non_null(weir_docket_find(trial.planes.items, WEIR_VIEW_NET,
					 &(struct weir_key){0x20010db800000000, 0, WEIR_IPV6}));
}

static void a_full_cap_leaves_room_for_wider_limits(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("100pps", "dport=5kpps"));
	trial.warden.policy.max_rules = 10;
	play(&trial, WORDS("src=192.0.2.0,rotate=12,count=3600"));
	assert_int_equal(trial.events[WEIR_EVENT_FULL], 1);
	play(&trial, WORDS("src=10.0.0.0/8,count=50000"));
	assert_int_equal(trial.triggers.count, 11);
	assert_true(trial.flows[0].passed < 12000);
}

static void whoever_drains_a_shared_limit_is_convicted_and_leaves_it_to_others(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};
	struct weir_decree limit = {WEIR_ACTION_LIMIT, .rate = {1000}, .expires = WEIR_NEVER};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("2kpps"));
	trial.warden.policy.action = WEIR_ACTION_BLOCK;
	assert_ok(weir_selector_parse(&limit.selector, WEIR_FIELD_DPORT, "udp/9"));
	heap_add_rules(&trial.planes, &(struct weir_book){&limit, 1}, NULL);
	play(&trial, WORDS("src=192.0.2.7,count=40000,pps=20000", "src=10.0.0.0/8,count=500,start=500ms"));
	assert_int_equal(convicted_in(&trial, "192.0.2.7"), 1);
	assert_int_equal(trial.flows[1].passed, 500);
}

static void frequent_updates_do_not_stop_renewal(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("100pps"));
	trial.warden.policy.duration = 2 * WEIR_SECOND;
	for (int i = 0; i < 20; i++) {
		play(&trial, WORDS("src=192.0.2.7,count=400,pps=1000"));
		weir_warden_update(&trial.warden, NULL);
	}
	assert_int_equal(trial.triggers.count, 1);
	assert_int_equal(trial.events[WEIR_EVENT_RELEASE], 0);
}

static void a_rule_on_a_network_does_not_widen_with_the_view(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("net=100pps"));
	play(&trial, WORDS("src=10.1.0.0/24,count=1000"));
	assert_non_null(weir_docket_next(trial.planes.items, NULL));
	assert_ok(weir_plane_configure(trial.planes.items, &(struct weir_wishes){.net_lengths = {16}}));
	for (int i = 0; i < 100; i++)
		assert_false(heap_drops(&trial.planes, &(struct weir_packet){address_named("10.1.77.7")}, 0));
	assert_null(weir_docket_next(trial.planes.items, NULL));
}

static void the_narrowest_limit_applies(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0},
	      WORDS("100pps", "src:192.0.2.0/24=10kpps", "src:192.0.2.9=500pps", "sport:udp/53=1Mbps"));
	play(&trial, WORDS("src=192.0.2.8,count=2000", "src=192.0.2.9,count=2000", "src=198.18.0.1,count=200",
			   "src=10.0.0.0/8,sport=udp/53,size=1000,count=500",
			   "src=10.0.0.0/8,sport=udp/123,size=1000,count=500"));
	assert_int_equal(trial.triggers.count, 3);
	assert_int_equal(trial.flows[0].passed, 2000);
	assert_int_equal(trial.flows[4].passed, 500);
}

static void regulars_get_through_a_syn_flood(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 2, (struct weir_shape){0}, WORDS("dport=10kpps"));
	/* Each client is seen once before the flood, the last ones a moment before. */
	play(&trial, WORDS("src=100.64.0.0,rotate=20000,count=20000,pps=2000,dport=tcp/443,flags=syn"));
	play(&trial, WORDS("src=0.0.0.0/2,count=1000000,pps=200000,dport=tcp/443,flags=syn",
			   "src=100.64.0.0,rotate=20000,count=20000,pps=4000,dport=tcp/443,flags=syn"));
	print_message("# regulars passed: %d of 20000; all: %d in 5 s\n", (int)trial.flows[1].passed,
		      (int)(trial.flows[0].passed + trial.flows[1].passed));
	assert_in_range(trial.flows[1].passed, 19800, 20000);
	play(&trial, WORDS("src=0.0.0.0/2,count=200000,pps=200000,dport=tcp/443,flags=syn",
			   "src=100.64.0.0,rotate=4000,count=4000,dport=tcp/443,flags=syn"));
	assert_in_range(trial.flows[0].passed + trial.flows[1].passed, 9500, 10500);
	assert_int_equal(trial.flows[1].passed, 4000);
}

static void a_flood_that_repeats_its_sources_teaches_nothing(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("dport=1kpps"));
	play(&trial, WORDS("src=192.0.2.0,rotate=100,count=100,dport=tcp/443"));
	wait_for(&trial, 1);
	play(&trial, WORDS("src=10.0.0.0,rotate=300,count=60000,pps=20000,dport=tcp/443",
			   "src=192.0.2.0,rotate=100,count=900,pps=300,dport=tcp/443"));
	assert_in_range(trial.flows[1].passed, 890, 900);
}

static void a_multiple_of_normal_waits_until_it_has_learned(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("dst=10x"));
	play(&trial, WORDS("src=10.0.0.0/8,count=320000,pps=8000",
			   "src=10.0.0.0/8,count=300000,pps=150000,start=5s"));
	assert_int_equal(trial.triggers.count, 0);
	play(&trial, WORDS("src=10.0.0.0/8,count=70000"));
	assert_int_equal(trial.triggers.count, 0);
	play(&trial, WORDS("src=10.0.0.0/8,count=200000"));
	assert_int_equal(trial.triggers.count, 1);
	assert_true(trial.triggers.items->learned);
	assert_in_range(trial.triggers.items->normal.packets, 7800, 8100);
	assert_int_equal(trial.triggers.items->rate.packets, 10 * trial.triggers.items->normal.packets);
}

static void a_multiple_of_normal_does_not_learn_from_an_attack(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("dst=10x"));
	assert_ok(weir_policy_parse(&trial.warden.policy, WEIR_SETTING_FLOOR, "10pps"));
	play(&trial, WORDS("src=10.0.0.0/8,count=4000,pps=100"));
	for (size_t attacks = 1; attacks <= 3; attacks++) {
		play(&trial,
		     WORDS("src=10.0.0.0/8,count=300000,pps=2000", "src=10.0.0.0/8,count=22000,pps=100"));
		assert_int_equal(trial.triggers.count, attacks);
		assert_in_range(trial.triggers.items[attacks - 1].normal.packets, 95, 105);
	}
}

static void a_download_does_not_trigger_a_quiet_host(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("10x"));
	wait_for(&trial, 600);
	play(&trial, WORDS("src=192.0.2.1,count=82000,size=1514", "src=192.0.2.2,count=41000,size=66"));
	assert_int_equal(trial.triggers.count, 0);
	play(&trial, WORDS("src=192.0.2.3,count=60000"));
	assert_int_equal(convicted_in(&trial, "192.0.2.3"), 1);
}

static void entries_are_reused_without_end(void **state)
{
	WEIR_CLEANUP(end) struct trial trial = {0};

	begin(&trial, 1, (struct weir_shape){0}, WORDS("1pps"));
	trial.warden.policy.duration = WEIR_SECOND / 10;
	play(&trial, WORDS("src=10.0.0.0,rotate=300,count=150000,pps=6000"));
	assert_true(trial.triggers.count >= 300);
	for (int round = 0; round < 40; round++) {
		wait_for(&trial, 2);
		play(&trial, WORDS("src=10.0.0.0,rotate=300,count=900,pps=90000"));
	}
	wait_for(&trial, 2);
	assert_true(trial.triggers.count > WEIR_DEFAULT_MAX_RULES + 1000);
	assert_int_equal(trial.events[WEIR_EVENT_RELEASE], trial.triggers.count);
	assert_int_equal(trial.events[WEIR_EVENT_FULL], 0);
	assert_null(weir_docket_next(trial.planes.items, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_tiny_sketch_in_a_flood_convicts_no_innocent),
		cmocka_unit_test(attackers_in_a_flood_are_convicted_by_packets),
		cmocka_unit_test(attackers_in_a_flood_are_convicted_by_bytes),
		cmocka_unit_test(a_flood_is_stopped_at_once_and_then_gets_its_rate),
		cmocka_unit_test(a_rule_lasts_as_long_as_the_excess),
		cmocka_unit_test(one_source_does_not_convict_its_network),
		cmocka_unit_test(top_still_shows_a_convicted_source),
		cmocka_unit_test(a_busy_warden_still_convicts_a_key_that_is_just_over),
		cmocka_unit_test(attackers_get_past_a_table_full_of_steady_senders),
		cmocka_unit_test(one_source_does_not_convict_its_port),
		cmocka_unit_test(offenders_elsewhere_use_up_no_pardon),
		cmocka_unit_test(many_floods_at_once_cost_no_neighbour_a_packet),
		cmocka_unit_test(changing_addresses_earns_no_endless_pardon),
		cmocka_unit_test(a_full_cap_leaves_room_for_wider_limits),
		cmocka_unit_test(whoever_drains_a_shared_limit_is_convicted_and_leaves_it_to_others),
		cmocka_unit_test(frequent_updates_do_not_stop_renewal),
		cmocka_unit_test(a_rule_on_a_network_does_not_widen_with_the_view),
		cmocka_unit_test(the_narrowest_limit_applies),
		cmocka_unit_test(regulars_get_through_a_syn_flood),
		cmocka_unit_test(a_flood_that_repeats_its_sources_teaches_nothing),
		cmocka_unit_test(a_multiple_of_normal_waits_until_it_has_learned),
		cmocka_unit_test(a_multiple_of_normal_does_not_learn_from_an_attack),
		cmocka_unit_test(a_download_does_not_trigger_a_quiet_host),
		cmocka_unit_test(entries_are_reused_without_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
