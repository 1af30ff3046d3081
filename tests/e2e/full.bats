#!/usr/bin/env bats
# bats file_tags=host-only
# Each table is filled to its limit. One more is refused, and all else goes on.
load common
load daemon
load faults

# addresses FIRST COUNT STRIDE: from 10.0.0.0 on.
addresses() {
	awk -v first="$1" -v count="$2" -v stride="$3" 'BEGIN {
		for (n = first; count--; n += stride) printf "%d.%d.%d.%d\n", 10 + n / 2^24, n / 2^16 % 256, n / 256 % 256, n % 256 }'
}

passed() { test_run "${@:2}" | holds "[.flows[].passed] == $1"; }

# Whatever is full, a program can be swapped, a gateway is guarded, and run saves it all and brings it back.
goes_on() {
	local before
	before=$(weir rules | wc -l)
	ip -n "$HOST" address add 198.18.0.9/24 dev in
	ip -n "$HOST" route add default via 198.18.0.254
	weir reset
	start_run in --limit 500pps --enforce
	stop_run
	as_if_rebooted
	start_run in
	[[ $(weir rules | wc -l) == "$before" ]]
	passed '[0, 0, 1, 1]' src={192.0.2.1,198.18.0.1,192.0.2.2,198.18.0.254}
}

@test "the most rules" {
	addresses 0 249998 2 | xargs -s 1800000 nsenter --net="/run/netns/$HOST" "$WEIR" block >/dev/null
	refuses 2 'more than 250000 rules' weir block 192.0.2.2
	goes_on
	passed '[0, 1, 0, 1]' src=10.{0.0.0,0.0.1,7.161.26,7.161.28}
	weir remove 10.0.0.0
	weir block 192.0.2.2
	passed '[1, 0]' src={10.0.0.0,192.0.2.2}
}

@test "the most rules with a MATCH" {
	weir block 10.0.{0..3}.{0..255} --dport udp/7 >/dev/null
	refuses 2 'more than 1024' weir allow --dport udp/9
	goes_on
	passed '[0, 0, 1]' src=10.0.{0.0,3.255,4.0},dport=udp/7
	weir remove 10.0.0.0 --dport udp/7
	weir block --dport udp/8
	passed '[1, 0]' src=10.0.0.0,dport=udp/{7,8}
}

@test "the most lists" {
	for number in {1..255}; do
		echo "10.0.0.$number" >"list$number"
		printf '[block]\nfile = list%d\n' "$number"
	done >weir.conf
	start_run in -c weir.conf
	stop_run
	refuses 2 'more than 256 lists' weir block --file list --name another
	weir block --file list
	passed '[0, 0, 1]' src=10.0.{0.1,0.255,1.0}
	all_is_well
	weir remove --name list1
	weir block --file - --name another <<<10.0.1.0
	passed '[1, 0]' src=10.0.{0.1,1.0}
}

# bats test_tags=host-only
@test "the most entries" {
	for number in 0 1 2 3; do
		addresses $((number * 4000000)) $((2000000 - !number)) 2 | weir block --file - --name "part$number"
	done
	refuses 2 '8000000 entries in all' weir block --file - --name another <<<192.0.2.2
	PATIENCE=120 goes_on
	passed '[0, 1, 0, 1]' src=10.{0.0.0,0.0.1,244.35.254,244.36.0}
	weir remove --name part0
	weir block --file - --name another <<<192.0.2.2
	passed '[1, 0]' src={10.0.0.0,192.0.2.2}
}

# bats test_tags=paced
@test "the most automatic rules" {
	local round=0
	start_run in --limit 2pps --action block --for 1h --enforce
	# Those that have a rule no longer hold a slot, so each round convicts others.
	is_full() { test_run "src=10.$((round++ % 256)).0.0,rotate=1000,count=20000" && grep -q '"full"' "events.$HOST"; }
	PATIENCE=120 eventually is_full
	weir rules --origin auto --json >convicted
	holds '.rules | length == 10000' <convicted
	passed '[100]' src=203.0.113.1,count=100
	all_is_well
	weir block 203.0.113.2
	kill_run
	start_run in --limit 2pps --action block --for 1h --enforce
	diff <(gojq '.rules[].key' convicted) <(weir rules --origin auto --json | gojq '.rules[].key')
	weir remove --auto >/dev/null
	eventually convicts 203.0.113.1
	all_is_well
}
