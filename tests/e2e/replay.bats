#!/usr/bin/env bats
# bats file_tags=host-only
load common

setup() {
	setup_host
	traffic --write a.pcap src=192.0.2.7,count=500,size=100,dport=udp/53 src=2001:db8::/64,count=300,size=200,dport=tcp/443
}

@test "replay agrees with every row of the real captures' table" {
	needs_captures
	local rows=0
	while IFS=$'\t' read -r file frames packets bytes sources top top_packets; do
		weir replay --json "$CAPTURES/$file" >report
		holds ".frames == $frames and .packets == $packets and .bytes == $bytes" <report
		holds "(.distinct - $sources | fabs) <= 0.03 * $sources" <report
		[[ $top == tie || $top == - ]] || holds ".keys[0] | .key == \"$top\" and .packets == $top_packets" <report
		((++rows))
	done < <(tail -n +2 "$CAPTURES/expected.tsv")
	((rows >= 17))
}

@test "a file, gzip and stdin give the same report, without a privilege" {
	weir replay --json a.pcap >expected
	holds '.packets == 800 and .bytes == 110000 and .keys[0].packets_at_least == 500' <expected
	gzip -k a.pcap
	weir replay --json a.pcap.gz | cmp - expected
	gzip <a.pcap | weir replay --json - | cmp - expected
	setpriv --bounding-set=-all --inh-caps=-all "$WEIR" replay --json - <a.pcap | cmp - expected
}

@test "it takes the flags of top and attach" {
	weir replay a.pcap --json --view dport --by bytes -n 1 --total | holds '[.keys[].key] == ["tcp/443"]'
	weir replay a.pcap --json --view net --net6 48 --track src | holds '.keys[1].key == "2001:db8::/48"'
	weir replay a.pcap --json --width 16 --depth 2 --seed 5 --mode native | holds '.error_packets == 136'
	weir replay a.pcap --json --over 50% | holds '.keys | length == 1'
	weir replay a.pcap --json --interval 500ms | holds '.packets == 400'
	weir replay a.pcap --json --filter 'ip6' | holds '.packets == 300'
	traffic --write large.pcap count=10,size=9000,dport=tcp/80
	weir replay large.pcap --json --mode generic | holds '.packets == 70 and .bytes == 90000'
}

@test "files of several link types add up, and keep their durations whatever their order" {
	needs_captures
	run --separate-stderr -0 weir replay --json a.pcap "$CAPTURES/links/nflog.pcap" a.pcap "$CAPTURES/links/quic_handshake.pcap"
	holds '.packets == 1622' <<<"$output"
	weir replay --json a.pcap a.pcap 2>note | holds '.packets == 1600 and .seconds > 1.99'
	grep -q 'time steps back' note
}

# pcapng LINK: one packet on each of two interfaces. The first is Ethernet, and the second has this link type.
pcapng() {
	local interface
	printf '\n\r\r\n\x1c\0\0\0\x4d\x3c\x2b\x1a\1\0\0\0\xff\xff\xff\xff\xff\xff\xff\xff\x1c\0\0\0'
	printf '\1\0\0\0\x14\0\0\0%b\0\0\0\0\0\1\0\x14\0\0\0' '\x01' "$1"
	for interface in '\x00' '\x01'; do
		printf '\6\0\0\0\x84\0\0\0%b\0\0\0\0\0\0\0\0\0\0\0\x64\0\0\0\x64\0\0\0' "$interface"
		head -c 140 a.pcap | tail -c 100
		printf '\x84\0\0\0'
	done
}

@test "a pcapng file may have several interfaces, and is refused if their links differ" {
	pcapng '\x01' | weir replay --json - | holds '.keys[0] | .key == "192.0.2.7" and .packets == 2'
	pcapng '\x65' >mixed.pcapng
	refuses 2 'mixes interfaces' weir replay mixed.pcapng
}

@test "a capture that is cut off reports what it holds, with a warning" {
	head -c -50 a.pcap >cut.pcap
	weir replay --json cut.pcap 2>note | holds '.packets == 799'
	grep -q 'cut off after 799' note
	gzip <a.pcap | head -c -2000 | weir replay --json - 2>note | holds '.packets > 100 and .packets < 800'
	grep -q 'cut off' note
}

