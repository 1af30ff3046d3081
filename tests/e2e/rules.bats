#!/usr/bin/env bats
# shellcheck disable=SC2016 # The dollars are jq's.
load common
load daemon

setup() {
	setup_host
	weir attach in
}

# verdicts FLOW...: prints how many of ten packets of each flow pass.
verdicts() { test_run "${@/%/,count=10}" | jq -c '[.flows[].passed]'; }

@test "a block drops its prefix on the wire, in both families, and counts" {
	weir block 192.0.2.77/24 2001:db8:1::/48 --comment 'why not'
	send src=192.0.2.7,count=30 src=192.0.3.7,count=20 src=2001:db8:1::9,count=7 src=2001:db8:2::9,count=5 |
		holds '[.flows[].passed] == [0, 20, 0, 5]'
	rules '.rules == [
		{key: "192.0.2.0/24", action: "block", origin: "manual", expires_in: null, dropped: 30, comment: "why not"},
		{key: "2001:db8:1::/48", action: "block", origin: "manual", expires_in: null, dropped: 7, comment: "why not"}]'
	weir status --json | holds '.interfaces[0] | .dropped == 37 and .packets == 62'
	weir query 192.0.2.7 --json | holds '.keys[0].packets == 30'
}

@test "an allow wins, whatever the prefix lengths and the order" {
	weir allow 10.0.0.0/8
	weir block 10.1.1.1 11.0.0.0/8
	weir allow 11.1.1.1
	[[ $(verdicts src=10.1.1.1 src=11.1.1.1 src=11.1.1.2) == '[10,10,0]' ]]
	weir explain 10.1.1.1 --json | holds '.verdict == "pass" and .rule.key == "10.0.0.0/8" and .other_rules[0].action == "block"'
	weir explain 11.1.1.2 --json | holds '.verdict == "drop" and .rule.dropped == 10 and .packets == 10'
	weir explain 12.0.0.1 --json | holds '.verdict == "pass" and .rule == null'
}

# bats test_tags=host-only
@test "rules expire in the kernel, and an expired address hides no live network" {
	weir block 192.0.2.0/24
	weir allow 192.0.2.7 --for 1s
	weir block 198.18.0.1 192.0.2.8 --for 1s
	weir block 198.18.0.2 --for 1h
	eventually rules '.rules | length == 2'
	sleep 0.05
	[[ $(verdicts src=192.0.2.7 src=192.0.2.8 src=198.18.0.1 src=198.18.0.2) == '[0,0,10,0]' ]]
	rules '.rules[1].expires_in | . > 3500 and . <= 3600'
}

# bats test_tags=host-only
@test "a limit passes its rate and a burst, in packets or in bits" {
	weir block 192.0.2.1 --limit 500pps
	weir block 192.0.2.2 --limit 4Mbps
	test_run src=192.0.2.1,count=4000,pps=2000 src=192.0.2.2,count=4000,pps=2000,size=1000 >result
	holds '(.seconds * 500) as $due | all(.flows[].passed; . >= 900 and . <= $due + 60)' <result
	weir explain 192.0.2.1 --json | holds '.verdict == "limit" and .rule.limit == "500pps"'
	rules --argjson run "$(cat result)" '[.rules[].dropped] == [$run.flows[] | .sent - .passed]'
}

# bats test_tags=host-only
@test "a limit is shared by the CPUs" {
	weir block 192.0.2.1 --limit 1kpps
	started=$(date +%s%N)
	for cpu in 0 $(($(nproc) - 1)); do
		on_host taskset -c "$cpu" "$BUILD/tests/tools/traffic" --run in src=192.0.2.1,count=10000,pps=5000 >>results &
	done
	wait
	jq -s . results | holds --argjson ms $((($(date +%s%N) - started) / 1000000)) \
		'[.[].flows[0].passed] | add | . >= 1800 and . <= $ms + 110'
}

