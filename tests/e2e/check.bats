#!/usr/bin/env bats
# `weir check` predicts what `weir attach` then does.
load common

# finds INTERFACE TOPIC LEVEL WORDS: the report in $output has such a finding.
finds() {
	# shellcheck disable=SC2016
	holds --arg interface "$1" --arg topic "$2" --arg level "$3" --arg words "$4" \
		'any(.findings[]; (.interface // "host") == $interface and .topic == $topic and .level == $level
			and ("\(.message); \(.remedy)" | contains($words)))' <<<"$output"
}

check() {
	local status=$1
	shift
	run "-$status" --separate-stderr weir check --json "$@"
	holds "(.ok == ($status == 0)) and all(.findings[]; .level == \"ok\" or .remedy)" <<<"$output"
}

as_nobody() { on_host setpriv --reuid 65534 --regid 65534 --clear-groups /proc/self/fd/9 "$@" 9<"$WEIR"; }

attach_stranger() {
	clang -O2 -target bpf -c -x c -o stranger.o - <<<'__attribute__((section("xdp"))) int stranger(void) { return 2; }'
	on_host ip link set dev "$1" "$2" object stranger.o section xdp
}

@test "a veth is fit for native mode, and checking changes nothing" {
	on_host ip -details link >before
	check 0 in
	finds host kernel ok "accepts the program"
	finds host privileges ok enough
	finds in mode ok "veth has native XDP"
	finds in program ok none
	finds in mtu ok 1500
	finds in queues ok "for receiving"
	finds in link ok bounce
	on_host ip -details link | diff before -
	weir attach in | grep native
	check 0 in
	finds in program ok "weir is attached, in native mode"
}

@test "people get a table, with each remedy under its finding" {
	on_host ip link set in down
	run -0 weir check in
	[[ $output =~ warning\ +link\ +it\ is\ down[^$'\n']*$'\n'\ +-\>\ .ip\ link\ set\ in\ up. ]]
}

@test "links without native XDP are foreseen, each with a better place" {
	on_host ip tuntap add tunnel mode tun
	on_host ip link add bridge0 type bridge
	on_host ip link add upper link out type macvlan
	check 0
	finds tunnel mode warning "generic mode"
	finds bridge0 mode warning "its ports"
	finds upper mode warning "attach to out"
	holds 'all(.findings[]; .interface != "lo")' <<<"$output"
	for link in tunnel bridge0 upper; do
		check 0 "$link" --mode generic
		weir attach "$link" | grep generic
	done
}

# Linux 6.1 does not say which links have native XDP.
# bats test_tags=host-only
@test "native mode where there is none is an error" {
	on_host ip tuntap add tunnel mode tun
	check 1 tunnel --mode native
	finds tunnel mode error "--mode generic"
	run -1 weir attach tunnel --mode native
}

@test "another's program is an error where its interface is named, and the remedy works" {
	attach_stranger in xdpgeneric
	check 1 in
	finds in program error "ip link set dev in xdpgeneric off"
	# shellcheck disable=SC2154
	[[ ${#stderr_lines[@]} == 1 && $stderr == *"attach would fail"*stranger* ]]
	check 0
	finds in program error stranger
	run -1 weir attach in
	on_host ip link set dev in xdpgeneric off
	check 0 in
}

@test "a program on the link above is an error" {
	on_host ip link add upper link in type macvlan
	attach_stranger upper xdpgeneric
	check 1 in
	finds in stacking error "beneath upper"
	run -1 weir attach in
}

@test "an offload that hides tags is named, and the remedy works" {
	check 0 in
	finds in offloads ok "ethtool -K in rx-vlan-hw-parse off"
	on_host ethtool -K in rx-vlan-hw-parse off
	check 0 in
	[[ $output != *rx-vlan-hw-parse* ]]
}

# This size does not fit a guest, with its 32 possible CPUs.
# bats test_tags=host-only
@test "the memory is what the kernel then takes, and a size that cannot fit is an error" {
	check 0 in --track all --width 65536
	megabytes=$(jq -r '.findings[] | select(.topic == "memory") | .message | capture("(?<n>.*) MB").n' <<<"$output")
	weir attach in --track all --width 65536
	maps=$(bpftool -j prog show id "$(on_host ip -j link show in | jq '.[0].xdp.prog.id')" | jq -c .map_ids)
	bpftool -j map show | holds "[.[] | select(.id | IN(${maps}[])) | .bytes_memlock] | add / 1e6 / $megabytes |
		. > 0.95 and . < 1.05"
	check 1 in --track all --width 16777216 --depth 32
	finds host memory error "choose a smaller size"
}

@test "without root it reports what it can" {
	weir attach out
	run -0 as_nobody check --json in out
	finds host privileges warning sudo
	finds host kernel ok "recent enough"
	finds in mode ok "native XDP"
	finds in program ok none
	finds out program warning "check as root"
}

@test "a root without the capabilities is an error" {
	run -1 --separate-stderr on_host setpriv --bounding-set -net_admin "$WEIR" check --json in
	finds host privileges error "lacks CAP_NET_ADMIN"
	run -1 on_host setpriv --bounding-set -net_admin "$WEIR" attach in
}

@test "an unknown interface is bad input" {
	refuses 2 'no interface "nope"' weir check nope
}

@test "a configuration gives the interfaces and the size, and options override it" {
	printf '%s\n' '[run]' 'interface = in' 'interface = later' 'width = 4096' 'limit = 5kpps' >weir.conf
	check 0 -c weir.conf
	finds host config ok "limits: 1 (only observed)"
	finds host memory ok "4096 x 4"
	finds in mode ok native
	finds later link warning "wait for it"
	check 0 -c weir.conf --width 512 out
	finds host memory ok "512 x 4"
	holds '[.findings[].interface] | unique == [null, "out"]' <<<"$output"
}

@test "a bad configuration is refused with its line" {
	printf '%s\n' '[run]' 'limit = fast' >weir.conf
	refuses 2 'line 2' weir check -c weir.conf
	refuses 2 missing.conf weir check -c missing.conf
}
