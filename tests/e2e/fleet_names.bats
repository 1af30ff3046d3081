#!/usr/bin/env bats
# bats file_tags=host-only
# A Redis that is given by name.
load common
load fleet

# From here on, weir sees the files of etc/ in place of the machine's.
use_own_names() {
	mkdir etc
	printf 'nameserver 127.0.0.1\noptions timeout:30 attempts:5\n' >etc/resolv.conf
	echo 'hosts: files dns' >etc/nsswitch.conf
	touch etc/hosts
	cat >weir <<-EOF
		#!/usr/bin/env -S unshare --mount sh -e
		for file in hosts resolv.conf nsswitch.conf; do mount --bind "etc/\$file" "/etc/\$file"; done
		exec "$WEIR" "\$@"
	EOF
	chmod +x weir
	WEIR=$PWD/weir
}

@test "each address of a name is tried" {
	use_own_names
	printf '%s redis.test\n' 127.0.0.1 ::1 >etc/hosts
	for address in 127.0.0.1 ::1; do
		redis config set bind "$address"
		RESOLV_MULTI=on weir status --fleet redis://redis.test
	done
	refuses 1 'Connection refused' weir status --fleet redis://redis.test:1
}

@test "a resolver that never answers holds up neither decisions nor the exit" {
	use_own_names
	on_host socat -u udp-recv:53,bind=127.0.0.1 create:questions 3>&- &
	eventually test -e questions
	use_url redis://redis.test
	launch a --limit 500pps --enforce
	eventually test -s questions
	traffic --run in-a src=192.0.2.7,count=2000
	eventually node_events a 'any(.event == "trigger" and .key == "192.0.2.7")'
	kill "$(<pid.a)"
	# The lookup would last for 150 s.
	timeout 60 tail --pid "$(<pid.a)" -s 0.05 -f /dev/null
	wait "$(<pid.a)"
}
