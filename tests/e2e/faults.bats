#!/usr/bin/env bats
# bats file_tags=paced
# A full disk, a full descriptor table, and wrong clocks.
load common
load daemon
load faults

@test "a result that cannot be written is an error" {
	to_full_disk() { weir rules >/dev/full; }
	refuses 1 'No space left' to_full_disk
}

@test "run goes on limiting when its events meet a full disk" {
	nsenter --net="/run/netns/$HOST" "$WEIR" run in --state state --limit 500pps --enforce >/dev/full 2>&1 3>&- &
	eventually convicts 203.0.113.1
	eventually convicts 203.0.113.2
	kill $!
	wait $!
	all_is_well
}

@test "run starts on a full disk, and saves once there is room" {
	mkdir disk
	mount_and_run='mount -t tmpfs -o size=16k,nr_inodes=2 none disk && touch disk/ballast && exec "$@"'
	on_host unshare --mount sh -c "$mount_and_run" - "$WEIR" run in --state disk/state --limit 500pps --enforce \
		>events 2>errors 3>&- &
	eventually grep -q 'not saved.*No space' errors
	eventually convicts 203.0.113.1
	inside() { nsenter --target "$(ip netns pids "$HOST")" --mount --wd "$@"; }
	inside mount -o remount,nr_inodes=10 disk
	eventually inside test -s disk/state/in.rules
	all_is_well
}

@test "whatever number of descriptors run is left with, it goes on limiting, and then catches up" {
	local files source=0 open most
	printf 'interface = in\nlimit = 500pps\naction = block\nenforce = yes\n' >weir.conf
	start_run -c weir.conf --metrics "$METRICS"
	open=("/proc/$RUN_PID/fd"/*)
	most=$(prlimit --pid "$RUN_PID" --nofile --noheadings --raw --output SOFT)
	is_blocked() { test_run "src=$1,count=2000" | holds '.flows[0].passed == 0'; }
	is_saved() { ! cmp -s before "state.$HOST/in.rules"; }
	eventually test -s "state.$HOST/in.rules"
	for files in 3 $(seq $((${#open[@]} - 2)) 7 $((${#open[@]} + 70))); do
		cp "state.$HOST/in.rules" before
		prlimit --pid "$RUN_PID" --nofile="$files:"
		weir block "192.0.3.$((++source))"
		reload 'reload" or .event == "reload_failed'
		eventually is_blocked "203.0.113.$source"
		prlimit --pid "$RUN_PID" --nofile="$most:"
		eventually is_saved
	done
	weir query --last 1h --json 203.0.113.1 | holds '.keys[0].packets >= 2000'
	metric 'weir_attached{interface="in"}' '. == 1'
	run ! grep -E 'not watching|mend it' "errors.$HOST"
	stop_run
	as_if_rebooted
	start_run in
	rules ".rules | length == 2 + $source"
	all_is_well
}

@test "a list past the limit is refused in little memory, and the old one stays" {
	endless() { yes 10.0.0.1 | on_host prlimit --as=$((256 << 20)) "$WEIR" block --file - --name list; }
	refuses 2 'line 2000001: a list may have 2000000 entries' endless
	refuses 2 'longer than' weir block --file /dev/zero --name list
	all_is_well
}

@test "expiry does not depend on the caller's clocks" {
	weir block 203.0.113.1 --for 1h
	on_host unshare --time --monotonic 100000 --boottime 100000 "$WEIR" block 203.0.113.2 --for 1h
	FAKETIME_DONT_FAKE_MONOTONIC=1 on_host faketime '+2 years' "$WEIR" block 203.0.113.3 --for 1h
	test_run src=203.0.113.{1,2,3} | holds '[.flows[].passed] == [0, 0, 0]'
	rules '[.rules[].expires_in | numbers | select(. > 3500 and . <= 3600)] | length == 3'
}

# cross COUNT: the counters start there, and each then gets 1,000 packets.
cross() {
	start_run in --limit 500pps --action block --for 1h --enforce
	eventually convicts 203.0.113.1
	stop_run
	on_host "$BUILD/tests/tools/preset" in "$1"
	start_run in --limit 500pps --action block --for 1h --enforce --metrics "$METRICS"
	on_host taskset -c 0 "$BUILD/tests/tools/traffic" --run in src={192.0.2.1,198.18.0.1,203.0.113.1},count=1000,size=100 |
		holds '[.flows[].passed] == [0, 0, 0]'
	weir top --last 1h --json | holds '.packets == 3000 and .bytes == 300000'
	# A swap carries the drops over.
	weir block 192.0.2.1
}

@test "counters cross 2^32" {
	cross $((2 ** 32 - 100))
	rules '[.rules[].dropped] == [4294968196, 4294968196, 4294968196]'
	status_holds '.packets == 4294970196 and .bytes == 4295267196'
	metric 'weir_packets_total{interface="in"}' '. == 4294970196'
	eventually convicts 203.0.113.2
	all_is_well
}

@test "counters wrap at 2^64" {
	cross 0xffffffffffffff9c
	rules '[.rules[].dropped] == [900, 900, 900]'
	status_holds '.packets == 2900 and .bytes == 299900'
	eventually convicts 203.0.113.2
	all_is_well
}
