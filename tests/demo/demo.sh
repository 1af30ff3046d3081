#!/bin/bash
# Shows weir's two jobs on real packets, and fails if a figure is not what weir promises.
set -euo pipefail
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

FLOOD=100.64.0.0/10
FLOOD_PACKETS=1000000
declare -A HEAVY=([203.0.113.7]=40000 [2001:db8::bad]=20000 [192.0.2.80]=10000 [192.0.2.200]=5000
	[203.0.113.150]=2500)
ATTACKER=203.0.113.66
NEIGHBOURS=(203.0.113.65 203.0.113.67 203.0.113.68)

show() {
	echo "\$ weir $*" >&3
	./weir "$@"
}
exec 3>&1

row() { printf '%-18s%10s%10s%10s%10s\n' "$@" | sed 's/ *$//'; }

broken() {
	echo "the demo failed: $1" >&2
	exit 1
}

count_in_a_flood() {
	local flows=() source least likely most
	echo "1. Who is sending the most? ${#HEAVY[@]} heavy sources hide among $FLOOD_PACKETS spoofed packets."
	echo
	show attach eth0
	for source in "${!HEAVY[@]}"; do flows+=("src=$source,count=${HEAVY[$source]}"); done
	send "${flows[@]}" "src=$FLOOD,count=$FLOOD_PACKETS" >/dev/null
	show top --total -n "${#HEAVY[@]}" --json >/run/top
	echo
	row SOURCE "TRUE" "AT LEAST" LIKELY "AT MOST"
	while read -r source least likely most; do
		row "$source" "${HEAVY[$source]-?}" "$least" "$likely" "$most"
		((least <= ${HEAVY[$source]--1} && ${HEAVY[$source]--1} <= most)) || broken "$source is out of place"
		unset "HEAVY[$source]"
	done < <(jq -r '.keys[] | "\(.key) \(.packets_at_least) \(.packets_likely) \(.packets)"' /run/top)
	((${#HEAVY[@]} == 0)) || broken "${!HEAVY[*]} went unseen"
	echo
	./weir status --json | jq -r '.interfaces[] | "weir counted \(.packets) packets from about \(.distinct)" +
		" sources, in \(.width) x \(.depth) cells."'
}

limit_an_attacker() {
	local names=("$ATTACKER" "${NEIGHBOURS[@]}" "spoofed flood") command=(run eth0 --limit 2kpps --enforce)
	local flows=("src=$ATTACKER,pps=40000,count=160000") source sent passed run i=0
	for source in "${NEIGHBOURS[@]}"; do flows+=("src=$source,pps=400,count=1600"); done
	echo "2. For 4 s, $ATTACKER sends 40 kpps and its neighbours 400 pps each, in another flood."
	echo
	echo "\$ weir ${command[*]}"
	./weir "${command[@]}" >/run/events 2>/run/notes &
	run=$!
	await "$run" /run/events '"ready"' || broken "$(</run/notes)"
	send --peer eth0 "${flows[@]}" "src=$FLOOD,pps=50000,count=200000" >/run/sent
	kill "$run"
	wait "$run"
	jq -c 'select(.event == "trigger") | {event, key, action, pps_at_least}' /run/events
	echo
	row SOURCE SENT PASSED DROPPED
	while read -r sent passed; do
		source=${names[i++]}
		row "$source" "$sent" "$passed" $((sent - passed))
		if [[ $source == "$ATTACKER" ]]; then
			((passed < sent)) || broken "the attacker was not limited"
		else
			((passed == sent)) || broken "$source lost packets"
		fi
	done < <(jq -r '.flows[] | "\(.sent) \(.passed)"' /run/sent)
	echo
	echo "The attacker was limited. No source under the limit lost a packet."
}

count_in_a_flood
echo
limit_an_attacker
