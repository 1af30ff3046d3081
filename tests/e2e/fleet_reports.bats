#!/usr/bin/env bats
# bats file_tags=host-only
# top, query and status with --fleet, and the ways to reach Redis.
load common
load fleet

@test "nodes of different sizes and seeds add up, for a user without privileges" {
	start_nodes a
	start_nodes b --width 256 --depth 2
	start_nodes c --width 65536 --track all
	spread "a b c" src=192.0.2.7,count=500,pps=5000 src=10.0.0.0/8,count=2000,pps=20000
	eventually fleet_holds '.packets == 7500' top --total
	fleet_holds '.keys[0] | .key == "192.0.2.7" and .packets_at_least > 1400 and .packets_at_least <= 1500 and
		.packets >= 1500' top --total
	fleet_holds '.keys | .[0].packets >= 1500 and .[1].packets_at_least == 0' query 192.0.2.7 2001:db8::1
	fleet_holds '.packets == 2500' top --total -i b
	fleet_holds '.keys[0].key == "192.0.2.0/24"' top --total --view net
	fleet_holds '.packets == 2500' top --total --view dport 2>notes
	grep -q "2 of the summaries are left out" notes
	on_host setpriv --inh-caps=-all --bounding-set=-all "$WEIR" status --fleet "$FLEET" --json |
		holds '(.nodes | map(.name) == ["a", "b", "c"] and all(.age < 10)) and
			(.interfaces | map(.packets) == [2500, 2500, 2500]) and .distinct > 1900'
	fleet status | grep -q "^c .* 2,500 "
}

@test "top reports the last second, or the seconds that cover an interval" {
	start_nodes "a b"
	send_to a src=192.0.2.1,count=100,pps=10000
	eventually fleet_holds '.seconds == 1 and .packets == 0' top
	eventually fleet_holds '.packets == 100' top --total
	sleep 1
	fleet top --interval 3s --json >interval &
	reader=$!
	sleep 0.5
	spread "a b" src=192.0.2.7,count=2000,pps=1000 &
	eventually fleet_holds '.seconds == 1 and .keys[0].key == "192.0.2.7" and .packets < 4000' top
	wait $! "$reader"
	holds '.seconds == 4 and .packets == 4000 and (.keys[0] | .packets >= 4000 and .packets_at_least <= 4000 and .packets_at_least > 3800)' <interval
}

@test "a node under a flood, with every view, uploads under 100 KB a second" {
	start_nodes a --track all --limit 400pps --limit net=400pps --limit dport=400pps
	received() { redis info stats | awk -F: '/^total_net_input_bytes/ { print $2 + 0 }'; }
	before=$(received) started=$(date +%s%N)
	send_to a src=10.0.0.0/8,sport=udp/any,dport=udp/any,count=90000,pps=30000 \
		src=2001:db8::,zipf=5000,size=900,count=90000,pps=30000
	sent=$(($(received) - before)) elapsed=$(($(date +%s%N) - started))
	# The time may begin and end with a summary.
	((sent > 30000 && sent <= (elapsed + 600000000) / 10000))
}

@test "a summary that Redis has garbled is left out, and one that is not renewed expires" {
	start_nodes "a b"
	send_to a src=192.0.2.7,count=10,pps=1000
	stop_node b
	redis set weir:1:src:total:b junk keepttl
	eventually fleet_holds '.packets == 10' top --total
	fleet top --total 2>&1 | grep -q "b is not a weir fleet digest"
	for key in $(redis keys '*'); do [[ $(redis pttl "$key") != -1 ]]; done
}

@test "a user, a password, a database, a prefix, IPv6 and a Unix socket" {
	redis acl setuser fleet on '>s3cr@t/%' '~edge:*' +eval +select +time +@read +@write -@dangerous
	redis acl setuser default off
	use_url 'redis://fleet:s3cr%40t%2F%25@[::1]/3?prefix=edge'
	start_nodes a --enforce
	fleet block 192.0.2.7
	eventually passes a 192.0.2.7 0
	printf '\xef\xbb\xbfs3cr@t/%%\r\n' >password
	weir status --fleet "unix://fleet@$PWD/redis.sock?db=3&prefix=edge" --fleet-password-file password --json |
		holds '.nodes[0].name == "a"'
	refuses 1 WRONGPASS weir top --fleet redis://fleet:s3cr-wrong@localhost
	echo 's3cr@t/% ' >password
	refuses 1 'ends with a blank' weir top --fleet redis://fleet@127.0.0.1 --fleet-password-file password
	refuses 1 NOAUTH weir top --fleet redis://127.0.0.1
	refuses 2 '--flet=redis://xxxxx@localhost' weir top --flet=redis://:s3cr@localhost
	kill_redis
	eventually grep -q "going on alone" errors.a
	run ! grep -a s3cr "/proc/$(<pid.a)/cmdline" errors.a events.a
}

@test "a node reaches a socket that belongs to another user" {
	chown nobody redis.sock
	chmod 700 redis.sock
	use_url "unix://$PWD/redis.sock"
	start_nodes a
	node_events a 'length == 1'
}

@test "wrong usage gets one line" {
	refuses 2 stunnel weir status --fleet rediss://localhost
	refuses 2 "redis://HOST:PORT" weir run in-a --state state --fleet localhost:6379
	refuses 2 "cannot name a node" weir run in-a --state state --fleet "$FLEET" --node "a b"
	refuses 2 "not both" fleet top --from file
	refuses 2 "no node named d" fleet top -i d
	refuses 1 "no node publishes" fleet top
	refuses 1 "127.0.0.1:1 cannot be reached" weir top --fleet redis://127.0.0.1:1
	weir status --json | holds '.interfaces == []'
}
