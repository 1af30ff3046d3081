#!/usr/bin/env bats
load common

tenant() { on_host "$BUILD/tests/tools/tenant" "$@"; }
counted() { weir query 192.0.2.7 --json "${@:2}" | holds ".keys[0].packets == $1"; }
# By its descriptor, since that user may not be able to reach the build directory.
as_nobody() { on_host setpriv --reuid=65534 --regid=65534 --clear-groups /proc/self/fd/5 "$@" 5<"$WEIR"; }

@test "a second attach keeps the settings, and the counts of each view that stays the same" {
	weir attach in --epsilon 0.001 --delta 0.01 --net4 16 --mode generic
	test_run src=192.0.2.7,count=10 >/dev/null
	weir attach in --track src,net,dst
	status_holds '.width == 4096 and .depth == 5 and .mode == "generic" and .packets == 10'
	weir top --total --view net --json | holds '[.keys[] | .key, .packets] == ["192.0.0.0/16", 10]'
	weir top --total --view dst --json | holds '.packets == 0'
	weir attach in --net4 24 --mode native
	counted 10
	counted 0 --view net
	weir attach in --seed 1
	counted 0
	status_holds '.views == ["src", "net", "dst"] and .mode == "native" and .packets == 10'
}

@test "a change of mode that the interface refuses leaves the program on" {
	weir attach lo --mode generic
	weir block 192.0.2.1
	local id
	id=$(program_id lo)
	refuses 1 'native mode); try --mode generic' weir attach lo --mode native
	[[ $(program_id lo) == "$id" ]]
}

@test "reset clears the counts and keeps the settings" {
	weir attach in --width 100 --track src
	test_run src=192.0.2.7,count=10 >/dev/null
	weir reset
	status_holds '.packets == 0 and .distinct == 0 and .width == 128 and .views == ["src"]'
	test_run src=192.0.2.7,count=3 >/dev/null
	counted 3
}

@test "interfaces are summed, or picked, or detached one by one" {
	weir attach in out
	weir attach out --width 512
	send src=192.0.2.7,count=10 >/dev/null
	traffic --send in src=192.0.2.7,count=5 >/dev/null
	eventually counted 15
	counted 5 -i out
	weir reset -i out
	weir detach out
	weir status --json | holds '[.interfaces[] | .name, .packets] == ["in", 10]'
	weir detach
	weir status --json | holds '.interfaces == []'
	[[ $(program_id) == null ]]
}

@test "hundreds of swaps under traffic lose no count and leak no blocked packet" {
	local swap views=(src 'src,net' 'src,dport')
	weir attach in
	weir block 192.0.2.66
	until [[ -e swapped ]]; do
		send src=192.0.2.7,count=2000,pps=10000 src=192.0.2.66,count=2000,pps=10000
	done >sent 3>&- &
	# Emulation makes each swap twenty times as long.
	for ((swap = 0; swap < (WEIR_TEST_VM ? 20 : 200); swap++)); do
		weir attach in --track "${views[swap % 3]}" >/dev/null || break
	done
	touch swapped
	wait $!
	((swap == (WEIR_TEST_VM ? 20 : 200)))
	jq -s . sent | holds 'all(.[].flows; map(.passed) == [2000, 0])'
	local each=$(($(wc -l <sent) * 2000))
	counted $each
	status_holds ".packets == 2 * $each and .dropped == $each"
}

@test "another's program is never replaced or removed" {
	local mode id
	for mode in generic native; do
		ip -n "$HOST" link set in xdpgeneric off
		tenant in $mode
		id=$(program_id)
		refuses 1 "\"balancer\" (id $id); weir will not replace it" weir attach out in
		refuses 1 'will not touch it' weir detach in
		weir detach
		weir status --json | holds '.interfaces == []'
		[[ $(program_id) == "$id" ]]
	done
}

@test "a weir of another layout is never read, only detached" {
	tenant in native 4000000000
	for command in 'attach in' 'top --total' status rules 'block 192.0.2.1' reset 'save out' 'run in --state state'; do
		# shellcheck disable=SC2086 # The words are the command line.
		refuses 1 'another version of weir' weir $command
	done
	weir detach in
	weir attach in
}

@test "each mistake gets one line and changes nothing" {
	refuses 1 'not attached to any interface; start with' weir top
	weir attach in
	test_run src=192.0.2.7,count=10 >/dev/null
	local id
	id=$(program_id)
	refuses 2 'no interface "nosuch"' weir attach in out nosuch --width 64
	refuses 2 'no interface "nosuch"' weir detach in nosuch
	refuses 2 'no interface "nosuch"' weir top -i nosuch
	refuses 1 'not attached to out' weir reset -i in -i out
	refuses 2 '"192.0.2.300" is not an address' weir query 192.0.2.7 192.0.2.300
	refuses 2 'stdin, line 2' weir query <<<$'192.0.2.7\nexample.org'
	refuses 2 'weir attach in --track src,net,dst' weir top --view dst
	refuses 2 'the width must be' weir attach in --width 99999999999
	refuses 2 'the depth must be' weir attach in --depth 0
	refuses 2 'epsilon of 1e-12 is out of range' weir attach in --epsilon 1e-12
	refuses 2 'choose a smaller size' weir attach in --width 16777216 --depth 32 --track all
	refuses 1 'try --mode generic' weir attach out lo --mode native
	[[ $(program_id) == "$id" && $(program_id out) == null ]]
	counted 10
}

@test "without the privilege each command says so, and changes nothing" {
	local id command
	refuses 1 'run weir as root' as_nobody attach in
	weir attach in
	id=$(program_id)
	for command in 'attach in' 'attach out' detach reset status top 'query 192.0.2.7'; do
		# shellcheck disable=SC2086 # The words are the command line.
		refuses 1 'run weir as root' as_nobody $command
	done
	[[ $(program_id) == "$id" && $(program_id out) == null ]]
}
