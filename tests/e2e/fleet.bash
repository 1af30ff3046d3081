# A real Redis on the loopback of the test's namespace, and nodes a, b and c with a veth pair each.
FLEET=redis://127.0.0.1:6379

setup() {
	local node
	setup_host
	for node in a b c; do
		ip -n "$HOST" -batch - <<-EOF
			link add in-$node type veth peer name out-$node
			link set in-$node up
			link set out-$node up
		EOF
	done
	start_redis --port 6379
}

# The shell would report each process that is killed.
teardown() {
	teardown_hosts
	wait
} 2>/dev/null

redis() { redis-cli -s redis.sock "$@"; }

# start_redis OPTION...: it starts empty.
start_redis() {
	nsenter --net="/run/netns/$HOST" redis-server --bind 127.0.0.1 ::1 --unixsocket "$PWD/redis.sock" \
		--save '' "$@" >redis.log 3>&- &
	REDIS_PID=$!
	eventually redis ping
}

kill_redis() {
	kill -9 "$REDIS_PID"
	wait "$REDIS_PID" 2>/dev/null || true
}

use_url() { FLEET=$1; }

# launch NODE ARGUMENT...: its events go to events.NODE, its notes to errors.NODE, its pid to pid.NODE.
launch() {
	nsenter --net="/run/netns/$HOST" "$WEIR" run "in-$1" --state "state.$1" --history off --fleet "$FLEET" \
		--node "$1" "${@:2}" >"events.$1" 2>"errors.$1" 3>&- &
	echo $! >"pid.$1"
	eventually grep -q '"ready"' "events.$1" || { cat "errors.$1" >&2; return 1; }
}

# start_nodes "NODE..." ARGUMENT...
start_nodes() {
	local node
	for node in $1; do launch "$node" "${@:2}"; done
	for node in $1; do eventually fleet status -i "$node"; done
}

stop_node() {
	kill "-${2:-TERM}" "$(<"pid.$1")"
	wait "$(<"pid.$1")" 2>/dev/null || [[ -n ${2-} ]]
}

fleet() { weir "$@" --fleet "$FLEET"; }
# fleet_holds FILTER COMMAND...
fleet_holds() { fleet "${@:2}" --json | holds "$1"; }
node_events() { gojq -s . "events.$1" | holds "$2"; }
node_rules() { weir rules -i "in-$1" --json | holds "$2"; }
# each "NODE..." COMMAND ARGUMENT...: the command, with a node before the arguments, holds in the end for each.
each() {
	local node
	for node in $1; do eventually "$2" "$node" "${@:3}" || return; done
}

send_to() { traffic --send "out-$1" --peer "in-$1" "${@:2}"; }
# passes NODE SOURCE COUNT: that many of 10 packets pass.
passes() { send_to "$1" "src=$2,count=10,pps=1000" | holds ".flows[0].passed == $3"; }

# spread "NODE..." FLOW...: sends to all at once, and leaves each result in sent.NODE.
spread() {
	local node senders=()
	for node in $1; do
		send_to "$node" "${@:2}" >"sent.$node" &
		senders+=($!)
	done
	for node in "${senders[@]}"; do wait "$node"; done
}
