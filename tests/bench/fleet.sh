#!/bin/bash
# Simulated nodes under a flood, against a real Redis: its work as the fleet grows, and how long top takes.
set -euo pipefail
BUILD=${BUILD:-build}
SECONDS_PLAYED=4
scratch=$(mktemp -d)
url=unix://$scratch/redis.sock
redis-server --port 0 --unixsocket "$scratch/redis.sock" --save '' >/dev/null &
trap 'kill $!; rm -r "$scratch"' EXIT

redis() { redis-cli -s "$scratch/redis.sock" "$@"; }
until redis ping >/dev/null 2>&1; do sleep 0.05; done

# Redis's CPU seconds and received bytes so far, and its memory.
usage() {
	redis info | awk -F: '/^used_cpu_(sys|user):/ { cpu += $2 } /^total_net_input_bytes/ { input = $2 + 0 }
		/^used_memory:/ { memory = $2 + 0 } END { printf "%f %.0f %.0f\n", cpu, input, memory }'
}

for nodes in 10 100 1000; do
	redis flushall >/dev/null
	before=$(usage)
	"$BUILD/tests/tools/fleet_nodes" "$url" "$nodes" "$SECONDS_PLAYED" >/dev/null
	echo "$before $(usage)" | awk -v nodes="$nodes" -v seconds="$SECONDS_PLAYED" '{
		printf "fleet of %d: Redis uses %.1f%% of a core (%.2f ms a node and second) and %.0f MB; a node uploads %.0f KB/s\n",
			nodes, 100 * ($4 - $1) / seconds, 1000 * ($4 - $1) / seconds / nodes, $6 / 1e6, ($5 - $2) / seconds / nodes / 1000 }'
done

redis flushall >/dev/null
"$BUILD/tests/tools/fleet_nodes" "$url" 1000 0 >/dev/null
for command in top "top --total" status; do
	TIMEFORMAT="fleet of 1000: $command answers in %2R s, with %2U + %2S s of CPU"
	# shellcheck disable=SC2086 # The command is two words.
	time "$BUILD/weir" $command --fleet "$url" --json >"$scratch/${command// /}"
done 2>&1
jq -r '"fleet of 1000: the last second has \(.packets) packets, and an error of \(.error_packets)"' "$scratch/top"

echo "node of 2 CPUs, default views: $("$BUILD/tests/tools/fleet_nodes" "$url" 1 0)"
echo "node of 64 CPUs, all views: $("$BUILD/tests/tools/fleet_nodes" "$url" 1 0 64 all)"
