#!/bin/bash
# Whether two CPUs count twice as fast as one, by test runs of one source's packet.
set -euo pipefail
. "${0%/*}/host.bash"
PATH=$PATH:/usr/sbin

# seconds CPU...: the wall time for 20 million packets on each of these CPUs at once.
seconds() {
	local cpu id started=$EPOCHREALTIME runs=()
	id=$(ip -json link show in | jq '.[0].xdp.prog.id')
	for cpu in "$@"; do
		taskset -c "$cpu" bpftool prog run id "$id" data_in frame repeat 20000000 >/dev/null &
		runs+=($!)
	done
	wait "${runs[@]}"
	awk "BEGIN { print $EPOCHREALTIME - $started }"
}

scaling() {
	printf '%s: two CPUs count %.2f times as fast as one\n' "$1" \
		"$(for _ in {1..5}; do awk "BEGIN { print 2 * $(seconds 0) / $(seconds 0 1) }"; done | median)"
}

link in
# The frame follows the capture's two headers.
traffic --write - src=192.0.2.7 | tail -c +41 >frame
scaling "no rules"
weir block 192.0.2.7 --limit 10kpps >/dev/null
scaling "one source limited by hand"
weir remove 192.0.2.7 >/dev/null
start_run in --limit 10kpps --enforce
scaling "one source limited by run"
