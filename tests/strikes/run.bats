#!/usr/bin/env bats
# `weir run` meets a fault at each step of its start, of a reload, of saving, and of a conviction.
load ../e2e/common
load ../e2e/daemon
load ../e2e/faults

RUN=(run -c weir.conf --history off)

configure() {
	printf 'interface = in\nmode = native\nseed = 1\nlimit = 500pps\naction = block\nenforce = yes\n' >weir.conf
	printf '[block]\nsource = %s\n' "$1" >>weir.conf
}

launch() {
	: >"events.$HOST"
	"${UNDER[@]}" "$WEIR" "${RUN[@]}" --state "state.$HOST" >"events.$HOST" 2>"errors.$HOST" 3>&- &
	RUN_PID=$!
}

is_over() { ! kill -0 "$RUN_PID" 2>/dev/null; }
said_or_over() { grep -qE "\"($1)\"" "events.$HOST" || is_over; }
shows() { [[ $(picture) == "$1" ]]; }

# end FAULT: stops run, unless the fault has. It then has said why, in its last line.
end() {
	local status=0
	kill "$RUN_PID" 2>/dev/null || true
	wait "$RUN_PID" 2>/dev/null || status=$?
	echo "$1 at step $step: status $status $(cat struck "errors.$HOST" 2>/dev/null)"
	((status == 0)) || if [[ $1 == kill ]]; then ((status == 137)); else ((status <= 2)) && names_cause "$1" "errors.$HOST"; fi
}

# comes_back PICTURE: a run after a reboot gives this.
comes_back() {
	as_if_rebooted
	start_run "${RUN[@]:1}"
	is_one_of "$(picture)" "$1"
	stop_run
}

# The saved file holds the rule and the list, and the program is gone.
save_and_reboot() {
	configure 203.0.113.1
	start_run "${RUN[@]:1}"
	stop_run
	as_if_rebooted
	cp -r "state.$HOST" saved
}

strike_the_start() {
	local fault step now old new
	"$PREPARE"
	old=$(picture)
	start_run "${RUN[@]:1}"
	new=$(picture)
	stop_run
	rules "[.rules[].key] | contains([\"192.0.2.1/32\", \"list\", \"203.0.113.1/32\"])"
	touch armed
	now=$new
	for fault in "$@"; do
		for ((step = 1; ; step++)); do
			[[ $now == "$old" ]] || { cp saved/* "state.$HOST" && "$PREPARE"; }
			under "$fault" $step
			launch
			eventually said_or_over ready
			end "$fault"
			now=$(picture)
			is_one_of "$now" "$old" "$new"
			if [[ $now == "$new" ]]; then
				start_run "${RUN[@]:1}"
				stop_run
				comes_back "$new"
			fi
			[[ -e struck ]] || ! grep -q ready "events.$HOST" || [[ $now == "$old" ]] || break
		done
		((step > 1))
	done
}

@test "a start after a reboot attaches all the rules or none" {
	save_and_reboot
	PREPARE=as_if_rebooted strike_the_start kill memory descriptors
}

another_program() {
	as_if_rebooted
	weir attach in --seed 1
	weir block 192.0.2.2
}

@test "a start that joins the saved rules to a program's loses neither" {
	save_and_reboot
	PREPARE=another_program strike_the_start kill
}

@test "a reload leaves the old configuration or the new, and the next one works" {
	local fault step old new
	weir reset
	configure 192.0.2.2
	start_run "${RUN[@]:1}"
	new=$(picture)
	configure 203.0.113.1
	reload reload
	old=$(picture)
	stop_run
	for fault in kill memory; do
		for ((step = 1; ; step++)); do
			rm -f armed
			configure 203.0.113.1
			under $fault $step
			launch
			eventually said_or_over ready
			# A start is followed by one look at the interface, whose steps would shift the count.
			sleep 0.15
			configure 192.0.2.2
			touch armed
			kill -HUP "$RUN_PID" || is_over
			eventually said_or_over 'reload|reload_failed'
			if grep -q reload_failed "events.$HOST"; then
				is_one_of "$(picture)" "$old"
				reload reload
				shows "$new"
			fi
			rm armed
			[[ $fault == kill && -e struck ]] && eventually is_over
			end $fault
			is_one_of "$(picture)" "$old" "$new"
			[[ -e struck ]] || break
		done
		((step > 1))
		shows "$new"
	done
}

@test "a save leaves the old file or the new, and after an error it is made again" {
	local fault step old new
	save_and_reboot
	start_run "${RUN[@]:1}"
	old=$(picture)
	weir block 192.0.2.2
	new=$(picture)
	stop_run
	cp "state.$HOST/in.rules" new.rules
	saved_or_over() { cmp -s new.rules "state.$HOST/in.rules" || is_over; }
	for fault in kill disk; do
		for ((step = 1; ; step++)); do
			rm -f armed
			as_if_rebooted
			cp saved/* "state.$HOST"
			under $fault $step
			launch
			eventually said_or_over ready
			touch armed
			weir block 192.0.2.2
			eventually saved_or_over
			end $fault
			shows "$new"
			if cmp -s saved/in.rules "state.$HOST/in.rules"; then comes_back "$old"; else comes_back "$new"; fi
			[[ -e struck ]] || break
		done
		((step > 1))
	done
}

# A conviction is stores to shared memory, which tests/unit/interrupted.c strikes one by one, and then its event.
@test "a conviction stands when run dies before it has said so, and the next run adopts it" {
	local step=1
	configure 192.0.2.1
	under silence $step
	launch
	eventually said_or_over ready
	touch armed
	eventually convicts 203.0.113.1
	eventually is_over
	end kill
	test_run src=203.0.113.1 | holds '.flows[0].passed == 0'
	all_is_well
	start_run "${RUN[@]:1}"
	eventually events 'any(.event == "adopt" and .key == "203.0.113.1")'
	eventually convicts 203.0.113.2
}
