#!/usr/bin/env bats
# bats file_tags=paced
load common
load daemon

@test "rules and lists come back after kill -9 and a reboot, with expiry and comments" {
	start_run in --limit 500pps --enforce
	printf '100.64.0.0/16\n2001:db8::/32\n' >drop.txt
	after_saving weir block --file drop.txt
	after_saving weir block 192.0.2.0/24 --for 1h --limit 5kpps --comment 'a "flood"'
	after_saving weir block 192.0.2.99 --for 2s
	test_run src=198.51.100.7,count=5000
	after_saving weir allow 100.64.0.1
	kill_run
	rm drop.txt
	eventually rules 'all(.rules[]; .key != "192.0.2.99/32")'
	as_if_rebooted
	start_run in
	rule_keys drop.txt 192.0.2.0/24 100.64.0.1/32
	rules '.rules[] | select(.action == "limit") | .comment == "a \"flood\"" and .limit == "5kpps" and .expires_in > 3400 and .expires_in < 3600'
	test_run src=100.64.0.1,count=1 src=100.64.0.2,count=1 src=2001:db8::1,count=1 | holds '[.flows[].passed] == [1, 0, 0]'
	eventually events '.[1] | .event == "restore" and .interface == "in" and .rules == 3'
}

@test "a change just before a detach is saved" {
	for round in 1 2 3; do
		start_run in
		after_saving weir block 192.0.2.9
		weir remove 192.0.2.9
		weir allow "198.51.100.$round"
		weir detach
		stop_run
	done
	start_run in
	rule_keys 198.51.100.{1,2,3}/32
}

@test "a run that hangs does not keep detach from working" {
	start_run in
	kill -STOP "$RUN_PID"
	weir block 192.0.2.9
	weir detach 2>note
	grep 'does not keep up' note
	weir status --json | holds '.interfaces == []'
}

@test "what changes while run is stopped is neither undone nor lost" {
	start_run in
	weir block 192.0.2.1 192.0.2.2
	stop_run
	weir remove 192.0.2.1
	weir block 192.0.2.3
	weir reset
	weir attach in --seed 5 --track all
	start_run in
	rule_keys 192.0.2.2/32 192.0.2.3/32
	stop_run
	weir detach
	start_run in
	rule_keys 192.0.2.2/32 192.0.2.3/32
	weir remove 192.0.2.2 192.0.2.3
	stop_run
	weir detach
	start_run in
	rule_keys
}

@test "a fresh attach with rules of its own gets the saved ones too, and its own win" {
	start_run in
	weir block 192.0.2.1 192.0.2.2 --comment old
	stop_run
	weir detach
	weir attach in
	weir block 192.0.2.2 192.0.2.3 --comment new
	start_run in
	rules '[.rules[].comment] == ["old", "new", "new"]'
}

@test "a detach says what it discards, and leaves the saved file alone" {
	start_run in
	after_saving weir block 192.0.2.1 192.0.2.2
	after_saving weir block --file - --name feed <<<$'100.64.0.1\n100.64.0.9'
	cp "state.$HOST/in.rules" before
	run -0 weir detach
	[[ $output == *'2 rules, 1 list (2 entries)'*restore* ]]
	eventually grep -q 'not watching in' "errors.$HOST"
	cmp before "state.$HOST/in.rules"
	weir attach in
	eventually rule_keys 192.0.2.1/32 192.0.2.2/32 feed
}

@test "an interface that returns gets its saved and configured rules, and only the first are saved" {
	printf '[block]\nsource = 192.0.2.8\n' >weir.conf
	start_run in -c weir.conf
	after_saving weir block 192.0.2.1
	ip -n "$HOST" link delete in
	ip -n "$HOST" link add in type veth peer name out
	eventually rule_keys 192.0.2.1/32 192.0.2.8/32
	stop_run
	weir detach
	start_run in
	rule_keys 192.0.2.1/32
}

@test "on a full disk the old file stays, the rules are not forgotten, and saving resumes" {
	mkdir "state.$HOST"
	unshare --mount sh -c "mount -t tmpfs -o size=64k none state.$HOST && touch mounted && exec nsenter --net=/run/netns/$HOST sleep 100" 3>&- &
	local holder=$! disk=/proc/$!/root$PWD/state.$HOST
	eventually test -e mounted
	nsenter --mount="/proc/$holder/ns/mnt" --net="/run/netns/$HOST" "$WEIR" run in --state "$PWD/state.$HOST" \
		--metrics "$METRICS" >"events.$HOST" 2>"errors.$HOST" 3>&- &
	eventually weir block 192.0.2.1
	eventually cp "$disk/in.rules" before
	run ! dd if=/dev/zero of="$disk/ballast" bs=4k count=100
	weir block 192.0.2.2
	eventually grep -q 'not saved.*No space' "errors.$HOST"
	eventually metric weir_state_last_save_successful '. == 0'
	cmp before "$disk/in.rules"
	ip -n "$HOST" link delete in
	ip -n "$HOST" link add in type veth peer name out
	eventually rule_keys 192.0.2.1/32 192.0.2.2/32
	rm "$disk/ballast"
	eventually grep -q 'saved again' "errors.$HOST"
	run ! cmp -s before "$disk/in.rules"
}

