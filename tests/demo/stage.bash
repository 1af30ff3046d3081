# Moves the script that sources this to a private host, where frames sent on `wire` arrive on `eth0`.
# Its processes, links and files are in namespaces that end with the script, however it ends.
if ((EUID != 0)); then
	echo "this loads a BPF program into a private network namespace: run it with sudo" >&2
	exit 1
fi
(($$ == 1)) || exec unshare --net --mount --pid --mount-proc --fork --kill-child "$0" "$@"
# The first process of a namespace gets only the signals that it handles.
trap 'exit 130' INT TERM HUP

# By relative paths the programs stay in reach, wherever the checkout is.
cd "${BUILD:-build}" || exit
mount -t tmpfs scratch /run
mount -t tmpfs scratch /var/lib
[[ ! -d /proc/sys/net/ipv6 ]] || echo 1 >/proc/sys/net/ipv6/conf/default/disable_ipv6
ip link add eth0 type veth peer name wire
ip link set eth0 up
ip link set wire up

send() { tests/tools/traffic --send wire "$@"; }

# await PID FILE TEXT: until the file holds the text. Fails if the process ends first.
await() {
	until grep -qs "$3" "$2"; do
		kill -0 "$1" || return
		sleep 0.05
	done
}
