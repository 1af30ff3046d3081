#!/usr/bin/env bats
# bats file_tags=paced
# block, allow and remove with --fleet.
load common
load fleet
load daemon

@test "rules and lists reach every node, also one that joins later, and go again" {
	start_nodes a --enforce
	printf '203.0.113.0/25\n2001:db8:bad::/48\n' >drop.txt
	fleet block 192.0.2.0/24 --for 1h --comment "a scanner"
	fleet allow 192.0.2.9
	fleet block --file drop.txt
	start_nodes b --enforce
	each "a b" node_rules '.rules | length == 3 and all(.origin == "fleet") and
		any(.comment == "a scanner" and .expires_in > 3500 and .expires_in <= 3600)'
	each "a b" passes 192.0.2.7 0
	each "a b" passes 192.0.2.9 10
	each "a b" passes 203.0.113.5 0
	fleet_holds '.rules | length == 3' rules

	fleet remove --name drop.txt --dry-run
	fleet remove 192.0.2.9
	each "a b" node_rules '.rules | length == 2 and any(.key == "192.0.2.0/24" and .dropped == 10)'
	fleet remove 192.0.2.0/24 --name drop.txt
	each "a b" node_rules '.rules == []'
	refuses 1 "no rule for exactly" fleet remove 192.0.2.0/24
}

@test "a node's own allows, lists, guards, cap and --enforce win" {
	ip -n "$HOST" address add 198.51.100.1/24 dev in-a
	ip -n "$HOST" route add default via 198.51.100.254
	start_nodes a --enforce
	start_nodes b
	start_nodes c --enforce --max-rules 1
	echo 192.0.2.7 >friends
	weir allow -i in-a --file friends
	echo 192.0.2.0/24 >friends
	fleet block --file friends
	fleet block 198.51.100.0/24
	fleet allow 203.0.113.1
	eventually node_rules a '.rules | length == 4'
	passes a 192.0.2.7 10
	passes a 192.0.2.8 0
	passes a 198.51.100.254 10
	passes a 198.51.100.253 0
	each "b c" node_rules '.rules | map(.action) == ["allow"]'
	eventually grep -q "need --enforce" errors.b
	eventually grep -q "raise --max-rules" errors.c
}

@test "no rule of a fleet cuts a node off from Redis" {
	ip -n "$HOST" route add local 203.0.113.6 dev lo
	ip -n "$HOST" address add 203.0.113.1/32 dev lo
	kill_redis
	start_redis --bind 203.0.113.6 --protected-mode no
	use_url redis://203.0.113.6
	start_nodes a --enforce
	fleet block 203.0.113.0/24
	eventually passes a 203.0.113.7 0
	weir block 192.0.2.7
	passes a 203.0.113.6 10
}

@test "what no node would take is refused" {
	printf '0.0.0.0/1\n128.0.0.0/1\n' >all
	refuses 2 "too wide" fleet block 0.0.0.0/0
	refuses 2 "too wide" fleet allow ::/0
	refuses 2 "covers every address" fleet block --file all
	refuses 2 "load it on each node" fleet allow --file all
	refuses 2 "leave out --force" fleet block 192.0.2.7 --force
	refuses 2 "leave out -i" fleet block 192.0.2.7 -i in-a
	[[ $(redis dbsize) == 0 ]]
}

@test "commands at the same time lose no rule" {
	for i in {1..12}; do
		fleet block "192.0.2.$i" &
		commands+=($!)
	done
	for command in "${commands[@]}"; do wait "$command"; done
	fleet_holds '.rules | length == 12' rules
}

@test "a Redis that restarts empty gets the rules back, beside one that was given meanwhile" {
	start_nodes a --enforce
	fleet block 192.0.2.1
	eventually passes a 192.0.2.1 0
	kill_redis
	start_redis
	eventually fleet_holds '.rules | length == 1' rules

	kill -STOP "$(<pid.a)"
	redis flushall
	fleet block 192.0.2.2
	kill -CONT "$(<pid.a)"
	start_nodes b --enforce
	each "a b" node_rules '.rules | map(.key) == ["192.0.2.1/32", "192.0.2.2/32"]'
}

@test "rules that Redis has garbled change nothing" {
	start_nodes a --enforce
	fleet block 192.0.2.1
	eventually passes a 192.0.2.1 0
	redis hset weir:1:rules version '00000000zzzzzzzz' charter junk
	eventually grep -q "keeping the fleet's rules" errors.a
	passes a 192.0.2.1 0
	refuses 2 "delete the key weir:1:rules" fleet block 192.0.2.2
	redis del weir:1:rules
	eventually fleet_holds '.rules | length == 1' rules
}

@test "a node that restarts without --enforce drops its fleet's blocks, even with Redis down" {
	start_nodes a --enforce
	fleet block 192.0.2.1
	eventually passes a 192.0.2.1 0
	stop_node a
	kill_redis
	passes a 192.0.2.1 0
	launch a
	eventually passes a 192.0.2.1 10
}

@test "a node that restarts outside its fleet loses the fleet's rules and convictions, and keeps its own" {
	start_nodes "a b" --enforce --limit 500pps
	fleet block 203.0.113.0/24 --for 1h
	fleet allow 192.0.2.9
	weir block -i in-a 192.0.2.1
	convicted() { send_to b src=192.0.2.7,count=2000,pps=4000 && node_rules a '.rules | length == 4'; }
	eventually convicted
	stop_node a
	start_run in-a --enforce --limit 500pps
	node_rules a '.rules | map(.key) == ["192.0.2.1/32"]'
	passes a 203.0.113.1 10
	eventually grep -q "removed 3 of a fleet's rules from in-a" "errors.$HOST"
	node_rules b '.rules | length == 3'
}

@test "a reload that drops the fleet keeps its rules, and an interface that leaves the file loses them" {
	printf 'interface = in-a in-b\nenforce = yes\nfleet = %s\n' "$FLEET" >weir.conf
	start_run -c weir.conf
	fleet block 203.0.113.0/24
	each "a b" passes 203.0.113.1 0
	printf 'interface = in-a\nenforce = yes\n' >weir.conf
	reload reload
	passes a 203.0.113.1 0
	passes b 203.0.113.1 10
}
