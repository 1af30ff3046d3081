#!/usr/bin/env bats
# Each command that changes state meets a fault at its first step, then at its second, and so on.
load ../e2e/common
load ../e2e/daemon
load ../e2e/faults

prepare() {
	arrange
	rm -f out.*
	${PREPARE:-true} >/dev/null
}

# strike_each_step FAULT COMMAND...: each try is the next command of the one before, and the last one succeeds.
strike_each_step() {
	local fault=$1 step status now
	shift
	for ((step = 1; ; step++)); do
		under "$fault" $step
		status=0
		"${UNDER[@]}" "$WEIR" "$@" >/dev/null 2>errors || status=$?
		now=$(picture)
		echo "$fault at step $step: status $status $(cat struck errors 2>/dev/null)"
		if ((status == 0)); then
			is_one_of "$now" "$NEW"
		elif [[ $fault == kill ]]; then
			((status == 137))
			is_one_of "$now" "$OLD" "$NEW" "${BETWEEN[@]}"
		else
			((status == 1))
			names_cause "$fault" errors
			# Only the sync of the directory comes after the rename.
			if grep -q 'cannot make sure' errors; then is_one_of "$now" "$NEW"; else is_one_of "$now" "$OLD"; fi
		fi
		if [[ $now != "$OLD" ]] || ((step % ${FRESH_EVERY:-1000} == 0)); then prepare; fi
		[[ -e struck ]] || ((status)) || break
	done
	((step > 1))
} 2>&1

# survives "FAULT..." COMMAND...: it leaves the old state or the new one, and after an error the old one.
survives() {
	local fault
	prepare
	OLD=$(picture)
	weir "${@:2}" >/dev/null
	NEW=$(picture)
	[[ $OLD != "$NEW" ]]
	prepare
	touch armed
	for fault in $1; do strike_each_step "$fault" "${@:2}"; done
}

@test "a first attach" {
	PREPARE='weir detach' survives 'kill memory descriptors' attach in --mode native
}

@test "an attach that changes the size and the views" {
	survives 'kill memory' attach in --width 512 --track src
}

@test "an attach that changes the mode" {
	survives 'kill memory' attach in --mode generic
}

@test "reset" {
	survives kill reset
}

@test "detach" {
	survives 'kill memory descriptors' detach
}

@test "block" {
	survives kill block 203.0.113.0/24 --dport udp/9
}

@test "block --file, in place of a list" {
	printf '198.18.0.0/15\n203.0.113.1\n' >longer
	survives 'kill memory descriptors' block --file longer --name list
}

@test "allow" {
	survives kill allow 198.18.0.1
}

convict() {
	start_run in --limit 500pps --action block --for 1h --enforce
	eventually convicts 203.0.113.1
	stop_run
}

@test "remove" {
	survives kill remove 192.0.2.1
}

@test "remove --auto" {
	PREPARE=convict survives 'kill memory descriptors' remove --auto
}

@test "a block on two interfaces: an error takes it off the first again, and a kill leaves each whole" {
	PREPARE='weir attach out'
	for first in in out; do
		prepare
		weir block 203.0.113.1 -i $first
		BETWEEN+=("$(picture)")
	done
	survives 'kill memory' block 203.0.113.1
}

old_snapshot() { cp "$ROOT/tests/samples/snapshot-1-packets.weir" out.weir; }

@test "save" {
	PREPARE=old_snapshot survives 'kill memory disk descriptors' save out.weir
}

@test "merge, into one of its inputs" {
	weir save more.weir
	PREPARE=old_snapshot survives 'kill disk descriptors' merge -o out.weir out.weir more.weir
}

@test "replay --save and count --save" {
	traffic --write flows.pcap src=198.51.100.7,count=9
	yes 198.51.100.7 | head -n 9 >lines
	PREPARE=old_snapshot survives 'kill disk descriptors' replay flows.pcap --save out.weir
	PREPARE=old_snapshot survives 'kill disk descriptors' count lines --save out.weir
}

@test "diagnose --write" {
	# One that is killed keeps its place among the seven until its deadline.
	FRESH_EVERY=6 survives 'kill memory disk' diagnose --interval 1ms --write out.pcap
}
