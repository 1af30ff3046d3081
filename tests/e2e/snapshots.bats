#!/usr/bin/env bats
load common

# counted FILE ATTACH_FLAGS FLOW...: saves what a fresh program makes of the flows.
counted() {
	local file=$1 flags
	read -ra flags <<<"$2"
	shift 2
	weir attach in "${flags[@]}"
	test_run "$@" >/dev/null
	weir save "$file"
	weir detach in
}

@test "a snapshot answers as the interface did, and is private" {
	weir attach in --track all
	send src=192.0.2.7,count=3000 src=2001:db8::1,count=2000 src=10.0.0.0/8,count=9000 >/dev/null
	(umask 0 && weir save a.weir)
	[[ $(stat -c %a a.weir) == 600 ]]
	for view in src net dst sport dport; do
		diff <(weir top --total --view $view --json | jq 'del(.seconds)') \
			<(weir top --from a.weir --view $view --json | jq 'del(.seconds)')
	done
	diff <(weir query 192.0.2.7 10.1.1.1 --json | jq .keys) <(weir query 192.0.2.7 10.1.1.1 --from a.weir --json | jq .keys)
	diff <(weir status --json | jq 'del(.interfaces[].seconds)') <(weir save - | weir status --from - --json | jq 'del(.interfaces[].seconds)')
}

@test "equal shapes merge into one sketch, even into one of the inputs" {
	counted a.weir "--seed 1" src=192.0.2.7,count=500 src=10.0.0.0,rotate=1000,count=1000
	counted b.weir "--seed 1" src=192.0.2.7,count=700 src=10.0.0.0,rotate=2000,count=2000
	weir merge -o a.weir a.weir b.weir
	weir status --from a.weir --json | holds '.interfaces | length == 1 and .[0].packets == 4200 and (.[0].distinct - 2001 | fabs) < 100'
	weir top --from a.weir --json | holds '.packets == 4200 and (.keys[0] | .key == "192.0.2.7" and .packets == 1200 and .packets_at_least == 1200)'
}

@test "other seeds, sizes, views and net lengths stay side by side, and reports sum them" {
	counted a.weir "--seed 1" src=192.0.2.7,count=500
	counted b.weir "--seed 2 --width 512 --track src" src=192.0.2.7,count=700
	counted c.weir "--seed 1 --net4 16" src=192.0.2.7,count=30
	weir merge -o sum.weir a.weir b.weir c.weir
	weir status --from sum.weir --json | holds '[.interfaces[].name] == ["in", "in#2", "in#3"]'
	weir query --from sum.weir 192.0.2.7 --json | holds '.keys[0] | .packets == 1230 and .packets_at_least == 1230'
	weir top --from sum.weir --view net --json 2>notes | holds '.keys[0] | .key == "192.0.2.0/24" and .packets == 500'
	[[ $(grep -c 'left out' notes) == 2 ]]
	weir top --from sum.weir --view net -i 'in#3' --json | holds '.keys[0] | .key == "192.0.0.0/16" and .packets == 30'
	refuses 2 "no dst view" weir top --from sum.weir --view dst
	refuses 2 "no sketch named eth9" weir top --from sum.weir -i eth9
}

@test "damaged and foreign files are refused by name, and the output stays" {
	counted a.weir "" src=192.0.2.7,count=5
	head -c 100 a.weir >cut.weir
	echo hello >foreign
	cp a.weir out.weir
	refuses 2 "cut.weir is a damaged snapshot" weir merge -o out.weir a.weir cut.weir
	cmp a.weir out.weir
	refuses 2 "foreign is not a weir snapshot" weir status --from foreign
	refuses 2 "/dev/zero is not a weir snapshot" weir top --from /dev/zero
	refuses 2 "cannot open absent" weir query --from absent 192.0.2.7
	refuses 2 "leave out --interval" weir top --from a.weir --interval 1s
	refuses 2 "cannot write absent/x" weir merge -o absent/x a.weir
	refuses 2 "is a directory" weir merge -o . a.weir
	refuses 2 "output is missing" weir merge a.weir
}

@test "a full disk or a kill leaves the old file, and nothing else" {
	counted a.weir "" src=10.0.0.0/8,count=20000
	mkdir small
	# shellcheck disable=SC2016
	unshare --mount sh -ec '
		mount -t tmpfs -o size=8k tmpfs small
		echo old >small/out
		"$0" merge -o small/out a.weir 2>error && exit 1
		test "$(ls -A small) $(cat small/out)" = "out old"' "$WEIR"
	grep -q "No space left" error
	echo old >small/out
	# The kernel kills it in mid-write.
	run -153 prlimit --fsize=1000 --core=0 "$WEIR" merge -o small/out a.weir
	[[ "$(ls -A small) $(cat small/out)" == "out old" ]]
}

@test "a link and a pipe are written through, not replaced" {
	counted a.weir "" src=192.0.2.7,count=5
	touch real
	ln -s real link
	weir merge -o link a.weir
	[[ -L link && -s real ]]
	mkfifo pipe
	weir merge -o pipe a.weir &
	cmp pipe real
	[[ -p pipe ]]
}
