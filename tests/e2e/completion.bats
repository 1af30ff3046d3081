#!/usr/bin/env bats
# The completions, by pressing Tab in the real shells.
# bats file_tags=host-only
load common
load terminal

# completes TYPED EXPECTED: Tab turns the first into the second.
completes() {
	press C-u C-l
	press -l "$1"
	press Tab
	eventually prompt_is "$2"
}

prompt_is() { screen | grep -Fx "> $1" || { screen && false; }; }

start_shell() {
	mkdir bin functions some-directory
	touch 'flood one.pcap'
	ln -s "$WEIR" bin/weir
	ln -s "$ROOT/user/dist/weir.zsh" functions/_weir
	on_host ip link add uplink7 type veth peer name peer7
	terminal new-session -d -x 150 -y 50 "env HOME='$PWD' PATH='$PWD/bin:$PATH' $1"
	press "$2; PS1='> '" Enter
	eventually prompt_is_ready
}

prompt_is_ready() { screen | grep -x '>'; }

completes_everything() {
	completes 'weir att' 'weir attach'
	completes 'weir attach upl' 'weir attach uplink7'
	completes 'weir attach --mode gen' 'weir attach --mode generic'
	completes 'weir attach --track src,dp' 'weir attach --track src,dport'"$1"
	completes 'weir top --tot' 'weir top --total'
	completes 'weir top --view=sp' 'weir top --view=sport'
	completes 'weir top -i upl' 'weir top -i uplink7'
	completes 'weir top --json --by b' 'weir top --json --by bytes'
	completes 'weir run --limit 5kpps --enf' 'weir run --limit 5kpps --enforce'
	completes 'weir run --state some' 'weir run --state some-directory/'
	completes 'weir replay flo' 'weir replay flood\ one.pcap'
	completes 'weir block --file flo' 'weir block --file flood\ one.pcap'
}

@test "bash completes commands, options, values, interfaces and files" {
	start_shell "bash --norc" "source '$ROOT/user/dist/weir.bash'"
	completes_everything ""
}

@test "zsh completes the same, and describes what it offers" {
	# shellcheck disable=SC2016
	start_shell "zsh -f" 'bindkey -e; fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D'
	completes_everything ,
	completes 'weir re' 'weir re'
	shows 'replay +-- Count the packets of a capture'
	completes 'weir run --hook-' 'weir run --hook-'
	shows '--hook-jobs +-- Run at most this many of it at once'
}