@test "a damaged file stops the start, and is never overwritten" {
	start_run in
	after_saving weir block 192.0.2.1
	truncate -s -3 "state.$HOST/in.rules"
	cp "state.$HOST/in.rules" damaged
	weir block 192.0.2.2
	eventually grep -q 'will not overwrite' "errors.$HOST"
	stop_run
	weir detach
	refuses 2 'damaged rule file' weir run in --state "state.$HOST"
	cmp damaged "state.$HOST/in.rules"
	weir status --json | holds '.interfaces == []'
}

@test "the sample of version 1 is restored" {
	mkdir "state.$HOST"
	cp "$ROOT/tests/samples/rules-v1.rules" "state.$HOST/in.rules"
	start_run in
	rule_keys 192.0.2.0/24 '--sport udp/161' 192.0.2.7/32 drop.txt
	rules '.rules[] | select(.key == "drop.txt") | .entries == 2 and .comment == "a feed"'
	test_run src=192.0.2.7,count=1 src=192.0.2.8,count=1 src=2001:db8::1,count=1 | holds '[.flows[].passed] == [1, 0, 0]'
}

@test "the default state belongs to one network namespace" {
	mkdir lib run
	# Scratch folders stand in for the machine's own.
	default_run() {
		nsenter --net="$1" unshare --mount sh -c \
			"mount --bind lib /var/lib && mkdir -p /run/weir && mount --bind run /run/weir && exec '$WEIR' run in" \
			>events 2>&1 3>&- &
		export RUN_PID=$!
		eventually grep -q ready events
		rm events
	}
	default_run "/run/netns/$HOST"
	weir block 192.0.2.1
	stop_run
	weir detach
	default_run "/run/netns/$HOST"
	rule_keys 192.0.2.1/32
	stop_run
	make_host "$HOST-twin"
	default_run "/run/netns/$HOST-twin"
	HOST=$HOST-twin rule_keys
	stop_run
	[[ -z $(ls lib) ]]
	# Where init is in the namespace too, the state outlasts it, as a host's does a reboot.
	boot() {
		unshare --net --pid --fork --mount-proc bash -ec "mount --bind lib /var/lib
			ip link add in type veth peer name out
			coproc '$WEIR' run in 2>/dev/null
			read -ru \${COPROC[0]}
			'$WEIR' $1
			kill \$COPROC_PID && wait"
	}
	boot 'block 192.0.2.2'
	[[ -s lib/weir/in.rules ]]
	boot 'rules --json' | holds '[.rules[].key] == ["192.0.2.2/32"]'
}

@test "an export rebuilds the rules in a shell, allows first, and runs nothing else" {
	weir attach in
	weir block 192.0.2.0/24 198.51.100.0/24 --comment $'it\'s $(touch owned) `touch owned`\n\e[31m\xff \\'
	weir block 192.0.2.0/25 --dport tcp/443 --tcp-flags syn --limit 1kpps,2Mbps --for 1h
	weir block --sport udp/161 --comment -é
	weir block 0.0.0.0/1 --dst 203.0.113.9 --force
	printf '10.0.0.1-10.0.0.6\n100.64.0.0/16\n2001:db8::1-2001:db8::9\n10.9.9.9\n' | weir block --file - --name "a 'list'"
	weir allow --file - --name friends <<<10.0.0.3
	weir allow 192.0.2.7
	weir rules --json >before
	weir rules --export >script
	[[ $(grep -o '^weir [a-z]*' script | uniq | xargs) == 'weir allow weir block' ]]
	run ! grep -q $'\e' script
	weir detach
	weir attach in
	PATH=$BUILD:$PATH on_host sh -e script
	[[ ! -e owned ]]
	diff <(jq '.rules[].expires_in |= type' before) <(weir rules --json | jq '.rules[].expires_in |= type')
	test_run src=10.0.0.{0,1,3,6,7},count=1 src=2001:db8::{9,a},count=1 | holds '[.flows[].passed] == [1, 0, 1, 0, 1, 0, 1]'
	weir attach out
	[[ $(weir rules --export --origin file | grep -c "^weir .* -i 'in'") == 2 ]]
}
