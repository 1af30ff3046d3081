#!/usr/bin/env bats
# bats file_tags=paced
# One limit across a fleet.
load common
load fleet

TRIGGERS='map(select(.event == "trigger"))'

@test "a source at 60% on each node is stopped on all within 2 s, and one at 20% is never touched" {
	start_nodes "a b c" --limit 1000pps --action block --enforce
	spread "a b c" src=192.0.2.7,pps=600,count=1800 src=198.51.100.9,pps=200,count=600
	for node in a b c; do
		# Two seconds of it are 1,200 packets.
		holds '.flows[0].passed <= 1200 and .flows[1].passed == 600' <"sent.$node"
		node_events "$node" "$TRIGGERS"' | length == 1 and (.[0] | .key == "192.0.2.7" and .origin == "fleet"
			and .pps_at_least > 1000)'
		node_rules "$node" '.rules | length == 1 and .[0].origin == "fleet"'
	done
}

# bats test_tags=host-only
@test "the nodes share a limit out by what each sees, and renew it while the sum is over" {
	start_nodes "a b c" --limit 1000pps --for 2s --enforce
	send_to a src=192.0.2.7,pps=900,count=5400 >sent.a &
	send_to b src=192.0.2.7,pps=450,count=2700 >sent.b
	wait $!
	# Up to two seconds pass whole, and two thirds of the limit after that.
	holds '.flows[0].passed | . > 3300 and . < 4700' <sent.a
	holds '.flows[0].passed | . > 1650 and . < 2350' <sent.b
	each "a b c" node_events 'map(.event) | index("renew") and index("release")'
	each "a b c" node_events "$TRIGGERS | length == 1"
}

@test "a source that moves from node to node under the limit is never convicted" {
	start_nodes "a b c" --limit 1000pps --enforce
	for node in a b c a b c; do
		send_to "$node" src=192.0.2.7,pps=600,count=300 | holds '.flows[0].passed == 300'
	done
	each "a b c" node_events "$TRIGGERS == []"
}

@test "a node that restarts or lags is not counted twice" {
	start_nodes "a b" --limit 1000pps --enforce
	send_to a src=192.0.2.7,pps=600,count=2400 >sent.a &
	sender=$!
	sleep 0.8
	stop_node a KILL
	launch a --limit 1000pps --enforce
	sleep 0.5
	kill -STOP "$(<pid.a)"
	sleep 1.5
	kill -CONT "$(<pid.a)"
	wait "$sender"
	holds '.flows[0].passed == 2400' <sent.a
	eventually fleet_holds '.packets == 2400 and .keys[0].packets == 2400' top --total
	each "a b" node_events "$TRIGGERS == []"
}

@test "two nodes of one name count as one, and say so" {
	start_nodes a --limit 1000pps --enforce
	launch b --limit 1000pps --enforce --node a
	spread "a b" src=192.0.2.7,pps=600,count=1200
	each "a b" node_events "$TRIGGERS == []"
	eventually grep -q "another node is named a too" errors.a
	fleet_holds '.nodes | length == 1' status
}

@test "one node's conviction reaches the others on their own terms, and remove --fleet lifts it" {
	start_nodes a --limit 1000pps --action block --enforce
	start_nodes b --limit 1000pps --action block
	start_nodes c --limit 1000pps --action block --enforce
	weir allow -i in-c 192.0.2.7
	send_to a src=192.0.2.7,pps=20000,count=2000 src=192.0.2.8,pps=20000,count=2000
	eventually node_events b "$TRIGGERS"' | length == 2 and all(.origin == "fleet" and .enforced == false)'
	eventually node_events c "$TRIGGERS"' | map(.key) == ["192.0.2.8"]'
	passes b 192.0.2.8 10
	passes c 192.0.2.7 10
	passes c 192.0.2.8 0
	fleet remove 192.0.2.8
	each "a c" passes 192.0.2.8 10
	passes a 192.0.2.7 0
	fleet remove --auto
	eventually passes a 192.0.2.7 10
}

@test "with Redis down, hung or restarted empty, a node goes on limiting, says so once, and rejoins" {
	start_nodes "a b" --limit 1000pps --action block --enforce
	kill_redis
	each "a b" node_events '.[-1].event == "fleet_lost"'
	send_to a src=192.0.2.1,pps=5000,count=5000 | holds '.flows[0].passed < 4000'
	start_redis
	each "a b" node_events 'any(.event == "fleet_rejoined")'

	kill -STOP "$REDIS_PID"
	send_to a src=192.0.2.2,pps=5000,count=5000 | holds '.flows[0].passed < 4000'
	each "a b" node_events '.[-1].event == "fleet_lost"'
	kill -CONT "$REDIS_PID"
	each "a b" node_events 'map(.event | select(startswith("fleet"))) | join(" ") == "fleet_lost fleet_rejoined fleet_lost fleet_rejoined"'
	[[ $(grep -c "going on alone" errors.a) == 2 && $(wc -l <errors.a) == 4 ]]

	spread "a b" src=192.0.2.3,pps=900,count=1800
	each "a b" passes 192.0.2.3 0
	kill -STOP "$REDIS_PID"
	stop_node a
}
