#!/bin/bash
# How fast and how well `run` stops floods in the kernel, in real time.
set -euo pipefail
. "${0%/*}/host.bash"

link fast
start_run fast --limit 1kpps --action block --enforce
for source in 192.0.2.{1..15}; do
	traffic --run fast "src=$source,count=200000" | jq '.seconds * 1000 * (.flows[0].passed - 1000) / .flows[0].sent'
done | sort -g >delays
printf 'a full-speed flood is stopped %.0f ms after its limit (median), %.0f ms at worst\n' "$(median <delays)" "$(tail -1 delays)"

# hidden NAME LIMIT PPS SIZE CPU...: each CPU gets an equal share of every attacker and of the flood.
hidden() {
	local cpu runs=() pps=$(($3 * 1000 / ($# - 4)))
	link "$1"
	start_run "$1" --limit "$2" --enforce
	for cpu in "${@:5}"; do
		taskset -c "$cpu" traffic --run "$1" --seed "$cpu" "src=198.18.0.0,rotate=1000,size=$4,pps=$pps,count=$((2 * pps))" \
			"src=10.0.0.0/8,pps=$((4 * pps)),count=$((8 * pps))" >"$1.json" &
		runs+=($!)
	done
	wait "${runs[@]}"
	printf '%s on %d CPUs: %d of 1,000 attackers and %d others convicted in %.2f s\n' "$2" $(($# - 4)) \
		"$(grep -c 'trigger.*"198\.18\.' "$1.events")" "$(grep -c 'trigger.*"10\.' "$1.events")" "$(jq .seconds "$1.json")"
	kill "$(jobs -p | tail -1)"
}

hidden packets1 30pps 60 64 0
hidden packets2 30pps 60 64 0 1
hidden bytes1 200kbps 40 1250 0
hidden bytes2 200kbps 40 1250 0 1

link syn
start_run syn --limit dport:tcp/443=5kpps --enforce
clients=src=100.64.0.0,rotate=5000,dport=tcp/443,flags=syn,pps=1000
traffic --send syn-out "$clients,count=5000" >/dev/null
traffic --send syn-out --peer syn src=0.0.0.0/2,dport=tcp/443,flags=syn,pps=100000,count=1000000 "$clients,count=10000" |
	jq -r '"a SYN flood at 20 times the limit for 10 s: \(.flows[1].passed / 100)% of the SYNs of regulars pass, and " +
		"\((.flows[0].passed + .flows[1].passed) / .seconds / 50 | round)% of the limit in all"'