@test "bad input gets one line" {
	echo 'not a capture, but some text that is long enough' >text
	printf '\x28\xb5\x2f\xfd....' >a.zst
	touch empty
	{ head -c 24 a.pcap && printf '\xff%.0s' {1..64}; } >damaged.pcap
	{ gzip <a.pcap | head -c -8 && echo 1234567; } >damaged.gz
	refuses 2 'needs a capture' weir replay
	refuses 2 'No such file' weir replay a.pcap missing.pcap
	refuses 2 'Is a directory' weir replay .
	refuses 2 'not a pcap' weir replay text
	refuses 2 'is empty' weir replay empty
	refuses 2 'zstd' weir replay a.zst
	refuses 2 'damaged after 0 packets' weir replay damaged.pcap
	refuses 2 'damaged gzip' weir replay damaged.gz
	refuses 2 'pcap-filter' weir replay a.pcap --filter 'port port'
	refuses 2 'no text view' weir replay a.pcap --view text
}

@test "slow input shows progress on a terminal, and nowhere else" {
	traffic --write long.pcap count=3000,size=100
	feed="{ head -c 200000 long.pcap; sleep 0.6; tail -c +200001 long.pcap; } | $WEIR replay -"
	script -qec "$feed" /dev/null | grep -q 'stdin: .* read'
	bash -c "$feed" 2>note >/dev/null
	[[ ! -s note ]]
}

@test "--save keeps the tracked views, and never replaces the capture" {
	weir replay a.pcap --view dport --save a.weir >/dev/null
	weir top --from a.weir --json --view net | holds '.keys[0].key == "192.0.2.0/24"'
	weir top --from a.weir --json --view dport | holds '.keys[0].packets == 500'
	refuses 2 'the capture itself' weir replay a.pcap --save ./a.pcap
}

@test "a limit on any view drops the excess, by the capture's clock" {
	traffic --write flood.pcap src=192.0.2.7,sport=udp/53,dport=udp/80,dst=203.0.113.1,count=30000,pps=10000 \
		src=10.0.0.0/8,dport=tcp/443,count=1500,pps=500
	for limit in src=192.0.2.7 net=192.0.2.0/24 dst=203.0.113.1 sport=udp/53 dport=udp/80; do
		weir replay flood.pcap --json --limit "${limit%=*}=1kpps" >report
		holds "[.events[] | [.event, .view, .key, .enforced]] == [[\"trigger\", \"${limit%=*}\", \"${limit#*=}\", true]]" <report
		holds '.packets == 31500 and .dropped > 25000 and .dropped < 27000' <report
		holds '.events[0].time | startswith("2023-11-14T22:13:20.1")' <report
	done
	weir replay flood.pcap --json --limit 1kpps --action block | holds '.dropped > 28500 and .dropped < 29000'
	weir replay flood.pcap --json --limit 11kpps | holds '.events == [] and .dropped == 0 and .peaks[0].pps_at_least > 9000'
	weir replay flood.pcap --limit 1kpps | grep -q 'src 192.0.2.7  1kpps'
}

@test "years of silence cost nothing, and a rule expires in them" {
	traffic --write gap.pcap src=192.0.2.7,count=2000,pps=10000 src=192.0.2.7,count=10,start=3000d
	timeout 20 "$WEIR" replay gap.pcap --json --limit 1kpps --limit dport=10x >report
	holds '[.events[].event] == ["trigger", "release"] and (.events[1].time | startswith("2023-11-14T22:14:2"))' <report
}

@test "10x learns from the capture, and spares a flood that comes while it learns" {
	traffic --write late.pcap src=192.0.2.1,count=5000,pps=100 src=192.0.2.7,count=10000,pps=5000,start=45s
	weir replay late.pcap --json --limit 10x --floor 500pps |
		holds '.events[0] | .key == "192.0.2.7" and .normal_pps >= 95 and .normal_pps <= 105'
	traffic --write early.pcap src=192.0.2.1,count=1000,pps=100 src=192.0.2.7,count=10000,pps=5000,start=5s
	weir replay early.pcap --json --limit 10x --floor 500pps 2>note | holds '.events == []'
	grep 'the capture ends sooner' note
}

@test "an FCS that the file declares is not counted" {
	traffic --write plain.pcap src=192.0.2.7,size=104,count=10
	{ head -c 23 plain.pcap && printf '\x24' && tail -c +25 plain.pcap; } >fcs.pcap
	weir replay fcs.pcap --json | holds '.packets == 10 and .bytes == 1000'
}
