#!/usr/bin/env bats
# bats file_tags=paced
load common
load daemon

triggered() { events "any(.[]; .event == \"trigger\" and .key == \"$1\")"; }
convicts() { test_run "src=$1,count=2000" && triggered "$1"; }

@test "a file gives limits by source and by destination, rules and a list" {
	mkdir etc
	echo 100.64.0.0/16 >etc/drop.txt
	cat >etc/weir.conf <<-EOF
		[run]
		interface = in
		limit = 500pps
		limit = src:203.0.113.0/24=1Mpps
		limit = dst:198.51.100.9=1kpps
		action = block
		enforce = yes
		[allow]
		source = 100.64.0.1
		[block]
		file = drop.txt
		[block]
		sport = udp/161
		comment = reflection
	EOF
	start_run -c etc/weir.conf
	rule_keys 100.64.0.1/32 drop.txt '--sport udp/161'
	test_run src=100.64.0.1,count=9 src=100.64.0.2,count=9 src=192.0.2.1,sport=udp/161,count=9 |
		holds '[.flows[].passed] == [9, 0, 0]'
	test_run src=203.0.113.5,count=5000
	eventually convicts 192.0.2.7
	test_run src=203.0.113.5,count=10 | holds '.flows[0].passed == 10'
	test_run src=203.0.113.6,dst=198.51.100.9,count=5000
	eventually triggered 198.51.100.9
}

@test "flags override the file, also after a reload" {
	printf 'interface = nowhere\nlimit = 1Mpps\nwidth = 512\naction = limit\n' >weir.conf
	start_run in -c weir.conf --limit 500pps --epsilon 0.001 --action block
	reload reload
	weir status --json | holds '.interfaces[0].width == 4096'
	eventually convicts 192.0.2.7
	events 'any(.[]; .action == "block" and .limit == "500pps")'
}

@test "a reload replaces the file's rules and limits, and keeps manual rules and drops" {
	printf 'interface = in\n[block]\nsource = 192.0.2.1 192.0.2.2\n' >weir.conf
	start_run -c weir.conf
	weir block 192.0.2.9
	test_run src=192.0.2.1,count=7
	printf 'interface = in\nlimit = 500pps\nenforce = on\n[block]\nsource = 192.0.2.1 192.0.2.3\n' >weir.conf
	reload reload
	rule_keys 192.0.2.1/32 192.0.2.3/32 192.0.2.9/32
	rules '.rules[] | select(.key == "192.0.2.1/32") | .dropped == 7'
	eventually convicts 198.51.100.7
	echo 'interface = in' >weir.conf
	reload reload
	rule_keys 192.0.2.9/32
	events 'any(.[]; .event == "release" and .reason == "unconfigured")'
}

@test "a configured list and a manual one of the same name stand side by side" {
	both_apply() { test_run src=192.0.2.{1,2,3},count=1 | holds '[.flows[].passed] == [0, 0, 1]'; }
	mkdir other
	echo 192.0.2.1 >drop.txt
	echo 192.0.2.2 >other/drop.txt
	echo 192.0.2.3 | tee office >strangers
	weir attach in
	weir allow --file office
	printf 'interface = in\n[block]\nfile = drop.txt\n[block]\nfile = strangers\nname = office\n' >weir.conf
	start_run -c weir.conf
	weir block --file other/drop.txt
	both_apply
	rules '[.rules[] | select(.key == "drop.txt") | .configured] == [null, true]'
	reload reload
	both_apply
	stop_run
	as_if_rebooted
	start_run -c weir.conf
	both_apply
	echo 'interface = in' >weir.conf
	reload reload
	test_run src=192.0.2.{1,2},count=1 | holds '[.flows[].passed] == [1, 0]'
}

