#!/usr/bin/env bats
# bats file_tags=host-only
# `make demo` keeps its promises, and leaves nothing behind.
load common

setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { :; }

# The demo's namespace goes with its last process, and with it the link and the program.
start_demo() {
	set -m
	WEIR_DEMO=$BATS_TEST_TMPDIR MAKEFLAGS='' make -C "$ROOT" --no-print-directory BUILD="$BUILD" demo </dev/null >log 2>&1 3>&- &
	demo=$!
	set +m
}

is_gone() { ! grep -qsxz "WEIR_DEMO=$BATS_TEST_TMPDIR" /proc/[0-9]*/environ; }

@test "the demo finds the heavy sources, and limits only the attacker" {
	start_demo
	wait "$demo" || { cat log && false; }
	grep -E '^203\.0\.113\.7 +40000( +[0-9]+){3}$' log
	grep -E '^2001:db8::bad +20000 ' log
	grep -F '{"event":"trigger","key":"203.0.113.66"' log
	grep -E '^203\.0\.113\.66 +160000 +[0-9]+ +[1-9][0-9]{4,}$' log
	[[ $(grep -cE '^203\.0\.113\.6[578] +1600 +1600 +0$' log) == 3 ]]
	is_gone
}

@test "Ctrl-C ends all of it" {
	start_demo
	PATIENCE=120 eventually grep 'weir run' log
	run ! is_gone
	kill -INT -- "-$demo"
	eventually is_gone
	run ! grep 'was limited' log
}
