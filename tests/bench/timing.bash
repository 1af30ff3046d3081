# cpu_seconds RUNS COMMAND...: the least CPU time that it took.
cpu_seconds() {
	local TIMEFORMAT='%3U %3S' run
	for ((run = 0; run < $1; run++)); do
		{ time "${@:2}" >/dev/null 2>&1; } 2>&1
	done | awk 'NR == 1 || $1 + $2 < least { least = $1 + $2 } END { print least }'
}

# peak_megabytes COMMAND...
peak_megabytes() {
	command time -f %M "$@" 2>&1 >/dev/null | awk 'END { printf "%.1f", $1 / 1024 }'
}

# job TITLE COMMAND...: prints its CPU time and its memory. A command that fails ends the benchmark.
job() {
	local megabytes
	megabytes=$(peak_megabytes "${@:2}")
	echo "$1: $(cpu_seconds 2 "${@:2}") s in $megabytes MB"
}
