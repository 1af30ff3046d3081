#!/usr/bin/env bats
load common

@test "totals and a heavy source are exact over veth" {
	weir attach in
	send src=192.0.2.7,count=5000,size=100 src=10.0.0.0/8,count=4000,size=64 | holds '[.flows[].passed] == [5000, 4000]'
	weir status --json | holds '.interfaces[0] | .packets == 9000 and .bytes == 756000 and .mode == "native"'
	weir top --total --json | holds '.keys[0] | .key == "192.0.2.7" and .packets == 5000 and .packets_at_least == 5000'
}
