#!/usr/bin/env bats
# bats file_tags=host-only
# The manual's weir commands run as they are written.
load common
load daemon

# commands PAGE: the lines of its code blocks that call weir, or prepare or follow such a call.
commands() {
	awk '/^```/ { fenced = !fenced; next } fenced || sub(/^    /, "")' "$1" |
		sed "s/^\$ //; s|/etc/weir/|$ROOT/user/dist/|" | grep -E '(^|sudo |\| )weir [a-z]|^printf|^sudo (sh|ip) '
}

# What the pages take for granted: an eth0 with traffic behind it, a Redis, and the files that they name.
furnish() {
	ip -n "$HOST" -batch - <<-EOF
		link add eth0 up type veth peer name far
		link set far up
		address add 10.0.0.5/32 dev lo
	EOF
	nsenter --net="/run/netns/$HOST" redis-server --bind 10.0.0.5 --protected-mode no --save '' >redis.log 3>&- &
	eventually on_host redis-cli -h 10.0.0.5 ping
	weir attach eth0
	weir diagnose --interval 500ms --write traffic.pcap >/dev/null &
	while kill -0 $! 2>/dev/null; do traffic --send far src=192.0.2.7,count=100 >/dev/null; done
	weir save edge2.weir
	echo '192.0.2.7 - - [01/Jan/2027:00:00:00 +0000] "GET / HTTP/1.1" 200 512' >access.log
	gzip -c access.log >access.log.2.gz
	printf 'user,time,ad\nann,12:00,shoes\n' >ads.csv
	echo shoes >searches.txt
	mkdir bin
	ln -s "$WEIR" bin/weir
	ln -s "$(type -P env)" bin/sudo
}

# The shell would report the Redis that is killed.
teardown() { teardown_hosts; } 2>/dev/null

end_run() {
	[[ -z ${RUN_PID-} ]] || stop_run
	RUN_PID=
}

type_in() { PATH=$PWD/bin:$PATH on_host bash -o pipefail -c "$1" </dev/null; }

# A `weir run` stays until the next one, or the end of the page.
follow() {
	if [[ $1 =~ ^(sudo )?weir\ run\ (.*) ]]; then
		end_run
		eval "start_run ${BASH_REMATCH[2]}"
		return
	fi
	[[ $1 != *--last* || -n ${RUN_PID-} ]] || start_run eth0
	# A fleet's node takes a moment to join, and may be late for a report.
	if [[ $1 == *--fleet* ]]; then eventually type_in "$1"; else type_in "$1"; fi
}

@test "every weir command of the README, the docs and weir(8) succeeds" {
	local count=0
	furnish
	for page in "$ROOT"/{README.md,docs/*.md,user/dist/weir.8.scd}; do
		mapfile -t lines < <(commands "$page")
		weir detach
		rm -rf "state.$HOST"
		weir attach eth0
		for line in "${lines[@]}"; do
			echo "${page##*/}: $line"
			follow "$line"
			count=$((count + 1))
		done
		end_run
	done
	((count > 60))
}

@test "the configuration in the service's page is valid" {
	# shellcheck disable=SC2016 # The backticks are Markdown's.
	sed -n '/^```ini$/,/^```$/ { /^```/!p }' "$ROOT/docs/service.md" >weir.conf
	echo 198.18.0.0/15 >drop.txt
	weir check -c weir.conf in | grep -F 'limits: 3 (enforced), rules and lists: 4'
}