@test "every field of a MATCH must hold" {
	weir block --sport udp/161
	weir block --sport udp/fragment --dst 198.51.100.0/24
	weir block --dport tcp/443 --tcp-flags syn
	weir block 203.0.113.0/24 --dport icmp
	weir block --dst 2001:db8::5
	weir allow 192.0.2.9 --sport udp/161
	[[ $(verdicts src=1.1.1.2,sport=udp/161 src=1.1.1.2,sport=tcp/161 src=1.1.1.2,dport=udp/161 \
		src=2001:db8::1,sport=udp/161 src=192.0.2.9,sport=udp/161) == '[0,10,10,0,10]' ]]
	[[ $(verdicts src=1.1.1.2,sport=udp/fragment src=1.1.1.2,sport=udp/fragment,dst=198.18.0.1) == '[0,10]' ]]
	[[ $(verdicts src=1.1.1.2,dport=tcp/443,flags={syn,syn+ack,ack} src=1.1.1.2,dport=tcp/80,flags=syn) == '[0,10,10,10]' ]]
	[[ $(verdicts src={203.0.113.5,203.0.114.5},dport=icmp src=203.0.113.5) == '[0,10,10]' ]]
	[[ $(verdicts src=2001:db8::1,dst=2001:db8::{5,6}) == '[0,10]' ]]
	weir remove --tcp-flags syn --dport tcp/443
	[[ $(verdicts src=1.1.1.2,dport=tcp/443,flags=syn) == '[10]' ]]
	rules '[.rules[].key] | length == 5 and index("--sport udp/161") and index("203.0.113.0/24 --dport icmp")'
}

@test "a thousand MATCH rules work, and more are refused" {
	weir block 10.0.{0..3}.{0..255} --dport udp/7 >/dev/null
	[[ $(verdicts src=10.0.{0.0,3.255,4.0},dport=udp/7 src=10.0.0.0) == '[0,0,10,10]' ]]
	refuses 2 'more than 1024' weir block --dport udp/8
}

@test "drops survive other changes, an attach and a reset" {
	weir block 192.0.2.7
	verdicts src=192.0.2.7
	weir block 192.0.2.8
	weir attach in --track all --width 512
	weir reset
	[[ $(verdicts src=192.0.2.7) == '[0]' ]]
	rules '[.rules[].dropped] == [20, 0]'
}

@test "a list is one row, and replaces its earlier self" {
	printf '192.0.2.1\n192.0.2.1\n198.18.0.0/15 ; note\n2001:db8::1-2001:db8::9\n' >bad.txt
	weir block --file bad.txt
	[[ $(verdicts src={192.0.2.1,198.19.1.1,2001:db8::9,2001:db8::a}) == '[0,0,0,10]' ]]
	rules '.rules | length == 1 and (.[0] | .key == "bad.txt" and .origin == "file" and .entries == 3 and .dropped == 30)'
	echo 192.0.2.2 | weir block --file - --name bad.txt
	[[ $(verdicts src=192.0.2.{1,2}) == '[10,0]' ]]
	echo 192.0.2.2 | weir allow --file - --name friends
	[[ $(verdicts src=192.0.2.2) == '[10]' ]]
	cp bad.txt friends
	refuses 2 'would replace the allow list' weir block --file friends
	weir remove --name friends
	weir remove --name bad.txt
	rules '.rules == []'
}

@test "a bad list is refused with its line, and the old one stays" {
	echo 192.0.2.1 >list
	weir block --file list
	printf '192.0.2.2\n# fine\n192.0.2.300\n' >list
	refuses 2 'list, line 3' weir block --file list
	printf '\n<!DOCTYPE html>\n' >list
	refuses 2 'line 2: this is an HTML page' weir block --file list
	: >list
	refuses 2 'is empty' weir block --file list
	refuses 2 'cannot open' weir block --file absent
	[[ $(verdicts src=192.0.2.{1,2}) == '[0,10]' ]]
}

