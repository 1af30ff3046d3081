#!/usr/bin/env bats
# bats file_tags=host-only
# What every reader of lines makes of other forms, and of input without an end.
load common

READERS=('block --file -' 'check -c - in' query count 'rules --fleet redis://127.0.0.1 --fleet-password-file -')

# reads WORDS ARGUMENTS: with little memory, weir refuses its stdin in those words.
reads() {
	local arguments
	read -ra arguments <<<"$2"
	refuses 2 "$1" on_host timeout 120 prlimit --as=$((400 << 20)) "$WEIR" "${arguments[@]}"
}

@test "an endless line is refused, packed or not" {
	weir attach in
	head -c 10M /dev/zero | gzip >zeros.gz
	for reader in "${READERS[@]}"; do
		reads 'line 1: longer than' "$reader" </dev/zero
		while cat zeros.gz; do :; done | reads 'line 1: longer than' "$reader"
	done
}

@test "an endless file is refused, whatever its lines hold" {
	weir attach in
	for reader in "${READERS[@]:0:3}"; do
		yes '' | reads 'that it may have' "$reader"
	done
	yes "# $(printf %04000d 0)" | reads '100 MB' 'check -c - in'
	yes 192.0.2.7 | reads '2000000 lines' query
	weir count --save text.weir <<<apple
	yes "$(printf %04000d 0)" | reads '100 MB' 'query --from text.weir'
	echo 192.0.2.7 >list
	yes $'[block]\nfile = list' | reads '256 lists' 'check -c - in'
}

@test "a packer that weir cannot undo is named" {
	weir attach in
	for reader in "${READERS[@]}" 'replay -'; do
		printf '\x28\xb5\x2f\xfd\x04\x58' | reads 'packed with zstd' "$reader"
		printf 'BZh91AY&SY' | reads 'packed with bzip2' "$reader"
	done
	weir count --json <<<BZh9 | holds '.keys[0].key == "BZh9"'
}

@test "text whose lines all end in CR has those lines, and elsewhere a CR is part of the key" {
	printf 'apple\rpear\rapple\r' | weir count --json | holds '[.keys[] | .key, .packets] == ["apple", 2, "pear", 1]'
	printf 'a\rb\n' | weir count --json | holds '[.keys[].key] == ["a\rb"]'
}

@test "query takes keys as they are pasted, and no NUL ends one" {
	weir attach in
	printf '\xc2\xa0192.0.2.7\xe2\x80\x8b\r\n\xef\xbb\xbf192.0.2.8\n' | weir query --json |
		holds '[.keys[].key] == ["192.0.2.7", "192.0.2.8"]'
	printf '192.0.2.7\0001\n' | reads 'line 1: this is not text' query
}
