#!/usr/bin/env bats
# bats file_tags=paced
# shellcheck disable=SC2016 # jq and other shells do the expanding.
load common
load daemon

@test "the metrics are exact, bounded, and pass promtool" {
	start_run in --limit 5kpps --enforce --max-rules 50 --metrics "$METRICS"
	weir block 192.0.2.1
	weir block --file - --name feed <<<$'192.0.2.2\n192.0.2.4'
	test_run src=192.0.2.1,count=30,size=100 src=192.0.2.2,count=20,size=100 src=10.0.0.0/8,count=5000,size=100
	metric 'weir_packets_total{interface="in"}' '. == 5050'
	metric 'weir_bytes_total{interface="in"}' '. == 505000'
	metric 'weir_dropped_packets_total{interface="in",origin="manual"}' '. == 30'
	metric 'weir_dropped_packets_total{interface="in",origin="file"}' '. == 20'
	metric 'weir_distinct_sources{interface="in"}' '. > 4700 and . < 5300'
	metric 'weir_rules{interface="in",origin="manual",action="block"}' '. == 1'
	metric 'weir_list_entries{interface="in"}' '. == 2'
	metric weir_enforcing '. == 1'
	metric weir_auto_rules_capacity '. == 50'
	test_run src=192.0.2.7,count=20000
	eventually metric 'weir_rules{interface="in",origin="auto",action="limit"}' '. == 1'
	eventually metric 'weir_top_packets_per_second{view="src",key="192.0.2.7",bound="at_least"}' '. > 1000'
	eventually metric 'weir_error_packets_per_second{view="src"}' '. > 0'
	scrape >page
	promtool check metrics <page
	(($(grep -c '^weir_top_packets_per_second{view="src"' page) <= 30))
	weir remove 192.0.2.1
	metric 'weir_rules{interface="in",origin="manual",action="block"}' '. == 0'
}

@test "an interface's name stays text" {
	ip -n "$HOST" link set in down
	ip -n "$HOST" link set in name $'a"\\\xff'
	weir attach $'a"\\\xff'
	start_run --metrics "$METRICS"
	scrape | promtool check metrics
	metric 'weir_attached{interface="a\"\\\\xff"}' '. == 1'
}

@test "it listens only where told, and serves one page" {
	start_run in
	[[ -z $(on_host ss -Hltn) ]]
	stop_run
	start_run in --metrics "$METRICS"
	[[ $(on_host ss -Hltn | awk '{ print $4 }') == "$METRICS" ]]
	[[ $(on_host curl -s --noproxy '*' -o /dev/null -w '%{http_code}' "http://$METRICS/other") == 404 ]]
	refuses 1 'in use' weir run out --metrics "$METRICS"
	stop_run
	start_run in --metrics '[::1]:9750'
	METRICS='[::1]:9750' metric weir_enforcing '. == 0'
}

@test "scrapers that stall hold up neither a decision nor another scrape, and their number is capped" {
	start_run in --limit 500pps --metrics "$METRICS"
	# stall COUNT REQUEST
	stall() {
		on_host bash -c 'for ((i = 0; i < $1; i++)); do exec {fd}<>/dev/tcp/127.0.0.1/9750 && printf "$2" >&$fd; done
			touch "stalled.$1"; exec sleep 100' - "$@" 3>&- &
		eventually test -e "stalled.$1"
	}
	stall 20 'GET /met'
	stall 2 "$(printf 'GET /metrics HTTP/1.1\\r\\n\\r\\n%.0s' {1..500})"
	test_run src=192.0.2.7,count=2000
	eventually metric 'weir_events_total{event="trigger"}' '. == 1'
	stall 600 G
	files=("/proc/$RUN_PID/fd"/*)
	((${#files[@]} < 400))
	ip netns pids "$HOST" | grep -vx "$RUN_PID" | xargs kill
	eventually scrape
}

# bats test_tags=host-only
@test "the alert rules pass their tests" {
	promtool check rules --lint-fatal "$ROOT/user/dist/weir-alerts.yml"
	promtool test rules "$ROOT/tests/e2e/alerts.yml"
}

# bats test_tags=host-only
@test "Prometheus scrapes it, and every query of the dashboard finds data" {
	start_run in --limit 500pps --enforce --track all --metrics "$METRICS"
	cat >prometheus.yml <<-EOF
		global: {scrape_interval: 200ms}
		rule_files: [$ROOT/user/dist/weir-alerts.yml]
		scrape_configs: [{job_name: weir, static_configs: [{targets: ["$METRICS"]}]}]
	EOF
	on_host prometheus --config.file prometheus.yml --storage.tsdb.path data --web.listen-address 127.0.0.1:9090 >log 2>&1 3>&- &
	ask() { on_host curl -sS --noproxy '*' --data-urlencode "query=$1" http://127.0.0.1:9090/api/v1/query | holds "$2"; }
	PATIENCE=60 eventually ask up '.data.result[0].value[1] == "1"'
	test_run src=192.0.2.7,count=2000
	eventually ask weir_packets_total '.data.result[0] | .metric.interface == "in" and .value[1] == "2000"'
	jq -r '.panels[].targets[].expr' "$ROOT/user/dist/weir-dashboard.json" |
		sed 's/$__rate_interval/1m/g; s/$instance/.*/g; s/$view/src/g' >queries
	(($(wc -l <queries) > 10))
	while read -r query; do
		eventually ask "$query" '.data.result | length > 0'
	done <queries
}

@test "the manual lists every metric, and the alerts use no other" {
	start_run in --metrics "$METRICS"
	scrape | awk '/^# TYPE/ { print $3 }' | sort >served
	diff served <(grep -oP '^\| `\Kweir_\w+' "$ROOT/docs/metrics.md" | sort)
	grep -oP 'weir_\w+' "$ROOT/user/dist/weir-alerts.yml" | sed -E 's/_(bucket|count)$//' >used
	run -1 grep -vxFf served used
}

# bats test_tags=host-only
@test "HEAD gets no body" {
	start_run in --metrics "$METRICS"
	printf 'HEAD /metrics HTTP/1.0\r\n\r\n' | on_host socat -t 20 - "tcp:$METRICS,shut-none" >answer
	grep -q '200 OK' answer
	[[ $(tail -n 1 answer) == $'\r' ]]
}

# bats test_tags=host-only
@test "out of descriptors, the listeners wait quietly, serve again later, and hold up no exit" {
	local files
	files=$(ulimit -Hn)
	start_run in --metrics "$METRICS"
	starve() {
		prlimit --pid "$RUN_PID" --nofile=3:
		on_host socat -u /dev/null "tcp:$METRICS"
		on_host socat -u /dev/null abstract-connect:weir/history/v1/0
	}
	starve
	run -28 on_host curl -s --noproxy '*' --max-time 0.3 "http://$METRICS/metrics"
	prlimit --pid "$RUN_PID" --nofile="$files":
	eventually metric 'weir_attached{interface="in"}' '. == 1'
	run -1 grep -m 1 accept "errors.$HOST"
	starve
	kill "$RUN_PID"
	timeout 60 tail --pid "$RUN_PID" -s 0.05 -f /dev/null
	wait "$RUN_PID"
}

# bats test_tags=host-only
@test "an interface that is watched by an alternative name shows as attached" {
	ip -n "$HOST" link property add dev in altname the-uplink-of-this-host
	start_run the-uplink-of-this-host --metrics "$METRICS"
	metric 'weir_attached{interface="the-uplink-of-this-host"}' '. == 1'
}
