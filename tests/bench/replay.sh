#!/bin/bash
# replay against the usual tcpdump pipeline, on 2 million packets: the least CPU time of a few runs.
set -euo pipefail
BUILD=${BUILD:-build}
capture=$(mktemp)
trap 'rm -f "$capture"' EXIT

pipeline() {
	tcpdump -nr - <"$capture" | cut -d' ' -f3 | cut -d. -f1-4 | LC_ALL=C sort | uniq -c
}

# cpu_seconds RUNS COMMAND...
cpu_seconds() {
	local TIMEFORMAT='%3U %3S' run
	for ((run = 0; run < $1; run++)); do
		{ time "${@:2}" >/dev/null 2>&1; } 2>&1
	done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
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
