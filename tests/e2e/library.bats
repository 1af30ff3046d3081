#!/usr/bin/env bats
# bats file_tags=host-only
load common

setup_file() {
	export STAGE=$BATS_FILE_TMPDIR/stage
	# Make knows a file by the path that it was built under.
	MAKEFLAGS='' make -sC "$ROOT" BUILD="${BUILD#"$ROOT"/}" install-library DESTDIR="$STAGE" PREFIX=/opt/weir
	export LIB=$STAGE/opt/weir/lib
	export PKG_CONFIG_PATH=$LIB/pkgconfig PKG_CONFIG_SYSROOT_DIR=$STAGE LD_LIBRARY_PATH=$LIB
}

setup() { cd "$BATS_TEST_TMPDIR" || return; }
teardown() { :; }

@test "every C example of the manual builds and runs, shared and static" {
	local shared static
	read -ra shared < <(pkg-config --cflags --libs weir)
	read -ra static < <(pkg-config --static --cflags --libs weir)
	cat "$ROOT"/{docs/library,READM[E]}.md 2>/dev/null |
		awk '/^```/ { file = $0 == "```c" ? "example" ++count ".c" : ""; next } file { print >file }'
	for example in example*.c; do
		cc -std=c99 -Wall -Wextra -Wpedantic -Werror -fsanitize=address "$example" "${shared[@]}" -o shared
		cc -static "$example" "${static[@]}" -o static
		./shared >"$example.out"
		./static | cmp - "$example.out"
	done
	[[ $(<example1.c.out) == $'apple 100\nbanana 50' && -e example2.c.out ]]
}

@test "both libraries export the header's names and no others, and the man page has each" {
	grep -oE '\bweir_[a-z_]+\((const|struct|void)' "$STAGE/opt/weir/include/weir/weir.h" | cut -d'(' -f1 | sort >declared
	(($(wc -l <declared) > 20))
	nm -jD --defined-only "$LIB/libweir.so" | sort | diff declared -
	nm -jg --defined-only "$LIB/libweir.a" | sort | diff declared -
	grep -oFf declared "$STAGE/opt/weir/share/man/man3/libweir.3" | sort -u | diff declared -
}

@test "the library needs only libc, libm and zlib, and neither prints nor exits" {
	readelf -d "$LIB/libweir.so" | grep NEEDED >needed
	run ! grep -vE '\[(lib[cmz]\.so|ld-linux)' needed
	nm -ju "$LIB/libweir.a" >used
	grep -qx malloc used
	run ! grep -xE '_?exit|abort|errx?|stderr|stdout' used
}

@test "a C++ program carries on from count's snapshot, and top reads the result" {
	printf 'a\nb\nb\n' | "$WEIR" count --save sum.weir
	c++ -x c++ -Wall -Wpedantic -Werror -I"$STAGE/opt/weir/include" - -L"$LIB" -lweir -o more <<-'EOF'
		#include <weir/weir.h>
		int main(int, char **argv)
		{
			weir_sketch *sketch;
			return weir_sketch_load(argv[1], &sketch) || weir_sketch_add(sketch, "a", 1, 5) ||
			       weir_sketch_save(sketch, "sum.weir");
		}
	EOF
	./more sum.weir
	"$WEIR" top --from sum.weir --json | holds '[.keys[] | .key, .packets] == ["a", 6, "b", 2]'
	run -1 ./more "$ROOT/tests/samples/snapshot-1-packets.weir"
}
