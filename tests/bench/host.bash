# Moves the calling benchmark into a network namespace and a folder of its own, which go when it ends.
BUILD=$(realpath "${BUILD:-build}")
[[ ${BENCH_HOST:-} ]] || BENCH_HOST=1 BUILD=$BUILD exec unshare --net "$0" "$@"
PATH=$BUILD:$BUILD/tests/tools:$PATH
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
cd "$scratch" || exit
echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6

# link NAME ATTACH-OPTION...: a veth pair with weir on NAME. Its other end is NAME-out.
link() {
	ip link add name "$1" up type veth peer name "$1-out"
	ip link set "$1-out" up
	weir attach "$@" >/dev/null
}

# start_run NAME OPTION...: events go to NAME.events.
start_run() {
	weir run "$@" --state "$scratch/state-$1" >"$1.events" 2>/dev/null &
	until grep -qs ready "$1.events"; do kill -0 $! && sleep 0.02; done
}

# random_list COUNT: addresses from anywhere, a fifth of them with their /24.
random_list() {
	awk -v count="$1" 'function octet() { return int(rand() * 256) }
		BEGIN { srand(count); for (; count; count--) printf "%d.%d.%d.%s\n", 1 + int(rand() * 223), octet(), octet(), count % 5 ? octet() : "0/24" }'
}

median() { sort -g | awk '{ value[NR] = $1 } END { print value[int((NR + 1) / 2)] }'; }
