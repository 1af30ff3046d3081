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
	merge=("$BUILD/weir" merge -o /dev/null)
	for ((i = 0; i < count; i++)); do merge+=("$parts/$((i % 50))"); done
	echo "merge, $count snapshots of $(wc -c <"$parts/0") bytes: $(cpu_seconds 1 "${merge[@]}") s in $(peak_megabytes "${merge[@]}") MB"
done
