#!/usr/bin/env bats
# bats file_tags=host-only
# shellcheck disable=SC2016 # Those are variables of jq.
load common

# No namespace and no privilege.
setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { :; }
weir() { setpriv --bounding-set=-all --inh-caps=-all "$WEIR" "$@"; }
words() { "$BUILD/tests/tools/words" "$@"; }

# counts EXPECTED ARGUMENT...: of stdin, count finds exactly this JSON object of keys and counts.
counts() {
	weir count --json "${@:2}" | holds --argjson want "$1" \
		'all(.keys[]; .packets == .packets_at_least) and ([.keys[] | {(.key): .packets}] | add) == $want'
}

@test "fruit comes back exact, from LF, CRLF, a byte-order mark and gzip" {
	{ yes apple | head -100; yes banana | head -50; echo; yes cherry | head -10; } >fruit
	weir count fruit --epsilon 0.01 --delta 0.01 --json >plain
	holds '.view == "text" and .packets == 160 and .distinct == 3 and
		[.keys[] | .key, .packets_at_least, .packets] == ["apple", 100, 100, "banana", 50, 50, "cherry", 10, 10]' <plain
	{ printf '\xef\xbb\xbf'; sed 's/$/\r/' fruit | head -c -2; } | gzip | weir count --epsilon 0.01 --delta 0.01 --json | cmp - plain
	echo cherry | weir count fruit - --over 30% | grep -c exact | grep -x 2
	weir count --json </dev/null | holds '.packets == 0 and .keys == []'
}

@test "gzip files may be joined or padded, and no text after one is lost unsaid" {
	echo apple | gzip >apple.gz
	{ cat apple.gz apple.gz && head -c 512 /dev/zero; } | weir count --json | holds '.packets == 2'
	{ cat apple.gz && echo banana; } >mixed
	refuses 2 'mixed goes on after its gzip data' weir count mixed
}

@test "the top keys are those of sort and uniq, in either order and either mode" {
	words 200000 50000 1 1 >lines
	sort lines >sorted
	uniq -c sorted >tallied
	want=$(sort -rn tallied | head -20 | awk '{print $2}' | jq -Rn '[inputs] | sort')
	for flags in lines sorted "lines --conservative" "tallied --weight 1"; do
		# shellcheck disable=SC2086
		weir count -n 20 --json $flags | holds --argjson want "$want" --argjson distinct "$(wc -l <tallied)" \
			'([.keys[].key] | sort) == $want and .packets == 200000 and (.distinct / $distinct - 1 | fabs) < 0.04'
	done
	weir count -n 5000 --json lines | holds '.keys | length == 5000'
}

@test "fields, delimiters, quotes and weights" {
	printf ' a  x\nb\tx y\nc\n' | counts '{"x": 2}' --field 2 2>notes
	grep -q "skipped 1 line " notes
	printf 'a b\t\tc d\n' | counts '{"c d": 1}' -d '\t' -f 3
	printf 'who,n\n"Doe, ""J""",2\r\nplain,"3"\n' | counts '{"Doe, \"J\"": 2, "plain": 3}' --csv --header --weight 2
	printf '   4294967295 two words\n2 two words\n0 none\n- none\n' | counts '{"two words": 4294967297}' --weight 1
	refuses 2 'line 1: the weight "n"' weir count --csv -w 2 <<<'who,n'
	refuses 2 'the weight "-3"' weir count -w 2 <<<'a -3'
	refuses 2 'no field 2' weir count -w 2 <<<'a'
	refuses 2 'does not end' weir count --csv -f 1 <<<'"a,b'
	refuses 2 'add --field' weir count -d , </dev/null
	refuses 2 'one byte' weir count -d ,, -f 1 </dev/null
}

@test "a heading is skipped after blank lines and a spreadsheet's sep=" {
	for start in '\n' ' \r\n\n' 'sep=,\r\n' '\xef\xbb\xbf"sep=,"\n\n'; do
		printf '%bwho,n\na,1\n' "$start" | counts '{"a": 1}' --csv --header -f 1
	done
	printf 'sep=,\na,1\n' | counts '{"a": 1}' --csv -f 1
	printf 'sep=,\n' | counts '{"sep=,": 1}'
	refuses 2 "line 1: the file says that ';' divides" weir count --csv --header -f 1 <<<$'sep=;\nwho;n\na;1'
}

@test "joined files may each have a byte-order mark" {
	printf '\xef\xbb\xbfapple\n' >marked
	printf '\xef\xbb\xbf' >empty
	cat marked empty marked empty | counts '{"apple": 2}'
}

@test "a snapshot does not replace the input" {
	echo apple >fruit
	ln -s fruit link
	refuses 2 'fruit is the input itself' weir count /dev/null fruit --save fruit
	refuses 2 'link is the input itself' weir count --save link <fruit
	[[ $(<fruit) == apple ]]
	weir count --save /dev/null </dev/null
}

