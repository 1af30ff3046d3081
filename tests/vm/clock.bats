#!/usr/bin/env bats
# bats file_tags=paced
# The wall clock steps, as it does when NTP first answers a host without a battery.
load ../e2e/common
load ../e2e/daemon
load ../e2e/faults

# step_clock SECONDS
step_clock() {
	[[ $WEIR_TEST_VM ]] || skip "this sets the clock, so it runs only in a guest"
	date --set "$1 seconds" >/dev/null
	STEPPED=$((STEPPED + $1))
}

teardown() {
	((STEPPED == 0)) || step_clock $((-STEPPED))
	teardown_hosts
}

YEAR=31536000
an_hour_is_left() { rules '[.rules[].expires_in | numbers] | length > 0 and all(. > 3300 and . <= 3600)'; }

@test "a step in either direction ends no rule, convicts nobody, and stops no limit" {
	start_run in --limit 500pps --action block --for 1h --enforce
	weir block 203.0.113.1 --for 1h
	eventually convicts 203.0.113.2
	for seconds in $YEAR $((-2 * YEAR)); do
		test_run src=192.0.2.2,count=600,pps=300 >modest &
		step_clock "$seconds"
		wait $!
		holds '.flows[0].passed == 600' <modest
		eventually convicts "203.0.113.$((seconds > 0 ? 3 : 4))"
		an_hour_is_left
	done
	test_run src=203.0.113.{1,2,3,4} | holds '[.flows[].passed] == [0, 0, 0, 0]'
	# The setup's seven packets came before run.
	# shellcheck disable=SC2016 # $all is jq's.
	weir query --last 5m 192.0.2.2 --json | holds --argjson all "$(weir query 192.0.2.2 --json)" '.packets == $all.packets - 7 and
		$all.keys[0].packets == 1200 and (.keys[0] | .packets_at_least <= 1200 and .packets >= 1200)'
	all_is_well
}

@test "the saved rules follow a step, so a reboot after it gives each the time that it had" {
	after_saving start_run in
	for seconds in $YEAR $((-2 * YEAR)); do
		after_saving weir block 203.0.113.1 --for 1h
		after_saving step_clock "$seconds"
		kill_run
		as_if_rebooted
		start_run in
		an_hour_is_left
	done
	all_is_well
}

@test "a boot with the clock in the past makes no rule last longer" {
	weir block 203.0.113.1 --for 1h
	start_run in
	stop_run
	as_if_rebooted
	step_clock $((-10 * YEAR))
	start_run in
	an_hour_is_left
	all_is_well
}
