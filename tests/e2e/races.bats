#!/usr/bin/env bats
# bats file_tags=host-only
# Commands run against each other, and against `weir run`.
load common
load daemon
load faults

# race JOB...: repeats each, side by side, until all have had five turns, which TURN counts. None may fail.
race() {
	local job workers=()
	: >finished
	for job in "$@"; do
		(
			for ((turn = 1; turn <= 5 || $(wc -l <finished) < $#; turn++)); do
				TURN=$turn $job >/dev/null || echo "$job" >>failed
				((turn != 5)) || echo >>finished
			done
		) 3>&- &
		workers+=($!)
	done
	wait "${workers[@]}"
	[[ ! -e failed ]] || ! cat failed
}

block_and_remove() { weir block --dport udp/7 && weir remove --dport udp/7; }

@test "commands against each other, under traffic, leak no blocked packet and lose no count" {
	start_run in --limit 1Mpps --enforce
	weir reset
	until [[ -e raced ]]; do
		send src=192.0.2.1,count=2000,pps=5000 src=198.18.0.0/15,count=2000,pps=5000
	done >sent 3>&- &
	sender=$!
	race 'weir attach in' 'weir block --file list' block_and_remove 'weir top --total' 'weir save out.weir' \
		'weir diagnose --interval 10ms'
	touch raced
	wait $sender
	gojq -s . sent | holds 'all(.[].flows[]; .passed == 0)'
	status_holds "$(($(wc -l <sent) * 4000)) as \$sent | .packets == \$sent and .dropped == \$sent"
	all_is_well
}

@test "reloads, resets and changes of rules against each other lose no rule, in the kernel or on the disk" {
	printf 'interface = in\nlimit = 500pps\n[block]\nsource = 203.0.113.1\n' >weir.conf
	start_run -c weir.conf
	# shellcheck disable=SC2153 # race sets it.
	add() { weir "$1" "10.$2.$((TURN / 256)).$((TURN % 256))" && echo >>added; }
	race 'reload reload' 'weir reset' 'add block 1' 'add allow 2' block_and_remove
	stop_run
	rules ".rules | length == 3 + $(wc -l <added)"
	as_if_rebooted
	start_run -c weir.conf
	rules ".rules | length == 3 + $(wc -l <added)"
	all_is_well
}

@test "a detach against everything else ends in a whole program or none" {
	start_run in --limit 500pps --enforce
	eventually test -s "state.$HOST/in.rules"
	unless_detached() { weir "$@" 2>"errors.$1" || grep -q 'not attached' "errors.$1"; }
	race 'weir detach' 'weir attach in' 'unless_detached reset' 'unless_detached block 203.0.113.1' 'unless_detached rules'
	weir attach in
	eventually all_is_well
	stop_run
}

@test "of two runs that start at once, one stays" {
	for number in 1 2; do
		nsenter --net="/run/netns/$HOST" "$WEIR" run in --state state >"output.$number" 2>&1 3>&- &
	done
	eventually grep -q 'another .weir run' output.1 output.2
	eventually grep -q ready output.1 output.2
	all_is_well
}

@test "a command that stalls with the lock holds up neither a conviction nor the end of run" {
	printf 'interface = in\nlimit = 500pps\nenforce = yes\n' >weir.conf
	start_run -c weir.conf
	on_host strace -o trace -e trace=fcntl -e inject=fcntl:signal=STOP:when=1 "$WEIR" reset 3>&- &
	eventually grep -q 'stopped by SIGSTOP' trace
	kill -HUP "$RUN_PID"
	is_in_line() { grep -qx weir-lock "/proc/$RUN_PID"/task/*/comm; }
	eventually is_in_line
	eventually convicts 203.0.113.1
	stop_run
	all_is_well
}