@test "counts reach 2^63 - 1, and more is an error" {
	weir count -w 2 --save most.weir --json <<<'a 9223372036854775807' | grep -q '"packets_at_least": 9223372036854775807,'
	weir query --from most.weir a --json | grep -q '"packets_likely": 9223372036854775807,'
	refuses 2 "not a whole number" weir count -w 2 <<<'a 9223372036854775808'
	refuses 2 "not a whole number" weir count -w 2 <<<'a 18446744073709551617'
	refuses 2 "line 2: the sum would overflow" weir count -w 2 <<<$'a 9223372036854775807\nb 1'
	weir count --save - <<<b >one.weir
	weir count --save - --seed 5 <<<b >other.weir
	refuses 2 "one.weir: the sum would overflow" weir merge -o sum.weir most.weir one.weir
	refuses 2 "other.weir: the sum would overflow" weir merge -o sum.weir most.weir other.weir
	[[ ! -e sum.weir ]]
}

@test "any bytes stay text, in JSON and in a table" {
	printf 'a\0b\na\0b\na\0c\n\e[2J"\\\n\xff\xc3\né\n' >odd
	counts '{"a\\x00b": 2, "a\\x00c": 1, "\u001b[2J\"\\": 1, "\\xff\\xc3": 1, "é": 1}' --save odd.weir <odd
	weir top --from odd.weir >table
	grep -qF '\x1b[2J' table
	run ! grep -P '[\x00-\x09\x0b-\x1f]' table
	iconv -f UTF-8 -t UTF-8 table >/dev/null
	printf 'a\0b\n é\n#é\né\n' | weir query --from odd.weir --json | holds '[.keys[].packets] == [2, 0, 0, 1]'
}

@test "the longest key is counted, and a longer one refused" {
	printf '%4096s\n' x | weir count --json | holds '.keys[0].key | length == 4096'
	printf 'a\n%4097s\n' x | refuses 2 "line 2: a key of 4097 bytes" weir count
	refuses 2 "longer than" weir count /dev/zero
	refuses 2 "cannot open absent" weir count absent
	refuses 2 "cannot write absent/x" weir count --save absent/x /dev/zero
}

@test "memory does not grow with the keys" {
	seq 3000000 | command time -f %M -o kilobytes "$WEIR" count --json | holds '(.distinct / 3000000 - 1 | fabs) < 0.04'
	(($(<kilobytes) < 16000))
}

@test "memory does not grow with their length, and the heaviest are still found" {
	awk 'BEGIN { for (i = 0; i < 30000; i++) printf "%4090s%d\n", "", i % 3 ? i % 10000 : i / 3 % 100 }' |
		command time -f %M -o kilobytes "$WEIR" count -n 100 --json |
		holds '(.keys | map(.key | .[4090:] | tonumber) | sort) == [range(100)] and
			all(.keys[]; .packets_at_least <= 102 and .packets >= 102)'
	(($(<kilobytes) < 16000))
}

@test "keys of each length up to 20 bytes stay apart, with or without a NUL at the end" {
	for length in {1..20}; do
		for ((i = 0; i < length; i++)); do printf "%${length}s\n%${length}s\0\n" x x; done
	done | weir count -n 100 --json |
		holds '(.keys | length) == 40 and all(.keys[]; .packets == .packets_at_least and
			.packets == (.key | rtrimstr("\\x00") | length))'
}

@test "snapshots of text merge across seeds, with their top keys and their distinct count" {
	{ seq 1 20000; yes hot | head -500; } | weir count --seed 1 --save a.weir
	{ seq 10001 30000; yes hot | head -700; } | weir count --seed 2 --width 512 --save b.weir
	weir merge -o - a.weir b.weir >sum.weir
	weir top --from sum.weir --json | holds '.view == "text" and (.distinct / 30001 - 1 | fabs) < 0.04 and
		(.keys[0] | .key == "hot" and .packets_at_least == 1200)'
	weir status --from sum.weir --json | holds '[.interfaces[].width] == [2048, 512] and .distinct > 28800'
	refuses 2 "choose from text" weir top --from sum.weir --view net
}

@test "the samples of each version of the format open" {
	weir top --from "$ROOT/tests/samples/snapshot-1-text.weir" --json | holds '[.keys[] | .key, .packets] == ["apple", 100, "banana", 50, "cherry", 10]'
	weir query --from "$ROOT/tests/samples/snapshot-1-packets.weir" 192.0.2.7 2001:db8::1 --json | holds '[.keys[].packets_at_least] == [300, 200]'
	weir top --from "$ROOT/tests/samples/snapshot-1-packets.weir" --view dport --json | holds '.keys[0] | .key == "udp/9" and .packets == 500'
	refuses 2 "shares no view" weir merge -o x "$ROOT"/tests/samples/snapshot-1-*.weir
}

@test "long work shows progress on a terminal" {
	# The writer goes on until the terminal has shown it.
	# shellcheck disable=SC2317
	feed() { until grep -qs 'stdin' screen; do seq 200000; done; }
	export -f feed
	SHELL=/bin/bash timeout 60 script -qfec "feed | '$WEIR' count >report" screen >/dev/null
	grep -q counted report
}
