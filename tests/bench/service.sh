#!/bin/bash
# What `weir run` costs: idle, scraped under a flood, while it reloads a large list, and over a million triggers.
set -euo pipefail
[[ ${INSIDE:-} ]] || INSIDE=1 exec unshare --net "$0" "$@"
BUILD=$(realpath "${BUILD:-build}")
SPAN=${SPAN:-10} TRIGGERS=${TRIGGERS:-1000000}
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null; wait; rm -rf "$scratch"' EXIT
cd "$scratch"
ip link set lo up
ip link add in up type veth peer name out
ip link set out up

scrape() { curl -sSf --noproxy '*' "$@" http://127.0.0.1:9750/metrics; }
metric() { scrape | awk -v series="$1" '$1 == series { print $2 }'; }
megabytes() { awk -v field="$1:" '$1 == field { printf "%.1f", $2 / 1024 }' "/proc/$run/status"; }
# Of all threads, and of the one that decides.
cpu_nanoseconds() { awk -v main="/$run/schedstat" '{ sum += $1 } FILENAME ~ main { own = $1 } END { printf "%.0f %.0f", sum, own }' "/proc/$run"/task/*/schedstat; }

start() {
	"$BUILD/weir" run in --state state --metrics 127.0.0.1:9750 "$@" >/dev/null 2>errors &
	run=$!
	until scrape >/dev/null 2>&1; do kill -0 "$run" && sleep 0.1; done
}

stop() {
	kill "$@" "$run"
	wait
	"$BUILD/weir" detach >/dev/null
}

# measure NAME COMMAND...: runs the command once a second.
measure() {
	local before started=$EPOCHREALTIME second
	before=$(cpu_nanoseconds)
	for ((second = 0; second < SPAN; second++)); do
		sleep 1
		"${@:2}"
	done
	awk -v name="$1" -v cpu="$before $(cpu_nanoseconds)" -v from="$started" -v to="$EPOCHREALTIME" -v rss="$(megabytes VmHWM)" \
		'BEGIN { split(cpu, time); percent = 1e7 * (to - from)
			printf "run, %s: %.2f%% of a core (%.2f%% for decisions), at most %s MB resident\n", name,
				(time[3] - time[1]) / percent, (time[4] - time[2]) / percent, rss }'
}

timed_scrape() { scrape -o /dev/null -w '%{time_total}\n' >>scrapes; }

flooded() {
	local count=$((100000 * (2 * SPAN + 10)))
	start --track "$1" --limit 5kpps --enforce
	"$BUILD/tests/tools/traffic" --send out "src=10.0.0.0/8,sport=udp/any,dport=udp/any,pps=100000,count=$count" \
		"src=198.18.0.0,zipf=10000,pps=100000,count=$count" >/dev/null &
	local sender=$!
	# Fills every slice of the history, as hours would.
	for _ in {1..100}; do "$BUILD/weir" top --last 1ms >/dev/null; done
	rm -f scrapes
	measure "--track $1, scraped each second under a flood" timed_scrape
	sort -n scrapes | awk '{ time[NR] = $1 } END { printf "  a scrape takes %.1f ms (median)\n", 1000 * time[int((NR + 1) / 2)] }'
	stop "$sender"
}

reloading() {
	awk 'BEGIN { for (i = 0; i < 2000000; i++) printf "%d.%d.%d.%d\n", 11 + i % 89, i / 89 % 256, i / 22784, 1 + 2 * (i % 101) }' >list.txt
	: >weir.conf
	start -c weir.conf --limit 5kpps
	printf '[block]\nfile = list.txt\n' >weir.conf
	local started=$EPOCHREALTIME
	kill -HUP "$run"
	until (($(metric 'weir_list_entries{interface="in"}'))); do sleep 0.1; done
	scrape | awk -v from="$started" -v to="$EPOCHREALTIME" '/^weir_tick.*"0.05"/ { prompt = $2 } /^weir_tick.*count/ { all = $2 }
		END { printf "run, reloading a list of 2 million: %.1f s, and %d of %d ticks were over 50 ms apart\n", to - from, all - prompt, all }'
	sleep 1
	echo "  $(megabytes VmRSS) MB resident afterwards"
	stop
}

# The same sources trigger again each time that their rules are removed.
triggering() {
	local triggers=0 mark=$((TRIGGERS / 10)) sizes=()
	# History would grow for its first 96 seconds, whatever the triggers do.
	start --limit 2pps --on-event true --history off
	"$BUILD/tests/tools/traffic" --send out "src=10.0.0.0/8,rotate=1500,pps=200000,count=100000000" >/dev/null &
	local sender=$!
	while ((triggers < TRIGGERS)); do
		for _ in {1..10}; do "$BUILD/weir" remove --auto >/dev/null && sleep 0.03; done
		triggers=$(metric 'weir_events_total{event="trigger"}')
		((triggers < mark)) || sizes+=("$(megabytes VmRSS)") mark=$((mark + TRIGGERS / 10))
	done
	echo "run, MB resident at each tenth of $triggers triggers: ${sizes[*]}"
	stop "$sender"
}

idle() {
	start --limit 5kpps
	measure idle true
	stop
}

(($#)) || set -- idle 'flooded src,net' 'flooded all' reloading triggering
for part in "$@"; do $part; done
