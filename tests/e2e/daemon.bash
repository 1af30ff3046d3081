# Starting and stopping `weir run`. Load common first.

# start_run ARGUMENT...: its state goes to state.$HOST, its events to events.$HOST, its pid to RUN_PID.
start_run() {
	nsenter --net="/run/netns/$HOST" "$WEIR" run --state "state.$HOST" "$@" >"events.$HOST" 2>"errors.$HOST" 3>&- &
	RUN_PID=$!
	eventually grep -q '"ready"' "events.$HOST" || { cat "errors.$HOST" >&2; return 1; }
}

stop_run() {
	kill "$RUN_PID"
	wait "$RUN_PID"
}

# events FILTER: the events so far, as an array, satisfy a jq filter.
events() { jq -s . "events.$HOST" | holds "$@"; }
rules() { weir rules --json | holds "$@"; }
