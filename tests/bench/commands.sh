#!/bin/bash
# The wall time of commands on a live interface, against nftables where it does the same job.
set -euo pipefail
. "${0%/*}/host.bash"

# milliseconds RUNS COMMAND [PREPARATION]
milliseconds() {
	hyperfine --style none --runs "$1" --prepare "${3:-true}" --export-json times "$2" 2>/dev/null
	jq '.results[0].median * 1000' times
}

# row TITLE OURS [THEIRS]
row() {
	printf '%-44s%9.1f ms' "$1" "$2"
	[[ -z ${3:-} ]] || printf '%11.1f ms%8.1fx' "$3" "$(awk "BEGIN { print $3 / $2 }")"
	echo
}

nft_set() {
	echo 'flush ruleset'
	echo 'table inet bench { set bad { type ipv4_addr; flags interval; auto-merge; elements = {'
	sed 's/$/,/' "$1"
	echo '} }; chain in { type filter hook prerouting priority 0; ip saddr @bad counter drop; }; }'
}

printf '%-44s%12s%14s\n' '' weir nftables
link in
row attach "$(milliseconds 10 'weir attach in' 'weir detach')"
traffic --run in src=11.0.0.0,zipf=1000000,count=500000 >/dev/null
row status "$(milliseconds 20 'weir status')"
row 'top --total' "$(milliseconds 20 'weir top --total')"
row query "$(milliseconds 20 'weir query 11.0.0.1')"
for count in 100000 1000000; do
	random_list $count | cut -d/ -f1 >keys
	row "query, $count keys" "$(milliseconds 3 'weir query --json <keys')"
done
many_cpus 256 | while IFS=$'\t' read -r title time; do row "$title" "$time"; done

for entries in 1000 100000 1000000; do
	random_list $entries >list
	nft_set list >list.nft
	# With a million elements, each of nftables' other jobs takes minutes.
	theirs() { ((entries > 100000)) || milliseconds 3 "$@"; }
	row "load a list of $entries" "$(milliseconds 5 'weir block --file list')" "$(milliseconds 1 'nft -f list.nft')"
	row '  explain' "$(milliseconds 5 'weir explain 240.0.0.1')" "$(theirs "nft get element inet bench bad { $(head -2 list | tail -1) }")"
	row '  block one more' "$(milliseconds 5 'weir block 240.0.0.1')" "$(theirs 'nft add element inet bench bad { 240.0.0.1 }' 'nft -f list.nft')"
	row '  list the rules' "$(milliseconds 5 'weir rules')" "$(theirs 'nft --terse list ruleset')"
	row '  remove the list' "$(milliseconds 5 'weir remove --name list' 'weir block --file list')" \
		"$(theirs 'nft flush set inet bench bad' 'nft -f list.nft')"
done
