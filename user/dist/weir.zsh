#compdef weir
# Commands, options and the kinds of their values all come from --help.

local program=${(Q)words[1]} line kind text
local -a help specs match mbegin mend
local -A actions=(
	IFACE _net_interfaces
	VIEW '(src net dst sport dport)'
	VIEWS '_sequence compadd - src net dst sport dport all'
	FLAGS '_sequence compadd - syn ack rst fin none'
	MODE '(native generic)'
	UNIT '(packets bytes)'
	ACTION '(limit block)'
	ORIGIN '(manual file auto fleet)'
	DIR _directories
	FILE _files
	OUT _files
	CAPTURE _files
	COMMAND _files
)

if ((CURRENT == 2)); then
	help=(${(M)${(f)"$($program --help 2>/dev/null)"}:#  [a-z]*})
	specs=(${${help#  }/ ##/:})
	_describe -t commands command specs
	return
fi

shift words
((CURRENT--))
# A wide margin keeps each option on one line.
help=(${(f)"$(ARGP_HELP_FMT=rmargin=400 $program $words[1] --help 2>/dev/null)"})
for line in $help; do
	[[ $line =~ '^ +((-[a-zA-Z]), |-., )?(--[a-z0-9-]+)(=([^ ]+))? +(.*)' ]] || continue
	kind=${match[5]//:/\\:}
	text="[${${match[6]//\[/\\[}//\]/\\]}]${kind:+:$kind:${actions[$kind]- }}"
	specs+=("*$match[3]${kind:+=}$text")
	[[ -z $match[2] ]] || specs+=("*$match[2]${kind:++}$text")
done
if [[ $help[1] =~ ' \[?([A-Z]+)[].]*$' && $match[1] != OPTION ]]; then
	specs+=("*:$match[1]:${actions[$match[1]]- }")
fi
_arguments -s $specs
