#!/usr/bin/env bats
# bats file_tags=paced
load common
load daemon

triggers='map(select(.event == "trigger"))'

@test "a source over its limit is held to it, and its neighbour loses nothing" {
	start_run in --limit 1kpps --enforce
	send src=192.0.2.7,count=6000,pps=6000 src=192.0.2.8,count=300,pps=300 src=10.0.0.0/8,count=20000,pps=20000 |
		holds '.flows[1].passed == 300 and .flows[2].passed == 20000'
	events ".[0] == {event: \"ready\"} and ($triggers | length == 1 and (.[0] |
		.view == \"src\" and .key == \"192.0.2.7\" and .action == \"limit\" and .enforced and .pps_at_least > 1000))"
	send src=192.0.2.7,count=12000,pps=6000 | holds '.flows[0].passed >= 1800 and .flows[0].passed <= .seconds * 1100'
	rules '.rules[0] | .key == "192.0.2.7/32" and .origin == "auto" and .expires_in <= 60 and .dropped > 9000'
	weir explain 192.0.2.7 --json | holds '.verdict == "limit" and .rule.pps_at_least > 1000'
	weir top --total --json | holds '.keys[0] | .key == "192.0.2.7" and .packets_at_least > 17900'
}

@test "without --enforce it reports the same, drops nothing, and ends with the peaks" {
	start_run in --limit 1kpps --action block
	test_run src=192.0.2.7,count=5000 | holds '.flows[0].passed == 5000'
	eventually events "${triggers}[0] | .key == \"192.0.2.7\" and .action == \"block\" and .enforced == false"
	test_run src=192.0.2.7,count=5000 | holds '.flows[0].passed == 5000'
	rules '.rules == []'
	weir explain 192.0.2.7 --json | holds '.verdict == "pass" and .observed.action == "block"'
	stop_run
	events '.[-1] | .event == "stop" and (.peaks[0] | .view == "src" and .key == "192.0.2.7" and .pps_at_least > 1000)'
	weir status --json | holds '.interfaces[0].dropped == 0'
}

@test "a rule is renewed while the excess lasts, and then released" {
	start_run in --limit 200pps --for 1s --action block --enforce
	test_run src=192.0.2.7,count=6000,pps=2000
	eventually events '.[-1] | .event == "release" and .reason == "expired" and .dropped > 3000'
	events "($triggers | length == 1) and any(.event == \"renew\" and .pps_at_least > 200)"
	test_run src=192.0.2.7,count=10 | holds '.flows[0].passed == 10'
}

@test "a source that rotates through its network is caught by a net limit" {
	start_run in --limit 1kpps --limit net=2kpps --action block --enforce
	test_run src=192.0.2.0/24,count=6000 src=2001:db8:1:2::/64,count=6000 src=198.18.0.0/24,count=1000
	eventually events "$triggers | map(.key) | sort == [\"192.0.2.0/24\", \"2001:db8:1:2::/64\"]"
	test_run src={192.0.2.9,2001:db8:1:2::9,198.18.0.9} | holds '[.flows[].passed] == [0, 0, 1]'
}

@test "allowed, blocked and guarded traffic convicts no network" {
	ip -n "$HOST" address add 10.9.0.2/24 dev in
	start_run in --limit net=1kpps --enforce
	weir allow 192.0.2.7
	weir block 198.18.0.7
	test_run src={192.0.2.7,198.18.0.7,10.9.0.2},count=5000 src=192.0.2.8,count=500
	test_run src=203.0.113.1,count=5000
	eventually events "$triggers | map(.key) == [\"203.0.113.0/24\"]"
}

@test "a gateway that comes later is guarded too" {
	start_run in --limit 500pps --action block --enforce
	test_run src=10.9.0.1,count=3000
	eventually rules '.rules | length == 1'
	ip -n "$HOST" address add 10.9.0.2/24 dev in
	ip -n "$HOST" route add default via 10.9.0.1
	passes() { test_run src=10.9.0.1 | holds '.flows[0].passed == 1'; }
	eventually passes
}

@test "after kill -9 traffic flows and the rules expire" {
	start_run in --limit 500pps --for 3s --action block --enforce
	test_run src=192.0.2.7,count=3000
	eventually rules '.rules | length == 1'
	kill -9 "$RUN_PID"
	test_run src=192.0.2.{7,8} | holds '[.flows[].passed] == [0, 1]'
	eventually rules '.rules == []'
	sleep 0.05
	test_run src=192.0.2.7 | holds '.flows[0].passed == 1'
}

