#!/usr/bin/env bats
load common

@test "totals and a heavy source are exact over veth" {
	weir attach in
	send src=192.0.2.7,count=5000,size=100 src=10.0.0.0/8,count=4000,size=64 | holds '[.flows[].passed] == [5000, 4000]'
	weir status --json | holds '.interfaces[0] | .packets == 9000 and .bytes == 756000 and .mode == "native"'
	weir top --total --json | holds '.keys[0] | .key == "192.0.2.7" and .packets == 5000 and .packets_at_least == 5000'
}

@test "a source that arrives on two CPUs is summed" {
	local cpu
	(($(nproc) > 1)) || skip "this machine has one CPU"
	weir attach in
	for cpu in 0 1; do
		on_host taskset -c $cpu "$BUILD/tests/tools/traffic" --send out --seed $cpu \
			src=2001:db8::7,count=3000,size=200 src=10.0.0.0/8,count=2000,size=60 >/dev/null 3>&- &
		senders+=($!)
	done
	wait "${senders[@]}"
	status_holds '.packets == 10000 and .bytes == 1440000 and (.distinct - 4001 | fabs) < 200'
	weir top --total --view net --json |
		holds '.keys[0] | .key == "2001:db8::/64" and .packets == 6000 and .packets_at_least == 6000 and .bytes == 1200000'
}

# The flows take turns, so a total says what each source has sent: the flood one packet, the others a 40th.
# shellcheck disable=SC2016 # The variables are jq's.
read_while_flowing() {
	local round before
	for ((round = 0; round < 8; round++)); do
		before=$(weir status --json)
		weir top -n 3000 --total --json | holds --argjson before "$before" '
			(.packets / 40 + 1) as $most | ($before.interfaces[0].packets / 40 - 2) as $least |
			all(.keys[]; .packets_at_least <= .packets_likely and .packets_likely <= .packets and
				if .key | startswith("10.") then .packets_at_least <= 1
				else .packets_at_least <= $most and .packets >= $least end)'
		weir top -n 3000 --interval 20ms --json | holds '(.packets / 40 + 2) as $most |
			all(.keys[]; .packets_at_least <= if .key | startswith("10.") then 1 else $most end)'
	done
}

@test "bounds hold while traffic flows and two readers read" {
	weir attach in
	traffic --send out src=192.0.2.0,rotate=20,count=10000000,pps=50000 \
		src=10.0.0.0,rotate=10000000,count=10000000,pps=50000 >/dev/null 3>&- &
	eventually status_holds '.packets > 10000'
	read_while_flowing 3>&- &
	reader=$!
	read_while_flowing
	wait $reader
}

@test "an interval shows who is loud now, and the total who was" {
	weir attach in
	test_run src=192.0.2.1,count=20000 >/dev/null
	traffic --send out src=192.0.2.2,count=15000,pps=50 >/dev/null 3>&- &
	eventually status_holds '.packets > 20000'
	weir top --interval 500ms --json | holds '[.keys[].key] == ["192.0.2.2"] and .keys[0].packets >= .packets and .keys[0].packets_at_least <= .packets'
	weir top --total --json | holds '[.keys[].key] == ["192.0.2.1", "192.0.2.2"]'
}

# bats test_tags=host-only
@test "a lone source's bounds hold the interval's total, however fast it sends" {
	weir attach in
	traffic --run in src=192.0.2.2,count=50000000 >/dev/null 3>&- &
	eventually status_holds '.packets > 1000'
	for _ in {1..20}; do
		# One packet at each edge may be between its cells and its slot.
		weir top --interval 20ms --json | holds '.packets + 2 >= (.keys[0].packets_at_least // 0) and .packets - 2 <= (.keys[0].packets // 0)'
	done
}

@test "query takes 100,000 keys from stdin, and keeps their order" {
	weir attach in
	test_run src=10.0.0.0,rotate=1000,count=3000 >/dev/null
	awk 'BEGIN { for (i = 99999; i >= 0; i--) printf "10.%d.%d.%d\n", i / 65536, i / 256 % 256, i % 256 }' >keys
	weir query --json <keys >report
	grep -oE '10\.[0-9]+\.[0-9]+\.[0-9]+' report | cmp - keys
	holds '.packets == 3000 and all(.keys[:-1000][]; .packets_at_least == 0) and
		all(.keys[-1000:][]; .packets_at_least <= 3 and .packets >= 3)' <report
}

@test "each view has its own keys, and --by bytes its own order" {
	weir attach in --track all
	send src=192.0.2.7,dst=198.51.100.9,sport=udp/161,dport=udp/4000,count=30,size=60 \
		src=2001:db8::7,dst=2001:db8:9::9,dport=tcp/443,count=10,size=1500 >/dev/null
	for view in src net dst sport dport; do
		weir top --total --view $view --json
	done | jq -s . | holds 'map([.keys[].key]) == [["192.0.2.7", "2001:db8::7"], ["192.0.2.0/24", "2001:db8::/64"],
		["198.51.100.9", "2001:db8:9::9"], ["udp/161", "tcp/40000"], ["udp/4000", "tcp/443"]]'
	weir top --total --by bytes -n 1 --json | holds '[.keys[] | .key, .bytes] == ["2001:db8::7", 15000]'
	weir top --total | grep -E '^192\.0\.2\.7 +30 .*pps .* 75\.0% +exact$'
}

@test "the default views take at most 1 MB a CPU" {
	local cpus
	cpus=$(($(grep -oE '[0-9]+$' /sys/devices/system/cpu/possible) + 1))
	weir attach in
	bpftool -j prog show id "$(program_id)" | jq '.map_ids[]' | xargs -n 1 bpftool -j map show id | jq -s . |
		holds "map(.bytes_memlock) | add / $cpus | . > 262144 and . <= 1000000"
}

@test "query reads an address as servers log it, and says what a protocol without a port is" {
	weir attach in --track src,dport
	test_run src=192.0.2.7,dport=tcp/443,count=5 >/dev/null
	weir query ::ffff:192.0.2.7 --json | holds '.keys[0] | .key == "192.0.2.7" and .packets == 5'
	weir query --view dport tcp 2>&1 | grep 'give a port'
	[[ -z $(weir query --view dport tcp/443 icmp udp/fragment 2>&1 >/dev/null) ]]
}
