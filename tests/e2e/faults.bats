#!/usr/bin/env bats
# bats file_tags=host-only
# After any fault, traffic flows, no rule is lost, and the next command works.
load common
load daemon

setup() {
	setup_host
	weir attach in
	weir block 192.0.2.1
	echo 198.18.0.0/15 >list
	weir block --file list
}

all_is_well() {
	test_run src={192.0.2.1,198.18.0.1,192.0.2.2} | holds '[.flows[].passed] == [0, 0, 1]'
	rules '[.rules[].key] | contains(["192.0.2.1/32", "list"])'
}

# strike_each_step FAULT SYSCALLS COMMAND...: injects the fault at the first such call, then the second, and so on.
strike_each_step() {
	local fault=$1 calls=$2 step status
	shift 2
	for ((step = 1; ; step += ${STRIDE:-1})); do
		status=0
		on_host strace -o trace -e "trace=$calls" -e "inject=$calls:$fault:when=$step" "$WEIR" "$@" >/dev/null 2>errors || status=$?
		all_is_well
		grep -qE 'INJECTED|killed by' trace || break
		[[ $fault == signal=* ]] || ((status == 0 || (status == 1 && $(wc -l <errors) == 1)))
	done
	((step > 1))
}

# bats test_tags=host-only
@test "a command that is killed at any step leaves the old state or the new one" {
	for command in 'attach in --width 512 --track src' reset 'block --file list' 'block --dport udp/7'; do
		# shellcheck disable=SC2086
		STRIDE=5 strike_each_step signal=KILL bpf $command
		# Netlink is where the program is swapped: before each request, and before each answer.
		# shellcheck disable=SC2086
		strike_each_step signal=KILL sendto $command
		# shellcheck disable=SC2086
		strike_each_step signal=KILL recvmsg $command
	done
	weir remove --dport udp/7
	all_is_well
}

# bats test_tags=host-only
@test "a kernel that runs out of memory at any step gets one line and changes nothing" {
	strike_each_step error=ENOMEM bpf block --file list
}

@test "a full descriptor table gets one line and changes nothing" {
	for files in 8 14 20 26 32 38 44 64; do
		status=0
		on_host prlimit --nofile=$files "$WEIR" block 203.0.113.1 2>errors || status=$?
		((status == 0 || (status == 1 && $(wc -l <errors) == 1)))
		rules "(.rules | length) == $((status ? 2 : 3))"
		((status)) || weir remove 203.0.113.1
		all_is_well
	done
}

@test "a result that cannot be written is an error" {
	to_full_disk() { weir rules >/dev/full; }
	refuses 1 'No space left' to_full_disk
}

@test "a list past the limit is refused in little memory, and the old one stays" {
	endless() { yes 10.0.0.1 | on_host prlimit --as=$((256 << 20)) "$WEIR" block --file - --name list; }
	refuses 2 'line 2000001: a list may have 2000000 entries' endless
	refuses 2 'longer than' weir block --file /dev/zero --name list
	all_is_well
}

# bats test_tags=host-only
@test "expiry does not depend on the caller's clocks" {
	weir block 203.0.113.1 --for 1h
	on_host unshare --time --monotonic 100000 --boottime 100000 "$WEIR" block 203.0.113.2 --for 1h
	FAKETIME_DONT_FAKE_MONOTONIC=1 on_host faketime '+2 years' "$WEIR" block 203.0.113.3 --for 1h
	test_run src=203.0.113.{1,2,3} | holds '[.flows[].passed] == [0, 0, 0]'
	rules '[.rules[].expires_in | numbers | select(. > 3500 and . <= 3600)] | length == 3'
}

# bats test_tags=host-only
@test "commands against each other, under traffic, leak no blocked packet and lose no count" {
	start_run in --limit 1Mpps --enforce
	weir reset
	send src=192.0.2.1,count=40000,pps=5000 src=198.18.0.0/15,count=40000,pps=5000 >result &
	sender=$!
	again() { while kill -0 $sender 2>/dev/null; do "$@" >/dev/null || touch failed; done; }
	block_and_remove() { weir block --dport udp/7 && weir remove --dport udp/7; }
	workers=()
	for job in 'weir attach in' 'weir block --file list' block_and_remove 'weir top --total'; do
		# shellcheck disable=SC2086
		again $job &
		workers+=($!)
	done
	wait $sender "${workers[@]}"
	[[ ! -e failed ]]
	holds '[.flows[].passed] == [0, 0]' <result
	weir status --json | holds '.interfaces[0] | .packets == 80000 and .dropped == 80000'
	all_is_well
}