@test "a bad file, list or hook leaves the old configuration in force" {
	echo 192.0.2.1 >drop.txt
	printf 'interface = in\nlimit = 500pps\n[block]\nfile = drop.txt\n' >weir.conf
	start_run -c weir.conf
	printf '192.0.2.2\n192.0.2.x\n' >drop.txt
	reload reload_failed
	eventually grep -q 'stays in force: weir.conf, line 3: drop.txt, line 2' "errors.$HOST"
	printf 'interface = in\n\nlimit = fast\n' >weir.conf
	reload reload_failed
	events '.[-1].error | test("weir.conf, line 3: .fast. is not a rate")'
	printf 'interface = in\non-event = /no/such/hook\n' >weir.conf
	reload reload_failed
	rm weir.conf
	reload reload_failed
	test_run src=192.0.2.1,count=1 src=192.0.2.2,count=1 | holds '[.flows[].passed] == [0, 1]'
	eventually convicts 198.51.100.7
}

@test "check, a start and a reload refuse the same files, each with the line" {
	local fleet='fleet = redis://127.0.0.1' lines
	echo 'interface = in' >weir.conf
	start_run -c weir.conf
	echo secret >password
	for lines in '\non-event = /nope' '\nfleet = nonsense' "$fleet\nnode = a b" \
		"$fleet\nfleet-password-file = missing" 'fleet-password-file = password\nfleet = nonsense' \
		'fleet = redis://:other@127.0.0.1\nfleet-password-file = password' '\nmetrics = a..b:9750'; do
		printf 'interface = in\n%b\n' "$lines" >weir.conf
		refuses 2 'weir.conf, line 3: ' weir check -c weir.conf
		refuses 2 'weir.conf, line 3: ' weir run -c weir.conf
		reload reload_failed
		events '.[-1].error | startswith("weir.conf, line 3: ")'
	done
	for lines in password password/below; do
		echo "state = $lines" >weir.conf
		refuses 2 'line 1: cannot make the state directory' weir check -c weir.conf
		refuses 2 'line 1: cannot make the state directory' weir run -c weir.conf
	done
}

@test "only what the flags leave of a file must work, and a password may come through a pipe" {
	printf 'interface = in\non-event = /nope\nfleet = redis://127.0.0.1\n' >weir.conf
	refuses 2 'weir: the hook "/other"' weir run -c weir.conf --on-event /other
	start_run -c weir.conf --on-event true --fleet-password-file <(echo secret)
	reload reload
}

@test "a reload names every setting that needs a restart" {
	echo 'interface = in' >weir.conf
	start_run -c weir.conf
	printf 'history = 1h\nnode = a\nmetrics = %s\n' "$METRICS" >>weir.conf
	reload reload
	for name in history node metrics; do
		eventually grep -q "of $name takes effect only after a restart" "errors.$HOST"
	done
}

@test "a reload that an interface refuses changes no interface" {
	printf 'interface = in\n[block]\nsource = 192.0.2.1\n' >weir.conf
	start_run -c weir.conf
	ip -n "$HOST" link add name hub type bridge
	printf 'interface = in hub\nmode = native\n[block]\nsource = 192.0.2.2\n' >weir.conf
	reload reload_failed
	rule_keys 192.0.2.1/32
	weir status --json | holds '[.interfaces[].name] == ["in"]'
}

@test "a reload moves to another interface, and takes its rules along" {
	printf 'interface = in\n[block]\nsource = 192.0.2.1\n' >weir.conf
	start_run -c weir.conf
	sed -i 's/= in/= out/' weir.conf
	reload reload
	weir rules -i in --json | holds '.rules == []'
	weir rules -i out --json | holds '.rules | length == 1'
}

# keeps INTERFACE COUNT: it has that many rules.
keeps() { weir rules -i "$1" --json | holds ".rules | length == $2"; }

configure_both() {
	printf 'interface = in, out\n[block]\nsource = 192.0.2.1\n' >weir.conf
	start_run -c weir.conf
	stop_run
	sed -i 's/, out//' weir.conf
}

@test "an interface that leaves the file while run is stopped loses the file's rules, and no others" {
	configure_both
	weir block -i out 192.0.2.9
	weir attach out --track all
	weir reset
	start_run -c "$PWD/weir.conf"
	keeps in 1
	weir rules -i out --json | holds '[.rules[].key] == ["192.0.2.9/32"]'
	grep -q 'removed 1 of the rules of out' "errors.$HOST"
}

