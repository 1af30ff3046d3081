#!/usr/bin/env bats
# bats file_tags=paced
# shellcheck disable=SC2016 # jq and other shells do the expanding.
load common
load daemon

# hook LINE...: writes the script ./hook.
hook() {
	printf '%s\n' '#!/bin/sh' "$@" >hook
	chmod +x hook
}

triggers() { events "map(select(.event == \"trigger\")) | length >= $1"; }
lines() { [[ $(wc -l <"$1") == "$2" ]]; }

@test "a hook gets the event on stdin, its words without a shell, and no capabilities" {
	hook 'printf "%s\n" "$@" >words' 'grep -E "^(Cap(Prm|Eff|Inh|Amb)|SigBlk)" /proc/self/status >status' 'ls -l /proc/self/fd/ >files' \
		'echo "$NOTIFY_SOCKET" >socket' 'echo chatter' 'cat >event'
	NOTIFY_SOCKET=@nobody start_run in --limit 500pps --on-event "./hook 'a b' \$HOME ;touch * \"\""
	test_run src=192.0.2.7,count=2000
	eventually grep -q trigger event
	eventually grep -qxFf event "events.$HOST"
	diff words <(printf '%s\n' 'a b' '$HOME' ';touch' '*' '')
	[[ $(cut -f2 status | sort -u) == 0000000000000000 && -z $(cat socket) ]]
	run ! grep -q bpf files
	grep -q chatter "errors.$HOST"
	events 'length == 2'
}

@test "a file's hook may have a blank in its path, and lie beside the file" {
	mkdir etc
	hook 'cat >>heard'
	mv hook 'etc/my hook'
	echo "on-event = \"$PWD/etc/my hook\"" >etc/weir.conf
	start_run in -c etc/weir.conf
	reload reload
	eventually lines heard 1
	echo "on-event = './my hook'" >etc/weir.conf
	reload reload
	eventually lines heard 2
	echo 'on-event = tee -a heard' >etc/weir.conf
	reload reload
	eventually lines heard 3
}

@test "run keeps two capabilities, and one more only for another user's files" {
	permitted() { cat "/proc/$RUN_PID"/task/*/status | awk '/^CapPrm/ { print $2 }' | sort -u; }
	start_run in
	[[ $(permitted) == 0000000000201000 ]]
	stop_run
	install -d -m 700 -o 65534 theirs
	echo 'interface = in' >theirs/weir.conf
	start_run -c theirs/weir.conf
	[[ $(permitted) == 0000000000201004 ]]
	reload reload
	stop_run
	start_run in --state theirs/state
	weir block 192.0.2.1
	eventually test -s theirs/state/in.rules
}

@test "slow hooks are capped and delay nothing, and the rest wait their turn" {
	hook 'cat >>started' 'until [ -e go ]; do sleep 0.05; done'
	start_run in --limit 100pps --on-event ./hook --hook-jobs 2 --hook-timeout 1m
	test_run src=192.0.2.0/24,rotate=10,count=5000
	eventually triggers 10
	eventually lines started 2
	test_run src=198.51.100.1,count=500
	eventually triggers 11
	lines started 2
	touch go
	eventually lines started 11
}

@test "a hook that overstays is killed with its children, and a failure is reported" {
	hook 'grep -q 192.0.2.8 && exit 3' 'sleep 100 &' 'echo $! >child' wait
	start_run in --limit 100pps --on-event ./hook --hook-timeout 2s --metrics "$METRICS"
	test_run src=192.0.2.8,count=500
	eventually grep -q 'failed with status 3' "errors.$HOST"
	test_run src=192.0.2.7,count=500
	eventually metric 'weir_hooks_total{result="timeout"}' '. == 1'
	gone() { ! grep -qs 'sleep) [RS]' "/proc/$(cat child)/stat"; }
	eventually gone
}

@test "the queue is bounded, and run stops although a hook hangs" {
	start_run in --limit 2pps --on-event 'sleep 100' --hook-timeout 2m --metrics "$METRICS"
	for net in 1 2 3 4; do test_run "src=10.$net.0.0/16,rotate=500,count=50000"; done
	eventually triggers 1500
	eventually metric 'weir_hooks_total{result="skipped"}' '. > 400'
	stop_run
}

@test "a blocked stdout and stderr delay nothing" {
	mkfifo blocked
	exec 5<>blocked
	run ! dd if=/dev/zero of=blocked oflag=nonblock bs=4k count=1000
	nsenter --net="/run/netns/$HOST" "$WEIR" run in --state state --limit 500pps --enforce --metrics "$METRICS" >blocked 2>&1 3>&- &
	RUN_PID=$!
	eventually scrape
	kill -HUP "$RUN_PID"
	ip -n "$HOST" link delete in
	eventually metric 'weir_attached{interface="in"}' '. == 0'
	ip -n "$HOST" link add in type veth peer name out
	convicts() { test_run src=192.0.2.7,count=2000 && rule_keys 192.0.2.7/32; }
	eventually convicts
	stop_run
}
