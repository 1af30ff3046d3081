#!/bin/bash
# What a packet costs, by xdpcost: each ratio is from one interleaved run, and is the median over the seeds.
set -euo pipefail
SHARED=$(realpath -m "${0%/*}/../../../shared")
. "${0%/*}/host.bash"
SEEDS=${SEEDS:-5}

if [[ ! -d $SHARED/xdpcost ]]; then
	echo "skipped: xdpcost is not beside the checkout"
	exit
fi
make -s -C "$SHARED/xdpcost" OUT="$scratch"

# measure SEEDS 'XDPCOST-OPTIONS' SUBJECT...: leaves a line of net nanoseconds a seed in `costs`.
measure() {
	local seed
	for ((seed = 1; seed <= $1; seed++)); do
		weir reset
		# shellcheck disable=SC2086
		./xdpcost -s $seed $2 "${@:3}" | awk 'NR > 2 { printf "%s ", $3 } END { print "" }'
	done >costs
}

ratio() { printf '%8.2f' "$(awk "{ print \$$1 / \$$2 }" costs | median)"; }

against_baselines() {
	measure "$2" "$3" if:src if:armed if:usual plain_sketch lru_limit
	printf '%-16s' "$1"
	ratio 5 1 && ratio 5 2 && ratio 5 3 && ratio 1 4
	printf '%8.1f%8.1f\n' "$(cut -d' ' -f1 costs | median)" "$(cut -d' ' -f3 costs | median)"
}

against_no_rules() {
	measure "$2" "$3" if:usual if:list if:million if:dropped if:convicted if:matches if:matched
	printf '%-16s' "$1"
	for column in {2..7}; do ratio "$column" 1; done
	echo
}

link src --track src
link armed --track src
start_run armed --limit 1000Mpps --enforce
link usual
echo "times cheaper than lru_limit; one view's cost in plain_sketches; nanoseconds"
printf '%-16s%8s%8s%8s%8s%8s%8s\n' '' src armed default plain src default
for workload in one zipf flood; do against_baselines $workload "$SEEDS" "-w $workload"; done
for workload in one zipf flood; do against_baselines "$workload, IPv6" 1 "-w $workload -6"; done
for skew in 0.8 1.2; do against_baselines "zipf $skew" 1 "-z $skew"; done
against_baselines mixed 1 '-w mixed'
for capture in "$SHARED"/captures/floods/*; do
	tcpdump -nqr - ip <"$capture" 2>/dev/null | cut -d' ' -f3 | cut -d. -f1-4 >sources
	against_baselines "$(basename "$capture" | cut -c1-15)" 1 '-w @sources'
done
kill $! && wait

for name in list million dropped convicted matches matched; do link $name; done
{ random_list 100000 && seq 0 99999 | awk '{ printf "2001:db8:%x:%x::/64\n", rand() * 65536, rand() * 65536 }'; } >both
random_list 100000 | weir block -i list --file - >/dev/null
random_list 1000000 | weir block -i million --file - >/dev/null 2>&1
weir block -i dropped --force 0.0.0.0/0 ::/0 >/dev/null
for port in {1000..1255}; do weir block -i matches --sport "udp/$port" >/dev/null; done
weir block -i matched --dport udp/53 >/dev/null
start_run convicted --limit 1Mpps --action block --enforce
echo
echo "cost against no rules: lists of 100,000 and a million, all dropped, a limit enforced, 256 MATCH rules, all dropped by one"
printf '%-16s%8s%8s%8s%8s%8s%8s\n' '' list million dropped limit matches matched
for workload in one zipf flood; do against_no_rules $workload "$SEEDS" "-w $workload"; done
weir block -i list --file both --name stdin >/dev/null
for workload in one zipf flood; do against_no_rules "$workload, IPv6" 1 "-w $workload -6"; done
