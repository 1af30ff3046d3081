# Each test gets a network namespace with one veth pair: frames sent on `out` arrive on `in`.
bats_require_minimum_version 1.5.0

ROOT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
BUILD=${BUILD:-$ROOT/build}
WEIR=$BUILD/weir
CAPTURES=$ROOT/../shared/captures

# make_host NAME: a namespace with a quiet pair, which teardown removes.
make_host() {
	echo "$1" >>"$BATS_TEST_TMPDIR/hosts"
	ip netns add "$1"
	ip netns exec "$1" sh -c 'echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6'
	ip -n "$1" -batch - <<-EOF
		link set lo up
		link add in type veth peer name out
		link set in up
		link set out up
	EOF
}

setup_host() {
	HOST=weir-test-$$-$BATS_TEST_NUMBER
	cd "$BATS_TEST_TMPDIR" || return
	make_host "$HOST"
}

teardown_hosts() {
	local host
	while read -r host; do
		ip netns pids "$host" | xargs -r kill -9 || true
		ip netns delete "$host"
	done <"$BATS_TEST_TMPDIR/hosts"
}

setup() { setup_host; }
teardown() { teardown_hosts; }

on_host() { nsenter --net="/run/netns/$HOST" "$@"; }
weir() { on_host "$WEIR" "$@"; }
traffic() { on_host "$BUILD/tests/tools/traffic" "$@"; }
# Both print {"seconds": S, "flows": [{"sent": N, "passed": N}]}. See `traffic --help` for a flow.
send() { traffic --send out --peer in "$@"; }
test_run() { traffic --run in "$@"; }

# status_holds FILTER: the first interface of `weir status` satisfies a jq filter.
status_holds() { weir status --json | holds ".interfaces[0] | $1"; }
program_id() { ip -n "$HOST" -json link show "${1:-in}" | gojq '.[0].xdp.prog.id'; }

# holds FILTER: the JSON on stdin satisfies a jq filter. jq 1.6 takes seven times as long to start.
holds() {
	local json
	json=$(cat)
	[[ -n $json ]] && gojq -e "$@" <<<"$json" >/dev/null && return
	echo "expected $* of: ${json:0:2000}" >&2
	return 1
}

# refuses STATUS WORDS COMMAND...: it fails with that status, and with one line that holds the words.
refuses() {
	local expected=$1 words=$2 actual=0 message
	shift 2
	message=$("$@" 2>&1 >"$BATS_TEST_TMPDIR/refused") || actual=$?
	[[ $actual == "$expected" && $message == *"$words"* && $message != *$'\n'* && ! -s $BATS_TEST_TMPDIR/refused ]] && return
	echo "expected status $expected and one line with \"$words\", got $actual: $message" >&2
	return 1
}

# eventually COMMAND...: waits for it to succeed. The limit only ends a hang, and measures nothing.
eventually() {
	local deadline=$((SECONDS + ${PATIENCE:-20}))
	until "$@" >/dev/null 2>&1; do
		((SECONDS < deadline)) || { "$@"; return; }
		sleep 0.05
	done
}

needs_captures() {
	[[ -d $CAPTURES ]] || skip "the real captures are not beside the checkout"
}