# bats test_tags=host-only
@test "no packet slips through while a list is replaced again and again" {
	seq -f '10.0.0.%g' 250 >list
	weir block --file list
	send src=10.0.0.7,count=60000,pps=30000 >result &
	while kill -0 $! 2>/dev/null; do weir block --file list >/dev/null; done
	holds '.flows[0].passed == 0' <result
	weir status --json | holds '.interfaces[0].dropped == 60000'
}

@test "commands at once lose no rule" {
	for i in {1..12}; do weir block "192.0.2.$i" >/dev/null & done
	weir attach in --track all
	wait
	rules '.rules | length == 12'
}

guard_the_host() {
	ip -n "$HOST" address add 10.9.0.2/24 dev in
	ip -n "$HOST" route add default via 10.9.0.1
	ip -n "$HOST" route add 172.16.0.0/12 nexthop via 10.9.0.3 nexthop via 10.9.0.4
}

@test "no list drops the host's addresses, gateways, resolvers or logins" {
	guard_the_host
	echo 'nameserver 10.53.0.1 # ours' >resolv.conf
	printf '[7] [00100] [ts/0] [user    ] [pts/0       ] [10.7.0.1            ] [10.7.0.1       ] [2027-01-01T00:00:00,000000+00:00]\n' |
		utmpdump --reverse >utmp 2>/dev/null
	echo 10.0.0.0/8 >list
	SSH_CONNECTION='10.8.0.1 50000 10.9.0.2 22' on_host unshare --mount sh -c \
		'mount --bind resolv.conf /etc/resolv.conf && mount -t tmpfs none /run && cp utmp /run && "$0" block --file list' "$WEIR"
	[[ $(verdicts src=10.9.0.{1,2,3,4,5} src=10.{53,7,8}.0.1) == '[10,10,10,10,0,10,10,10]' ]]
	weir explain 10.9.0.1 --json | holds '.verdict == "pass" and .rule.comment == "a gateway"'
}

@test "a block that is wide or covers a guarded address needs --force" {
	guard_the_host
	refuses 2 'covers 10.9.0.1, a gateway' weir block 10.9.0.1
	ip netns exec "$HOST" sh -c 'echo 0 >/proc/sys/net/ipv4/nexthop_compat_mode'
	ip -n "$HOST" nexthop add id 1 via 10.9.0.9 dev in
	refuses 2 'a gateway' weir block ::ffff:10.9.0.9
	refuses 2 'wider than /8' weir block 192.0.2.1 64.0.0.0/7
	refuses 2 'wider than /16' weir block 2000::/15
	rules '.rules == []'
	weir block --dport udp/9
	[[ $(verdicts src=10.9.0.{1,5}) == '[10,0]' ]]
	weir block 10.9.0.0/24 --force
	[[ $(verdicts src=10.9.0.1) == '[0]' ]]
}

@test "ARP and neighbour discovery pass when all else is blocked" {
	make_host "$HOST-peer"
	ip -n "$HOST" link set out netns "$HOST-peer" name far up
	ip netns exec "$HOST" sh -c 'echo 0 >/proc/sys/net/ipv6/conf/in/disable_ipv6'
	ip netns exec "$HOST-peer" sh -c 'echo 0 >/proc/sys/net/ipv6/conf/far/disable_ipv6'
	ip -n "$HOST" -batch - <<<$'address add 192.0.2.1/24 dev in\naddress add 2001:db8::1/64 dev in nodad'
	ip -n "$HOST-peer" -batch - <<<$'address add 192.0.2.2/24 dev far\naddress add 2001:db8::2/64 dev far nodad'
	weir block 0.0.0.0/0 ::/0 --force
	resolves() {
		ip netns exec "$HOST-peer" bash -c "echo >/dev/udp/$1/9"
		ip -n "$HOST-peer" neighbour show "$1" | grep -q REACHABLE
	}
	eventually resolves 192.0.2.1
	eventually resolves 2001:db8::1
	eventually rules 'all(.rules[]; .dropped > 0)'
}

