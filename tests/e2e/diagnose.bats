#!/usr/bin/env bats
# bats file_tags=paced
load common

FLOOD=src=100.64.0.0/10,sport=udp/389,dport=udp/any,dst=203.0.113.1,size=1200
CLIENTS=src=192.0.2.0,rotate=20,dport=tcp/443,dst=203.0.113.1

program() { on_host ip -j link show in | jq '.[0].xdp.prog.id'; }
program_is_not() { [[ $(program) != "$1" ]]; }
is_sampling() {
	local map
	for map in $(bpftool -j prog show id "$(program)" | jq '.map_ids[]'); do
		bpftool map show id "$map" | grep -q weir_samples && return
	done
	return 1
}

# begin FILE OPTION...: a long diagnosis in the background, which is sampling on return.
begin() {
	local before
	before=$(program)
	nsenter --net="/run/netns/$HOST" "$WEIR" diagnose --interval 10m --json "${@:2}" >"$1" 3>&- &
	eventually program_is_not "$before"
	# This waits for the lock, which the diagnosis holds until it has read its counters.
	weir attach in >/dev/null
}

end() { kill -INT "$1" && wait "$1"; }

@test "a capture's findings are what block takes, and the pasted command stops the flood" {
	traffic --write a.pcap "$FLOOD,count=1900" "$CLIENTS,count=100"
	weir diagnose a.pcap --json | holds '.packets == 2000 and (.findings | length == 1) and (.findings[0] |
		.share == 0.95 and .match == ["--dst", "203.0.113.1/32", "--sport", "udp/389"] and .limit == null)'
	weir attach in
	eval "$(weir diagnose a.pcap | sed -n '/^#/,$p')"
	send "$FLOOD,count=200" "$CLIENTS,count=100" | holds '[.flows[].passed] == [0, 100]'
}

@test "a match that real clients share is offered as a limit, on lines that a shell joins" {
	traffic --write a.pcap src=2001:db8::/32,dport=tcp/443,flags=syn,count=2000
	weir diagnose a.pcap --json | holds '.findings[0] | .limit == "100pps" and (.match | index("--limit") | not)'
	weir attach in
	eval "$(weir diagnose a.pcap | sed -n '/^#/,$p')"
	weir rules --json | holds '[.rules[].action] == ["limit"]'
}

# bats test_tags=host-only
@test "real floods fit one screen, and ordinary captures give no finding" {
	needs_captures
	for file in "$CAPTURES"/floods/*; do
		weir diagnose "$file" >screen
		grep -q '^weir block' screen
		(($(wc -l <screen) <= 23 && $(wc -L <screen) < 80))
	done
	for file in "$CAPTURES"/links/*.pcap*; do
		weir diagnose "$file" --json | holds '.findings == []'
	done
}

# bats test_tags=host-only
@test "a capture larger than the sample keeps its totals and its late flood" {
	traffic --write a.pcap "$CLIENTS,count=60000" "$FLOOD,count=40000,start=1s"
	weir diagnose a.pcap --json --write sample.pcap |
		holds '.packets == 100000 and .sampled == 32768 and (.findings[0].share - 0.4 | fabs) < 0.02'
	weir replay sample.pcap --json | holds '.packets == 32768'
}

# bats test_tags=host-only
@test "the sample does not favour a source" {
	traffic --write a.pcap src=100.64.0.0,zipf=100000,count=200000
	share=$(weir replay a.pcap --json | jq '.keys[0].packets / .packets')
	weir diagnose a.pcap --json | holds "any(.sources[]; .key == \"100.64.0.0\" and (.share - $share | fabs) < 0.01)"
}

@test "live, it sees dropped packets in any view, writes them, and stops sampling after Ctrl-C" {
	weir attach in --track src
	weir block 100.64.0.0/10
	run ! is_sampling
	begin report --write sample.pcap
	is_sampling
	send "$FLOOD,count=19000" "$CLIENTS,count=1000" | holds '.flows[0].passed == 0'
	end $!
	holds '.packets == 20000 and (.distinct - 19000 | fabs) < 2000' <report
	holds '.findings[0] | .match[-1] == "udp/389" and (.share - 0.95 | fabs) < 0.02' <report
	run ! is_sampling
	weir status --json | holds '.interfaces[0].packets == 20000'
	weir diagnose sample.pcap --json | holds '.findings[0].match[-1] == "udp/389"'
	tcpdump -nr - <sample.pcap | grep -c '\.389 > 203.0.113.1.* length 1158'
}

@test "two diagnoses at once each get their own time, whichever ends first" {
	weir attach in
	begin first
	first=$!
	send "$FLOOD,count=1000"
	sleep 0.1 # Samples are stamped in jiffies.
	begin second -i in
	second=$!
	weir diagnose --interval 10ms --json | holds '.packets == 0 and .findings == []'
	send "$CLIENTS,count=500"
	end "$first"
	send "$CLIENTS,count=500"
	end "$second"
	holds '.packets == 1500 and (.findings | length == 1)' <first
	holds '.packets == 1000 and .findings == []' <second
	run ! is_sampling
}

@test "a detach in the middle keeps the sample, and attaches nothing again" {
	weir attach in
	begin report
	send "$FLOOD,count=1000"
	weir detach
	end $!
	holds '.packets == 1000' <report
	weir status --json | holds '.interfaces == []'
}

@test "wrong usage gets one line" {
	traffic --write a.pcap count=10
	refuses 1 'not attached' weir diagnose
	refuses 2 'not both' weir diagnose a.pcap -i in
	refuses 2 'needs a capture' weir diagnose --filter udp
	refuses 2 'the capture itself' weir diagnose a.pcap --write a.pcap
	refuses 2 'missing/sample.pcap' weir diagnose --write missing/sample.pcap
}

@test "a snap length that hides the flags is named" {
	traffic --write whole.pcap src=192.0.2.7,dport=tcp/443,flags=syn,size=100,count=1
	# snapped BYTES: the same record, with only so many captured.
	snapped() { head -c 32 whole.pcap && printf '%b\0\0\0' "\\0$(printf %o "$1")" && tail -c +37 whole.pcap | head -c $((4 + $1)); }
	for bytes in 20 34 47; do
		snapped $bytes | weir diagnose - 2>&1 | grep 'the snap length cuts off'
	done
	[[ -z $(snapped 48 | weir diagnose - 2>&1 >/dev/null) ]]
}
