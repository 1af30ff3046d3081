#include "capture/replay.h"
#include "support/check.h"
#include "support/flows.h"
#include "support/frames.h"

static void regulars_pass_a_port_limit_before_a_spoofed_flood(void **state)
{
	WEIR_CLEANUP(weir_replay_free) struct weir_replay replay = {0};
	WEIR_CLEANUP(weir_policy_free) struct weir_policy policy = weir_policy_default();
	struct flow flows[3];
	uint8_t frame[LONGEST_FRAME];
	struct weir_packet packet;
	uint64_t random = 1, time;

	assert_ok(
		flow_parse(&flows[0], "src=10.0.0.0,rotate=500,dport=tcp/443,flags=syn,count=2000,pps=200"));
	assert_ok(flow_parse(&flows[1],
			     "src=10.0.0.0,rotate=500,dport=tcp/443,flags=syn,count=1000,pps=200,start=10s"));
	assert_ok(flow_parse(&flows[2],
			     "src=0.0.0.0/0,dport=tcp/443,flags=syn,count=100000,pps=20000,start=10s"));
	assert_ok(weir_policy_parse(&policy, WEIR_SETTING_LIMIT, "dport=1kpps"));
	assert_ok(weir_replay_init(&replay, "capture", &(struct weir_wishes){0}));
	assert_ok(weir_replay_limit(&replay, &policy));
	for (struct flow *flow; (flow = flows_next(flows, WEIR_LENGTH(flows), &random, &packet, &time));) {
		uint32_t length = frame_build(&packet, frame);

		flow->passed += !weir_replay_drops(
			&replay, &(struct weir_record){{frame, length, length}, .elapsed = time});
	}
	assert_int_equal(flows[0].passed, 2000);
	assert_in_range(flows[1].passed, 950, 1000);
	/* Five seconds at the limit, and the second's worth that it takes to prove the excess. */
	assert_in_range(flows[1].passed + flows[2].passed, 5000, 6500);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(regulars_pass_a_port_limit_before_a_spoofed_flood)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
