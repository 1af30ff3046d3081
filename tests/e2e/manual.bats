#!/usr/bin/env bats
# The manual pages cover all that --help lists.
# bats file_tags=host-only
load common

# page NAME: as plain text, with no line broken.
page() { scdoc <"$ROOT/user/dist/$1.scd" | LC_ALL=C MANWIDTH=1000 man --local-file - | sed 's/^ *//'; }
commands() { "$WEIR" --help | sed -n 's/^  \([a-z]*\) .*/\1/p'; }
options() { "$WEIR" "$1" --help | sed -nE 's/^ {2,6}(-., )?--([a-z0-9-]+).*/\2/p'; }

@test "weir(8) has each command, and each of its options there or among the common ones" {
	page weir.8 >text
	sed -n '/^COMMON OPTIONS$/,/^COUNTING$/p' text >common
	(($(commands | wc -l) > 10))
	for command in $(commands); do
		grep -qE "^## weir $command( |$)" "$ROOT/user/dist/weir.8.scd" || echo "user/dist/weir.8.scd lacks $command"
		awk -v command="$command" '/^weir [a-z]+( [][A-Z.]+)?$/ { inside = $2 == command } inside' text >own
		for option in $(options "$command"); do
			grep -qE -- "--$option([^a-z0-9-]|$)" own common || echo "user/dist/weir.8.scd lacks $command --$option"
		done
	done >lacking
	diff /dev/null lacking
}

@test "weir(8) names no option that does not exist" {
	for command in $(commands); do options "$command"; done | sort -u >real
	page weir.8 | grep -oE -- '--[a-z0-9-]+' | cut -c3- | sort -u | diff - real
}

@test "weir.conf(5) has each setting of run, and its example is valid" {
	page weir.conf.5 >text
	for key in $(options run | grep -vxE 'config|help|usage|version'); do
		grep -qE "(^|, )$key( =|,|$)" text || echo "user/dist/weir.conf.5.scd lacks $key"
	done >lacking
	diff /dev/null lacking
	sed -n '/^\[run\]$/,/^SEE ALSO$/p' text | sed '$d' >example.conf
	weir check -c example.conf in | grep -F 'limits: 3 (enforced), rules and lists: 3'
}
