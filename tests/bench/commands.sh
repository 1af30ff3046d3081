#!/bin/bash
# The wall time of commands on a live interface, against nftables where it does the same job.
set -euo pipefail
. "${0%/*}/timing.bash"
. "${0%/*}/host.bash"

# milliseconds RUNS COMMAND [PREPARATION]
milliseconds() {
	hyperfine --style none --runs "$1" --prepare "${3:-true}" --export-json times "$2" 2>/dev/null
	jq '.results[0].median * 1000' times
}

# row TITLE RUNS COMMAND [PREPARATION [THEIR-MILLISECONDS]]
row() {
	local ours megabytes
	eval "${4:-}" >/dev/null
	megabytes=$(peak_megabytes sh -c "$3")
	ours=$(milliseconds "$2" "$3" "${4:-}")
	printf '%-44s%9.1f ms%8s MB' "$1" "$ours" "$megabytes"
	[[ -z ${5:-} ]] || printf '%11.1f ms%8.1fx' "$5" "$(awk "BEGIN { print $5 / $ours }")"
	echo
}

nft_set() {
	echo 'flush ruleset'
	echo 'table inet bench { set bad { type ipv4_addr; flags interval; auto-merge; elements = {'
	sed 's/$/,/' "$1"
	echo '} }; chain in { type filter hook prerouting priority 0; ip saddr @bad counter drop; }; }'
}

nft_rules() {
	echo 'flush ruleset'
	echo 'table inet bench { chain in { type filter hook prerouting priority 0;'
	sed 's/.*/ip saddr & counter drop/' "$1"
	echo '}; }'
}

# reports TITLE ATTACH-OPTION...
reports() {
	row "attach$1" 10 "weir attach in ${*:2}" 'weir detach'
	traffic --run in src=11.0.0.0,zipf=1000000,count=500000 >/dev/null
	row '  attach again' 5 'weir attach in'
	row '  status' 20 'weir status'
	row '  top --total' 20 'weir top --total'
	row '  top --total -n 1000' 10 'weir top --total -n 1000'
	row '  query' 20 'weir query 11.0.0.1'
	row '  save' 5 'weir save snapshot'
}

printf '%-44s%12s%25s\n' '' weir nftables
link in
row 'start and end, with nothing to do' 50 'weir --version' '' "$(milliseconds 50 'nft --version')"
reports ', every view and 16 times the width' --track all --width 32768
row '  reset' 5 'weir reset'
reports ''
row '  check' 5 'weir check || true'
for count in 100000 1000000; do
	random_list $count | cut -d/ -f1 >keys
	row "  query, $count keys" 3 'weir query --json <keys'
done
row '  the same as a table' 1 'weir query <keys'
for cpus in 25 256; do
	many_cpus $cpus | while IFS=$'\t' read -r title time; do printf '%-44s%9.1f ms\n' "$title" "$time"; done
done

for entries in 1000 100000 1000000; do
	random_list $entries >list
	nft_set list >list.nft
	# With a million elements, each of nftables' other jobs takes minutes.
	theirs() { ((entries > 100000)) || milliseconds $((entries > 1000 ? 1 : 5)) "$@"; }
	row "load a list of $entries" 5 'weir block --file list' '' "$(milliseconds 1 'nft -f list.nft')"
	row '  explain' 5 'weir explain 240.0.0.1' '' "$(theirs "nft get element inet bench bad { $(head -2 list | tail -1) }")"
	row '  block one more' 5 'weir block 240.0.0.1' '' "$(theirs 'nft add element inet bench bad { 240.0.0.1 }' 'nft -f list.nft')"
	row '  list the rules' 5 'weir rules' '' "$(theirs 'nft --terse list ruleset')"
	row '  remove the list' 3 'weir remove --name list' 'weir block --file list' \
		"$(theirs 'nft flush set inet bench bad' 'nft -f list.nft')"
done

# A quarter of the stack's limit is what one command's arguments may take.
ulimit -s 65536
for count in 10000 100000; do
	awk -v count=$count 'BEGIN { for (i = 0; i < count; i++) printf "%d.%d.%d.%d\n", 11 + i % 89, i % 251, i % 241, i % 239 }' >rules
	nft_rules rules >rules.nft
	all='xargs -s 4000000 -a rules weir'
	row "load $count single rules" 3 "$all block" 'weir detach; weir attach in' "$(milliseconds 1 'nft -f rules.nft')"
	row '  explain' 3 'weir explain 11.0.0.0'
	row '  block one more' 3 'weir block 240.0.0.1' '' "$(milliseconds 3 'nft add rule inet bench in ip saddr 240.0.0.1 counter drop')"
	row '  list the rules' 3 'weir rules' '' "$(milliseconds 1 'nft list ruleset')"
	row '  the same as JSON' 3 'weir rules --json'
	row '  remove them' 3 "$all remove" "$all block" "$(milliseconds 1 'nft flush chain inet bench in')"
done