@test "an interface that another run watches keeps its rules" {
	configure_both
	start_run out
	grep -q 'out keeps 1 of an earlier' "errors.$HOST"
	start_run -c weir.conf
	keeps out 1
	run ! grep -q out "errors.$HOST"
}

@test "rules that may be another service's stay, and run says how to be rid of them" {
	stays() {
		start_run "$@"
		stop_run
		keeps out 1
		grep -q 'out keeps 1 .*weir run out -c /dev/null' "errors.$HOST"
	}
	configure_both
	mkdir other
	cp weir.conf other/weir.conf
	cp weir.conf other.conf
	stays -c other/weir.conf
	stays -c other.conf
	stays -c weir.conf in
	start_run out
	stop_run
	stays -c weir.conf
	start_run out -c /dev/null
	keeps out 0
}

@test "decisions and saves go on while a list is slow to read" {
	printf 'interface = in\nlimit = 500pps\n' >weir.conf
	start_run -c weir.conf
	mkfifo slow.txt
	printf '[block]\nfile = slow.txt\n' >>weir.conf
	kill -HUP "$RUN_PID"
	exec 5>slow.txt
	weir reset
	eventually convicts 192.0.2.7
	weir block 192.0.2.9
	eventually test -s "state.$HOST/in.rules"
	echo 192.0.2.1 >&5
	exec 5>&-
	eventually rule_keys slow.txt 192.0.2.9/32
}

@test "a configuration from a pipe is not reloaded as an empty one" {
	start_run -c <(printf 'interface = in\n[block]\nsource = 192.0.2.1\n')
	reload reload_failed
	rule_keys 192.0.2.1/32
}

@test "the shipped file stays up with nothing attached, and then only observes" {
	start_run -c "$ROOT/user/dist/weir.conf"
	reload reload
	weir status --json | holds '.interfaces == []'
	weir attach in
	eventually weir top --last 1m
	test_run src=192.0.2.7,count=50000 | holds '.flows[0].passed == 50000'
	weir top --last 1m --json | holds '.packets == 50000'
	rule_keys
	stop_run
}

@test "every example in the shipped file works" {
	echo 100.64.0.0/16 >drop.txt
	sed -E 's/^#([a-z[])/\1/; s/eth0/in/; s|/usr/bin/logger.*|true|' "$ROOT/user/dist/weir.conf" >weir.conf
	start_run -c weir.conf
	rule_keys 192.0.2.0/24 2001:db8::/48 '--sport udp/161' drop.txt
}

@test "an interface of the file is waited for, and a misspelt argument is not" {
	printf 'interface = late\n[block]\nsource = 192.0.2.1\n' >weir.conf
	refuses 2 'no interface "late"' weir run late -c weir.conf
	start_run -c weir.conf
	ip -n "$HOST" link add late type veth peer name later
	eventually rule_keys 192.0.2.1/32
}

@test "a bad start says one line and attaches nothing" {
	printf 'interface = in\nlimt = 5kpps\n' >weir.conf
	refuses 2 'weir.conf, line 2: [run] has no key "limt"' weir run -c weir.conf
	refuses 2 'cannot open missing.conf' weir run -c missing.conf
	refuses 2 'not HOST:PORT' weir run in --metrics :9750
	refuses 1 'cannot listen' weir run in --metrics 192.0.2.1:9750
	refuses 2 'not an executable' weir run in --on-event no-such-program
	refuses 2 'state directory' weir run in --state /dev/null/state
	refuses 1 'not attached' weir run
	weir status --json | holds '.interfaces == []'
}

@test "a service manager hears of the start, of each reload, and of the stop" {
	echo 'interface = in' >weir.conf
	on_host socat -u ABSTRACT-RECV:manager OPEN:heard,creat,append 3>&- &
	eventually on_host grep -q @manager /proc/net/unix
	NOTIFY_SOCKET=@manager start_run -c weir.conf
	reload reload
	echo nonsense >weir.conf
	reload reload_failed
	stop_run
	eventually grep -q STOPPING heard
	[[ $(grep -oE 'READY=1|RELOADING=1|MONOTONIC_USEC=[1-9]|STOPPING=1' heard | cut -c1-3 | xargs) == 'REA REL MON REA REL MON REA STO' ]]
}
