# Starting and stopping `weir run`. Load common first.

# start_run ARGUMENT...: its state goes to state.$HOST, its events to events.$HOST, its pid to RUN_PID.
start_run() {
	rm -f "events.$HOST"
	nsenter --net="/run/netns/$HOST" "$WEIR" run --state "state.$HOST" "$@" >"events.$HOST" 2>"errors.$HOST" 3>&- &
	RUN_PID=$!
	eventually grep -q '"ready"' "events.$HOST" || { cat "errors.$HOST" >&2; return 1; }
}

stop_run() {
	kill "$RUN_PID"
	wait "$RUN_PID"
}

# events FILTER: the events so far, as an array, satisfy a jq filter.
events() { gojq -s . "events.$HOST" | holds "$@"; }
rules() { weir rules --json | holds "$@"; }

# reload OUTCOME: sends SIGHUP, and waits for one more "reload" or "reload_failed".
reload() {
	local filter="map(select(.event == \"$1\")) | length" before
	before=$(gojq -s "$filter" "events.$HOST")
	kill -HUP "$RUN_PID"
	eventually events "$filter > $before"
}

kill_run() {
	kill -9 "$RUN_PID"
	wait "$RUN_PID" || true
}

# rule_keys KEY...: the rules are these, in any order.
# shellcheck disable=SC2016 # $ARGS is jq's.
rule_keys() { weir rules --json | holds '[.rules[].key] | sort == ($ARGS.positional | sort)' --args -- "$@"; }

# The tests' own namespace has this port to itself.
METRICS=127.0.0.1:9750
scrape() { on_host curl -sSf --noproxy '*' --max-time 15 "http://$METRICS/metrics"; }
# metric SERIES FILTER: the value of that series satisfies a jq filter.
metric() { scrape | series=$1 awk '$1 == ENVIRON["series"] { print $2 }' | holds "$2"; }

# convicts SOURCE: floods from it once, and finds its rule. A limit of 500pps must be enforced.
convicts() { test_run "src=$1,count=2000" && rules "any(.rules[]; .key == \"$1/32\")"; }

has_changed() { [[ $(cksum "$1" 2>&1) != "$2" ]]; }

# after_saving COMMAND...: runs it, and waits until the file has changed.
after_saving() {
	local file=state.$HOST/in.rules before
	before=$(cksum "$file" 2>&1) || true
	"$@"
	eventually has_changed "$file" "$before"
}

# The kernel forgets what it would in a reboot.
as_if_rebooted() { ip -n "$HOST" link set in xdp off; }
