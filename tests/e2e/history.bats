#!/usr/bin/env bats
# bats file_tags=paced
# shellcheck disable=SC2016 # jq and other shells do the expanding.
load common
load daemon

last() { weir top --last "$1" --json | holds "$2"; }

@test "a window holds what came in it, exactly, and slides" {
	weir attach in
	test_run src=192.0.2.9,count=77
	start_run in
	test_run src=192.0.2.1,count=3000,size=100
	last 5m '.packets == 3000 and .seconds < 300 and (.keys | length == 1) and (.keys[0] | .packets == 3000 and .packets_at_least == 3000 and .bytes == 300000)'
	eventually last 1s '.packets == 0 and .seconds >= 1'
	test_run src=192.0.2.2,count=500
	weir query --last 1h --view net --json 192.0.2.0 10.0.0.0 | holds '[.keys[].packets] == [3500, 0] and .seconds >= 1'
	weir top --last 1h -i in | grep -q 192.0.2.2
}

@test "bounds and totals hold when slices are cut during a flood" {
	start_run in
	send src=10.0.0.0/8,count=150000,pps=100000 src=192.0.2.1,count=30000,pps=20000 >sent 3>&- &
	while kill -0 $! 2>/dev/null; do weir top --last 1s >/dev/null; done
	weir query --last 1h --json 192.0.2.1 | holds --argjson truth "$(weir query --json 192.0.2.1)" '.packets == $truth.packets and
		(.keys[0] | .packets >= $truth.keys[0].packets_at_least and .packets_at_least <= 30000 and .packets_at_least > 25000)'
}

@test "a new view leaves the others' history, and a reset clears it" {
	start_run in
	test_run src=192.0.2.1,count=100
	weir attach in --track src,dport
	test_run src=192.0.2.1,count=10
	last 1h '.packets == 110'
	weir top --last 1h --view dport --json | holds '.packets == 10'
	refuses 2 'does not track the dst view' weir top --last 1h --view dst
	weir reset
	test_run src=192.0.2.1,count=5
	last 1h '.packets == 5'
}

@test "the interfaces of two runs add up, and -i picks one" {
	start_run in
	on_host "$WEIR" run out --state second >second.events 2>&1 3>&- &
	eventually grep -q ready second.events
	test_run src=192.0.2.1,count=100
	traffic --run out src=192.0.2.1,count=20
	last 1h '.keys[0].packets == 120'
	weir top --last 1h -i out --json | holds '.packets == 20'
}

@test "without a run in this namespace it says so" {
	start_run in
	make_host "$HOST-twin"
	HOST=$HOST-twin
	weir attach in
	refuses 1 'start one with `weir run in`' weir top --last 5m
	start_run in --history off
	refuses 1 'keeps the history of in' weir query --last 5m 192.0.2.1
	refuses 2 'one of --last' weir top --last 5m --total
	refuses 2 'no other source' weir top --last 5m --from file
	refuses 2 'not a duration' weir top --last 5
}

@test "only root gets an answer" {
	start_run in
	ask() { head -c 16 /dev/zero | on_host "$@" socat -t 10 - ABSTRACT-CONNECT:weir/history/v1/0,shut-none 2>/dev/null | wc -c; }
	(($(ask) > 0))
	(($(ask setpriv --reuid 65534) == 0))
}
