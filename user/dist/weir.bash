# Completion for bash. Commands, options and the kinds of their values all come from --help.
# shellcheck shell=bash

_weir_words() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

_weir_list() {
	local last=${2##*,}
	mapfile -t COMPREPLY < <(compgen -P "${2%"$last"}" -W "$1" -- "$last")
}

# _weir_value KIND WORD
_weir_value() {
	case $1 in
	IFACE) _weir_words "$(sed -n 's/^ *\([^ :]*\):.*/\1/p' /proc/net/dev)" "$2" ;;
	VIEW) _weir_words 'src net dst sport dport' "$2" ;;
	VIEWS) _weir_list 'src net dst sport dport all' "$2" ;;
	FLAGS) _weir_list 'syn ack rst fin none' "$2" ;;
	MODE) _weir_words 'native generic' "$2" ;;
	UNIT) _weir_words 'packets bytes' "$2" ;;
	ACTION) _weir_words 'limit block' "$2" ;;
	ORIGIN) _weir_words 'manual file auto fleet' "$2" ;;
	DIR) compopt -o dirnames ;;
	FILE | OUT | CAPTURE | COMMAND) compopt -o default ;;
	esac
}

_weir() {
	local word=$2 previous=$3 help pattern
	COMPREPLY=()
	if ((COMP_CWORD == 1)); then
		_weir_words "$("$1" --help 2>/dev/null | sed -n 's/^  \([a-z]*\) .*/\1/p') --help --version" "$word"
		return
	fi
	help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^(Usage:| {2,6}-)')
	# bash makes a word of the equals sign.
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	pattern=" $previous(, --[a-z0-9-]+)?=([A-Z]*)"
	if [[ $previous == -* && $help =~ $pattern ]]; then
		_weir_value "${BASH_REMATCH[2]}" "$word"
	elif [[ $word != -* && ${help%%$'\n'*} =~ \ \[?(IFACE|FILE|CAPTURE)[].]*$ ]]; then
		_weir_value "${BASH_REMATCH[1]}" "$word"
	else
		_weir_words "$(sed -nE 's/^ *(-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")" "$word"
	fi
}

complete -F _weir weir
