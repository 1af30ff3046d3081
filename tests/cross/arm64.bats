#!/usr/bin/env bats
# The arm64 build under QEMU's user mode, which has no bpf(): only what needs no kernel.
load ../e2e/common

setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { :; }

arm64() { qemu-aarch64 -L "$BUILD/arm64/sysroot" "$BUILD/arm64/weir" "$@"; }

@test "arm64 counts a capture as this machine does, and each reads the other's snapshot" {
	"$BUILD/tests/tools/traffic" --write flows.pcap src=10.0.0.0/8,zipf=5000,count=20000,sport=udp/any \
		src=2001:db8::/32,count=5000,size=300,dport=tcp/443
	arm64 replay flows.pcap --track all --save arm64.weir --json | holds '.packets == 25000'
	"$WEIR" replay flows.pcap --track all --save native.weir >/dev/null
	for view in src net dst sport dport; do
		arm64 top --from native.weir --view $view -n 100 --json >theirs
		"$WEIR" top --from arm64.weir --view $view -n 100 --json | cmp - theirs
		holds '.packets == 25000' <theirs
	done
}
