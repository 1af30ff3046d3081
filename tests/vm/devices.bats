#!/usr/bin/env bats
# What the guests have and a build machine may lack.
load ../e2e/common

setup() {
	[[ $WEIR_TEST_VM ]] || skip "this takes over eth0 and a CPU, so it runs only in a guest"
	setup_host
}
teardown() { [[ ! $WEIR_TEST_VM ]] || teardown_hosts; }

counted() { weir top --total --json | holds "[.keys[] | .key, .packets, .bytes] == $1"; }

@test "of many possible CPUs the last one counts, also once it is offline again" {
	local last
	last=$(grep -oE '[0-9]+$' /sys/devices/system/cpu/possible)
	((last >= 4 * $(nproc)))
	weir attach in
	test_run src=192.0.2.7,count=10,size=100 >/dev/null
	echo 1 >"/sys/devices/system/cpu/cpu$last/online"
	on_host taskset -c "$last" "$BUILD/tests/tools/traffic" --send out --peer in src=192.0.2.7,count=5,size=100
	echo 0 >"/sys/devices/system/cpu/cpu$last/online"
	counted '["192.0.2.7", 15, 1500]'
}

@test "virtio-net counts and drops in native mode" {
	# The NIC filters by the address that the frames go to.
	ip link set eth0 netns "$HOST" address 02:00:00:00:00:01 up
	ip link set eth1 netns "$HOST" up
	weir attach eth0 --mode native
	weir block 192.0.2.66
	traffic --send eth1 src=192.0.2.7,count=60,size=1514 src=192.0.2.66,count=40,size=60
	eventually counted '["192.0.2.7", 60, 90840, "192.0.2.66", 40, 2400]'
	status_holds '.dropped == 40'
}

@test "a bond counts what arrives on each of its links" {
	ip -n "$HOST" -batch - <<-EOF
		link add in2 type veth peer name out2
		link set out2 up
		link set in down
		link add bond type bond mode balance-xor
		link set in master bond
		link set in2 master bond
		link set bond up
	EOF
	weir attach bond 2>&1 | grep 'chooses generic mode'
	status_holds '.mode == "generic"'
	traffic --send out src=192.0.2.7,count=10,size=100
	eventually counted '["192.0.2.7", 10, 1000]'
	weir attach bond --mode native 2>&1 | grep leaks
	status_holds '.mode == "native"'
	traffic --send out src=192.0.2.7,count=10,size=100
	traffic --send out2 src=192.0.2.7,count=5,size=100
	eventually counted '["192.0.2.7", 25, 2500]'
	refuses 1 'in ' weir attach in
	weir detach
	weir status --json | holds '.interfaces == []'
}

@test "tagged frames count on an 802.1Q device and on the link beneath it" {
	ip -n "$HOST" -batch - <<-EOF
		link add link in name in.7 up type vlan id 7
		link add link out name out.7 up type vlan id 7
	EOF
	weir attach in.7
	traffic --send out.7 src=192.0.2.7,count=10,size=100
	traffic --send out src=192.0.2.8,count=5,size=100
	eventually counted '["192.0.2.7", 10, 1000]'
	weir detach
	weir attach in
	weir block 192.0.2.7
	traffic --send out.7 --peer in.7 src=192.0.2.7,count=10 src=192.0.2.8,count=5 | holds '[.flows[].passed] == [0, 5]'
}

@test "WireGuard counts and drops by the inner source" {
	local peer=$HOST-peer
	make_host "$peer"
	(umask 077 && wg genkey >near && wg genkey >far)
	# Both tunnels are made here, so their own packets go over this namespace's loopback.
	ip -n "$HOST" link add near type wireguard
	ip -n "$HOST" link add far type wireguard
	on_host wg set near private-key near listen-port 51001 peer "$(wg pubkey <far)" allowed-ips 192.0.2.7
	on_host wg set far private-key far peer "$(wg pubkey <near)" allowed-ips 192.0.2.1 endpoint 127.0.0.1:51001
	ip -n "$HOST" link set far netns "$peer"
	ip -n "$HOST" -batch - <<<$'address add 192.0.2.1/24 dev near\nlink set near up'
	ip -n "$peer" -batch - <<<$'address add 192.0.2.7/24 dev far\nlink set far up'
	weir attach near
	HOST=$peer on_host socat -u -b 72 /dev/zero,readbytes=720 UDP-SENDTO:192.0.2.1:9
	eventually counted '["192.0.2.7", 10, 1000]'
	weir block 192.0.2.7
	HOST=$peer on_host socat -u -b 72 /dev/zero,readbytes=360 UDP-SENDTO:192.0.2.1:9
	eventually status_holds '.dropped == 5 and .mode == "generic"'
}