@test "--dry-run shows the change and makes none" {
	weir block 192.0.2.1
	[[ $(weir block 192.0.2.2 --for 10m --dry-run) == 'would add: block 192.0.2.2/32 for 10m 00s' ]]
	[[ $(weir remove 192.0.2.1 --dry-run) == 'would remove: block 192.0.2.1/32' ]]
	rules '[.rules[].key] == ["192.0.2.1/32"]'
}

@test "rules apply to each interface, or to the one that is named" {
	weir attach out
	weir block 192.0.2.1
	weir block 192.0.2.2 -i out
	[[ $(verdicts src=192.0.2.{1,2}) == '[0,10]' ]]
	traffic --run out src=192.0.2.{1,2},count=5 | holds '[.flows[].passed] == [0, 0]'
	rules '[.rules[] | .dropped, .only_on] == [15, null, 5, ["out"]]'
}

@test "an interface that lacks a rule is never said to have it" {
	weir block 192.0.2.1
	weir attach out 2>&1 | grep "out has none of the other interfaces' rules"
	weir rules | grep '192.0.2.1/32 .* only on in$'
	weir explain 192.0.2.1 | grep -x '192.0.2.1: drop; only on in'
	weir explain 192.0.2.1 --json | holds '.verdict == "drop" and .only_on == ["in"]'
	weir explain 192.0.2.2 --json | holds 'has("only_on") | not'
}

@test "a rule or list that is replaced is named" {
	weir block 192.0.2.{1,2} --json | holds '.replaced == []'
	weir block 192.0.2.{3,2} --limit 1kpps --for 1h --dry-run | grep -c -x 'would replace: block 192.0.2.2/32' | grep -x 1
	weir block 192.0.2.{3,2} --limit 1kpps --json | holds '[.replaced[] | .key, .action] == ["192.0.2.2/32", "block"]'
	weir allow 192.0.2.1 --json | holds '.replaced == []'
	echo 192.0.2.7 | weir block --file -
	echo 192.0.2.8 | weir block --file - | grep -x 'replaced: block list stdin (1 entry)'
}

@test "a comment stays text" {
	weir block 192.0.2.1 --comment $'"\e[2J\xff\n' | grep -F '"\x1b[2J\xff\x0a'
	weir rules | grep -F '"\x1b[2J\xff\x0a'
	rules '.rules[0].comment == "\"\u001b[2J\\xff\n"'
}

@test "bad input gets one line and changes nothing" {
	refuses 2 'not an address' weir block 192.0.2.1 example.org
	refuses 2 'looks like a mask' weir allow 192.0.2.0 255.255.255.0
	weir block 192.0.2.1 224.0.0.0 255.255.255.255 0.0.0.0 ::1 --force --dry-run
	refuses 2 'one unit twice' weir block 192.0.2.1 --limit 1kpps,2kpps
	refuses 2 'one --name' weir remove --name a --name b
	refuses 2 'views are given twice' weir attach in --track dst --track sport
	refuses 2 'leading zero' weir block 192.0.2.010
	refuses 2 'prefix length' weir block 192.0.2.0/33
	refuses 2 'not a rate' weir block 192.0.2.1 --limit 100
	refuses 2 'in bits' weir block 192.0.2.1 --limit 10MBps
	refuses 2 'not a duration' weir block 192.0.2.1 --for 10
	refuses 2 'names no protocol' weir block --dport 443
	refuses 2 'no packet matches' weir block --dport udp/53 --tcp-flags syn
	refuses 2 'give a prefix' weir block
	refuses 2 'unrecognized option' weir allow 192.0.2.1 --limit 1kpps
	refuses 2 '255 bytes' weir block 192.0.2.1 --comment "$(printf '%0300d' 1)"
	refuses 2 'cannot be empty' weir block --file - --name '' <<<192.0.2.1
	refuses 1 'no rule for exactly' weir remove 192.0.2.1
	refuses 1 'no list named' weir remove --name absent
	rules '.rules == []'
}
