#!/bin/bash
# Merges 100 and 1,000 snapshots of the default size, whose candidate tables are full of different keys.
set -euo pipefail
source "$(dirname "$0")/timing.bash"
BUILD=${BUILD:-build}
parts=$(mktemp -d)
trap 'rm -rf "$parts"' EXIT

for part in {0..49}; do
	"$BUILD/tests/tools/traffic" --seed "$part" --write "$parts/capture" src=10.0.0.0,zipf=1000000,count=50000
	"$BUILD/weir" replay "$parts/capture" --save "$parts/$part" >/dev/null
done
for count in 100 1000; do
	files=()
	for ((i = 0; i < count; i++)); do files+=("$parts/$((i % 50))"); done
	job "merge, $count snapshots of $(wc -c <"$parts/0") bytes" "$BUILD/weir" merge -o /dev/null "${files[@]}"
done

# These stay side by side.
for seed in {1..100}; do "$BUILD/weir" replay "$parts/capture" --seed "$seed" --save "$parts/seed-$seed" >/dev/null; done
job 'merge, 100 snapshots of different seeds' "$BUILD/weir" merge -o "$parts/sum" "$parts"/seed-*
job '  then top --from' "$BUILD/weir" top --from "$parts/sum"
