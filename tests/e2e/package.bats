#!/usr/bin/env bats
# weir as it is installed, from a checkout that has never been built, and from the Debian packages.
# bats file_tags=host-only
load common

CLONE=$BATS_FILE_TMPDIR/clone

make_in_clone() { env -u BUILD -u MAKEFLAGS make -C "$CLONE" -j"$(nproc)" "$@" >"$BATS_FILE_TMPDIR/log" 2>&1 || { tail -30 "$BATS_FILE_TMPDIR/log" && false; }; }

setup_file() {
	mkdir "$CLONE"
	tar -C "$ROOT" --exclude-vcs --exclude ./build -c . | tar -C "$CLONE" -x --no-same-owner
	DEB_BUILD_OPTIONS='noopt noautodbgsym' make_in_clone deb
	mv "$CLONE"/build/deb/*.{deb,changes,buildinfo} "$BATS_FILE_TMPDIR"
	rm -r "$CLONE/build"
}

# counts PROGRAM: it attaches and counts, with the checkouts out of its sight.
counts() {
	# shellcheck disable=SC2016
	alone() { on_host unshare --mount sh -c 'mount -t tmpfs hide "$1" && mount -t tmpfs hide "$2" && shift 2 && exec "$@"' - "$ROOT" "$CLONE" "$@"; }
	alone "$1" attach in
	send src=192.0.2.7,count=500 src=2001:db8::1,count=20
	alone "$1" top --total --json | holds '[.keys[] | [.key, .packets]] == [["192.0.2.7", 500], ["2001:db8::1", 20]]'
}

unpack() {
	for package in "$BATS_FILE_TMPDIR"/*.deb; do dpkg-deb --extract "$package" root; done
}

@test "make install gives a weir that counts, spares the configuration, and uninstall takes it away" {
	local place=(DESTDIR="$PWD/root" PREFIX=/opt/weir CFLAGS=-O0)
	make_in_clone install "${place[@]}"
	counts "$PWD/root/opt/weir/bin/weir"
	grep -x 'ExecStart=/opt/weir/bin/weir run --config /opt/weir/etc/weir/weir.conf' root/opt/weir/lib/systemd/system/weir.service
	man -M root/opt/weir/share/man -w weir weir.conf libweir
	ls root/opt/weir/share/weir/weir-{alerts.yml,dashboard.json}
	[[ -z $(find root -mindepth 1 -maxdepth 2 ! -path root/opt ! -path root/opt/weir) ]]
	make_in_clone uninstall "${place[@]}"
	[[ -z $(find root ! -type d) ]]

	make_in_clone install "${place[@]}"
	echo 'enforce = yes' >root/opt/weir/etc/weir/weir.conf
	make_in_clone install "${place[@]}"
	make_in_clone uninstall "${place[@]}"
	[[ $(find root ! -type d -exec cat {} +) == 'enforce = yes' ]]
}

@test "the package's weir counts" {
	unpack
	counts "$PWD/root/usr/bin/weir"
	[[ $(root/usr/bin/weir --version) == "weir $(dpkg-deb --field "$BATS_FILE_TMPDIR"/weir_*.deb Version)" ]]
	dpkg-deb --info "$BATS_FILE_TMPDIR"/weir_*.deb conffiles | grep -x /etc/weir/weir.conf
}

@test "lintian has no error and no warning" {
	lintian --allow-root --fail-on error,warning "$BATS_FILE_TMPDIR"/*.changes
}

@test "the shipped configuration attaches to nothing and drops nothing" {
	unpack
	weir check -c root/etc/weir/weir.conf | grep -F '(only observed), rules and lists: 0'
	on_host root/usr/bin/weir run -c root/etc/weir/weir.conf --state state >events 3>&- &
	eventually grep ready events
	weir status --json | holds '.interfaces == []'
	weir attach in
	send src=192.0.2.7,count=50000 | holds '.flows[0].passed == 50000'
}

@test "systemd accepts the unit, and finds it confined" {
	unpack
	sed "s|=/usr/bin/weir|=$PWD/root/usr/bin/weir|" root/lib/systemd/system/weir.service >weir.service
	run -0 env MANPATH="$PWD/root/usr/share/man" systemd-analyze verify ./weir.service
	[[ $output != *weir.service* ]]
	systemd-analyze security --offline=true --threshold=25 ./weir.service
}
