#!/usr/bin/env bats
# bats file_tags=host-only
# The live screen of `weir top`, in a real terminal.
load common
load terminal

LONG=2001:db8:1111:2222:3333:4444:5555:6666

setup() {
	setup_host
	weir attach in --track src,net,dport
}

# start COLUMNS LINES [VARIABLE=VALUE] [OPTIONS]
start() {
	terminal new-session -d -x "$1" -y "$2" \
		"stty -g >before; env -u NO_COLOR ${3-} '$WEIR' top ${4-}; echo \$? >status; stty -g >after; sleep 60"
}

# Flows run until the test ends, or for a minute.
flows() {
	local flow bounded=()
	for flow; do bounded+=("$flow,count=$((${flow##*pps=} * 60))"); done
	traffic --send out "${bounded[@]}" >/dev/null 2>&1 3>&- &
}

talkers() {
	flows src=192.0.2.1,dport=udp/53,size=64,pps=600 src=192.0.2.2,dport=tcp/443,size=1400,pps=200
}

first_key_is() { screen | grep -A1 'RATE' | tail -1 | grep -E "^$1 "; }

@test "80x24 shows rates, shares, bars, certainty and trends, and q restores the terminal" {
	talkers
	start 80 24
	shows '^192\.0\.2\.1 +[0-9.]+ pps +7[45]\.[0-9]% +█+.* +exact +[▁▂▃▄▅▆▇]{2}'
	shows '^192\.0\.2\.2 .* 2[45]\.[0-9]%'
	shows '^arriving .* pps .*bps +[▁▂▃▄▅▆▇]+$'
	shows '^weir +in native +about 2 sources'
	press q
	eventually test -s after
	[[ $(<status) == 0 && $(<before) == "$(<after)" ]]
	lacks SOURCE
}

@test "keys switch the order and the view" {
	talkers
	start 100 24
	eventually first_key_is 192.0.2.1
	press b
	eventually first_key_is 192.0.2.2
	press Tab
	eventually first_key_is 192.0.2.0/24
	press Tab
	eventually first_key_is tcp/443
	press 5
	shows 'does not track the dst view'
	press 1 b
	eventually first_key_is 192.0.2.1
}

@test "options choose the first view, the order and the number of keys" {
	talkers
	start 80 24 "" "--view dport --by bytes -n 1"
	eventually first_key_is tcp/443
	shows '^all others .*bps'
	lacks udp/53
}

@test "a pause holds the figures, in every view" {
	talkers
	start 80 24
	shows '^192\.0\.2\.1 '
	press p
	shows PAUSED
	screen >paused
	flows src=203.0.113.9,pps=2000
	weir top --interval 1500ms | grep 203.0.113.9
	screen | diff paused -
	press 2
	shows '^192\.0\.2\.0/24 '
	lacks 203.0.113
	press p
	eventually first_key_is 203.0.113.0/24
}

@test "rules mark their keys, and drops show" {
	weir block 192.0.2.1
	weir block 192.0.2.2 --limit 10pps
	weir allow 192.0.2.3
	talkers
	flows src=192.0.2.3,pps=50 src=192.0.2.4,pps=50
	start 80 24
	shows '^192\.0\.2\.1 .* blocked$'
	shows '^192\.0\.2\.2 .* limited$'
	shows '^192\.0\.2\.3 .* allowed$'
	shows '^192\.0\.2\.4 .*[^d]$'
	shows '^dropped +[0-9]+ pps +8[0-9]\.[0-9]%'
}

@test "a flood fills the screen with bounds, and the heavy source stays first" {
	flows src=192.0.2.1,pps=1000 src=2001:db8::/32,pps=20000
	start 120 30
	eventually first_key_is 192.0.2.1
	shows '^2001:db8:.* [0-9.]+-[0-9.]+ '
	shows '^all others .* 9[0-9]\.[0-9]%'
	[[ $(screen | grep -c '^2001:db8:') -gt 10 ]]
}

@test "a long IPv6 key is whole at 80 columns, and every size is survived" {
	weir block "$LONG"
	flows "src=$LONG,size=80,pps=300"
	start 80 24
	shows "^$LONG +[0-9]+ pps +100% +exact +blocked$"
	terminal resize-window -x 30 -y 4
	shows '^2001:db8:[0-9:]+… +[0-9]+ pps$'
	for size in 1x1 2x50 11x2 12x5 300x3 33x9 400x250; do
		terminal resize-window -x "${size%x*}" -y "${size#*x}"
		press b 5 Tab
	done
	terminal resize-window -x 160 -y 40
	shows "^$LONG +[0-9]+ pps +[0-9]+ kbps +100% +(█){24} +exact .* blocked$"
	[[ $(screen | tail -1) == "q quit"* && ! -e status ]]
}

@test "it follows a reset, a detach and a new attach" {
	send src=192.0.2.0/24,rotate=50,count=500
	flows src=192.0.2.1,pps=300
	start 80 24
	shows 'about (49|5[01]) sources'
	weir reset
	shows 'about 1 source '
	showing '^arriving +[0-9.]+ k?pps'
	weir detach
	shows 'weir is not attached'
	lacks 192.0.2.1
	weir attach in --mode generic
	shows '^weir +in generic'
	eventually first_key_is 192.0.2.1
}

@test "a locale without UTF-8 gets ASCII" {
	flows src=192.0.2.1,pps=1000
	start 80 24 LC_ALL=C
	shows '^192\.0\.2\.1 .* 100% +#{8,} .*[%*+=]'
	run ! env LC_ALL=C grep -P '[^ -~]' <(screen)
}

@test "it has colours, unless NO_COLOR is set" {
	local colour=$'\e\\[([0-9]+;)*3[0-8][;m]'
	talkers
	start 80 24
	shows '^192\.0\.2\.1 '
	terminal capture-pane -pe | grep -E "$colour"
	terminal respawn-pane -k "NO_COLOR=1 '$WEIR' top --view net"
	shows '^192\.0\.2\.0/24 '
	run ! grep -E "$colour" <(terminal capture-pane -pe)
}

@test "a terminal that cannot be drawn on gets one report" {
	start 80 24 TERM=dumb
	shows '^0 packets'
	terminal respawn-pane -k "TERM=no-such-terminal '$WEIR' top; sleep 60"
	shows 'try TERM=xterm'
	shows '^0 packets'
}

@test "a fault at the start is one line, and no screen" {
	start 120 24 "" "--view dst"
	eventually test -s status
	shows '^weir: in does not track the dst view'
	[[ $(<status) == 2 ]]
}

@test "it ends with its terminal, even where SIGHUP is ignored" {
	terminal new-session -d "trap '' HUP; '$WEIR' top; echo \$? >status"
	shows SOURCE
	terminal kill-server
	eventually test -s status
}
