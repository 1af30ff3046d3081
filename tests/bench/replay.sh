#!/bin/bash
# replay against the usual tcpdump pipeline, on 2 million packets: the least CPU time of a few runs.
# Then replay with limits and diagnose, on a flood amid Zipf traffic.
set -euo pipefail
source "$(dirname "$0")/timing.bash"
BUILD=${BUILD:-build}
capture=$(mktemp)
trap 'rm -f "$capture"' EXIT

pipeline() {
	tcpdump -nr - <"$capture" | cut -d' ' -f3 | cut -d. -f1-4 | LC_ALL=C sort | uniq -c
}

compare() {
	local flows=() net
	# tcpdump's address cache hashes the first byte and chains, so many sources, or sources of one /8, would
	# slow it down a hundredfold and flatter weir.
	for net in {1..200}; do flows+=("src=$net.0.0.0,zipf=10,count=10000,$2"); done
	"$BUILD/tests/tools/traffic" --write "$capture" "${flows[@]}"
	awk -v name="$1" -v theirs="$(cpu_seconds 1 pipeline)" -v ours="$(cpu_seconds 5 "$BUILD/weir" replay "$capture")" \
		'BEGIN { printf "replay, %s: %.3f s against %.2f s for tcpdump, %.0fx\n", name, ours, theirs, theirs / ours }'
}

command -v tcpdump >/dev/null || { echo "this benchmark needs tcpdump" >&2 && exit 1; }
compare UDP sport=udp/40000,dport=udp/9
compare TCP sport=tcp/40000,dport=tcp/443,flags=syn

for packets in 200000 2000000; do
	"$BUILD/tests/tools/traffic" --write "$capture" "src=11.0.0.0,zipf=100000,count=$((packets / 2)),pps=100000" \
		"src=10.0.0.0/8,sport=udp/any,dport=udp/any,count=$((packets / 2)),pps=100000"
	job "replay, $packets packets, half of them spoofed" "$BUILD/weir" replay "$capture"
	job '  with a limit of 800pps' "$BUILD/weir" replay "$capture" --limit 800pps
	job '  with one of 5pps' "$BUILD/weir" replay "$capture" --limit 5pps --json
	job '  with limits on three views' "$BUILD/weir" replay "$capture" --limit 10x --limit net=50kpps --limit dport=1kpps
	job '  diagnose' "$BUILD/weir" diagnose "$capture"
done
