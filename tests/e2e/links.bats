#!/usr/bin/env bats
load common

@test "jumbo frames count their full length in native mode" {
	ip -n "$HOST" link set in mtu 9000
	ip -n "$HOST" link set out mtu 9000
	weir attach in --mode native
	send src=192.0.2.7,count=20,size=9014 src=2001:db8::7,count=10,size=4000 | holds '[.flows[].passed] == [20, 10]'
	weir top --total --json | holds '[.keys[] | .packets, .bytes] == [20, 180280, 10, 40000]'
}

@test "tun counts, in generic mode, and attach says so" {
	on_host ip tuntap add tunnel mode tun
	ip -n "$HOST" link set tunnel up
	run -0 weir attach tunnel --track all
	[[ $output == *'runs in generic mode'* ]]
	traffic --tun tunnel src=192.0.2.7,count=20,size=114 src=2001:db8::7,count=10,size=1014,dport=tcp/443 >/dev/null
	weir top --total --json | holds '[.keys[] | .key, .packets, .bytes] == ["192.0.2.7", 20, 2000, "2001:db8::7", 10, 10000]'
	weir query --view dport tcp/443 --json | holds '.keys[0].packets == 10'
}

listening() { [[ $(on_host ss -Hltn) ]]; }

@test "in generic mode a bulk TCP transfer counts within 5% of its segments" {
	local client=$HOST-client segments
	make_host "$client"
	ip -n "$HOST" link add server type veth peer name client netns "$client"
	ip -n "$HOST" -batch - <<<$'address add 192.0.2.1/24 dev server\nlink set server up'
	ip -n "$client" -batch - <<<$'address add 192.0.2.7/24 dev client\nlink set client up'
	weir attach server --mode generic
	on_host socat -u TCP-LISTEN:5001 /dev/null 3>&- &
	eventually listening
	HOST=$client on_host socat -u -b 262144 /dev/zero,readbytes=30000000 TCP:192.0.2.1:5001
	wait $!
	segments=$(HOST=$client on_host nstat -asz TcpOutSegs TcpRetransSegs | awk '/^Tcp/ { sum += $2 } END { print sum }')
	echo "# $segments segments counted as $(weir top --total --json | jq '.keys[0].packets')" >&3
	weir top --total --json | holds "$segments > 20000 and (.keys[0].packets / $segments - 1 | fabs) < 0.05"
	status_holds '.aggregates > 0'
	weir status | grep -q 'aggregates.*estimated'
}

@test "a link is found by a long alternative name, and one with hundreds hides none from a dump" {
	ip -n "$HOST" link property add dev in altname the-uplink-of-this-host
	seq -f 'link property add dev out altname %0120.0f' 400 | ip -n "$HOST" -batch -
	weir attach the-uplink-of-this-host out
	weir status --json | holds '[.interfaces[].name] | sort == ["in", "out"]'
	refuses 2 'no interface' weir attach "$(printf %0128d 1)"
}

@test "no attach takes a place from which it would freeze the program beneath" {
	ip -n "$HOST" link add name hub type bridge
	ip -n "$HOST" link set in master hub
	refuses 1 'on in beneath it' weir attach in hub
	weir attach in
	refuses 1 'on in beneath it' weir attach hub
	run -1 weir check hub
	[[ $output == *'in beneath it runs'* ]]
	weir block 192.0.2.7
}

@test "detach clears a link that has since joined a bridge with a program" {
	ip -n "$HOST" link add name hub type bridge
	weir attach in hub
	ip -n "$HOST" link set in master hub
	weir detach
	weir status --json | holds '.interfaces == []'
}