@test "a new run adopts the rules, also with a larger cap, and only one runs at a time" {
	start_run in --limit 500pps --action block --enforce
	refuses 1 'another' weir run in
	test_run src=192.0.2.7,count=3000
	eventually rules '.rules | length == 1'
	kill -9 "$RUN_PID"
	wait "$RUN_PID" || true
	start_run --limit 500pps --action block --enforce --max-rules 20000
	eventually events '.[1] | .event == "adopt" and .key == "192.0.2.7"'
	test_run src=192.0.2.7,count=3000 | holds '.flows[0].passed == 0'
	events "$triggers == []"
}

@test "the cap is reported, and spares manual rules" {
	start_run in --limit 100pps --max-rules 3 --action block --enforce
	weir block 198.18.0.1
	test_run src=192.0.2.0,rotate=10,count=10000
	eventually events "map(select(.event == \"full\")) | length == 1"
	rules '[.rules[].origin] == ["manual", "auto", "auto", "auto"]'
}

@test "a rule that is removed just before run stops gets its release" {
	start_run in --limit 1kpps --action block --enforce
	test_run src=192.0.2.{7,8},count=20000
	eventually rules '.rules | length == 2'
	weir remove 192.0.2.7
	stop_run
	events 'map(select(.event == "release") | [.key, .reason]) == [["192.0.2.7", "removed"]]'
}

@test "a key that was removed is convicted again only on new evidence" {
	start_run in --limit 1kpps --action block --enforce
	test_run src=192.0.2.{7,8},count=20000
	eventually rules '.rules | length == 2'
	weir remove 192.0.2.7
	weir remove --auto
	eventually events 'map(select(.reason == "removed")) | length == 2'
	test_run src=192.0.2.7,count=500 src=192.0.2.8,count=5000 | holds '.flows[0].passed == 500'
	eventually rules '[.rules[].key] == ["192.0.2.8/32"]'
}

@test "limits on a port, for one key, serve the regulars first" {
	start_run in --limit dport:tcp/443=1kpps --enforce
	client=src=192.0.2.0,rotate=200,dport=tcp/443,flags=syn
	test_run $client,count=200,pps=400 src=198.18.0.1,dport=tcp/80,count=3000
	sleep 0.2
	flood=src=10.0.0.0/8,dport=tcp/443,flags=syn,pps=20000
	test_run $flood,count=10000
	eventually events "$triggers | map([.view, .key]) == [[\"dport\", \"tcp/443\"]]"
	test_run $flood,count=40000 $client,count=400,pps=200 |
		holds '.flows[1].passed >= 380 and .flows[0].passed + .flows[1].passed <= .seconds * 1200'
	weir remove --dport tcp/443
}

@test "it follows a reset, a second attach, and an interface that disappears and returns" {
	start_run in --limit 500pps --action block --enforce
	weir reset
	eventually convicts 192.0.2.1
	weir attach in --track dst --width 256 --seed 7
	eventually convicts 192.0.2.2
	ip -n "$HOST" link set in down
	ip -n "$HOST" link delete in
	eventually grep -q 'not watching in' "errors.$HOST"
	ip -n "$HOST" link add in up type veth peer name out
	eventually convicts 192.0.2.3
	rules '.rules | length == 3'
}

@test "a detach stands: it is the kill switch" {
	start_run in --limit 500pps --enforce
	weir detach
	eventually grep -q 'not watching in' "errors.$HOST"
	weir status --json | holds '.interfaces == []'
	weir attach in
	eventually convicts 192.0.2.1
}

@test "stacked interfaces and bad limits are refused" {
	ip -n "$HOST" link add name hub type bridge
	ip -n "$HOST" link set in master hub
	refuses 2 'count twice' weir run in hub --limit 1kpps
	refuses 2 'not a view' weir run in --limit source=1kpps
	refuses 2 'give a whole network' weir run in --limit net:10.1.0.1=1kpps
	refuses 2 'not a rate' weir run in --limit 1000
	refuses 2 'limit or block' weir run in --action drop
	refuses 1 'not attached' weir run
	weir status --json | holds '.interfaces == []'
}
