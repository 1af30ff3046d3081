#!/bin/bash
# count against a mawk array, on 10 million Zipf lines. mawk is spared the sorting.
set -euo pipefail
source "$(dirname "$0")/timing.bash"
BUILD=${BUILD:-build}
lines=$(mktemp)
trap 'rm -f "$lines"' EXIT

# compare KEYS SKEW
compare() {
	local ours theirs
	"$BUILD/tests/tools/words" 10000000 "$1" "$2" 1 >"$lines"
	# shellcheck disable=SC2016
	theirs=$(cpu_seconds 1 mawk '{ count[$0]++ } END { for (key in count) print count[key], key }' "$lines")
	ours=$(cpu_seconds 3 "$BUILD/weir" count "$lines")
	awk -v name="$1 keys, skew $2" -v ours="$ours" -v theirs="$theirs" -v memory="$(peak_megabytes "$BUILD/weir" count "$lines")" \
		'BEGIN { printf "count, %s: %.3f s in %s MB against %.2f s for mawk, %.1fx\n", name, ours, memory, theirs, theirs / ours }'
}

command -v mawk >/dev/null || { echo "this benchmark needs mawk" >&2 && exit 1; }
compare 1000000 1
compare 1000000 1.1
compare 100000 1.1
job 'count --field 1, the same' "$BUILD/weir" count --field 1 "$lines"
job 'count --conservative, the same' "$BUILD/weir" count --conservative "$lines"
job 'count -n 10000, the same' "$BUILD/weir" count -n 10000 "$lines"
five=("$lines" "$lines" "$lines" "$lines" "$lines")
job 'count, ten times as many lines' "$BUILD/weir" count "${five[@]}" "${five[@]}"
seq 10000000 >"$lines"
job 'count, 10 million different lines' "$BUILD/weir" count "$lines"
"$BUILD/tests/tools/words" 50000 1000000 0.8 1 | awk '{ printf "%4096s\n", $0 }' >"$lines"
job 'count, 50,000 lines of 4,096 bytes' "$BUILD/weir" count "$lines"
