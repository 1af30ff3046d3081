# After any fault, traffic flows, no rule is lost, and the next command works. Load common and daemon first.
STRIKE=$BUILD/tests/tools/strike

setup() {
	setup_host
	echo 198.18.0.0/15 >list
	arrange
}

# A fresh program with a rule, a list, and seven packets from 198.51.100.7.
arrange() {
	weir detach
	weir attach in --seed 1
	weir block 192.0.2.1
	weir block --file list
	test_run src=198.51.100.7,count=7
} >/dev/null

all_is_well() {
	test_run src={192.0.2.1,198.18.0.1,192.0.2.2} | holds '[.flows[].passed] == [0, 0, 1]'
	rules '[.rules[].key] | contains(["192.0.2.1/32", "list"])'
}

# What a user can see of the state, less what moves by itself.
picture() {
	{
		weir status --json | sed 's/"packets"//g'
		weir rules --json | sed 's/"packets"//g'
		weir query 198.51.100.7 --json | sed 's/.*"keys"//'
		test_run src={192.0.2.{1,2},198.18.0.1,203.0.113.1}
		[[ ! -e out.weir ]] || "$WEIR" query --from out.weir 198.51.100.7 --json | sed 's/.*"keys"//'
	} 2>&1 | grep -oE '"(name|mode|width|key|action|entries|packets_at_least|passed)": [^,}]*|"views": [^]]*|^weir: .*'
	[[ ! -e out.pcap ]] || cksum out.pcap
}

# is_one_of PICTURE CANDIDATE...
is_one_of() {
	local candidate
	for candidate in "${@:2}"; do [[ $1 != "$candidate" ]] || return 0; done
	diff <(echo "$2") <(echo "$1")
}

# names_cause FAULT FILE: the file is one line, which says what has run out.
names_cause() {
	local -A words=([memory]=memory [disk]='No space left' [descriptors]='Too many open files')
	[[ $(wc -l <"$2") == 1 && $(<"$2") =~ ^weir:.*(${words[$1]}|short\ of\ resources) ]] || ! cat "$2"
}

# under FAULT STEP: sets UNDER to the words that run a command with the fault at that step.
# shellcheck disable=SC2034
under() {
	UNDER=(nsenter --net="/run/netns/$HOST" "$STRIKE" "$1" "$2")
	# The loader needs one beside the standard three and those of bats.
	[[ $1 != descriptors ]] || UNDER=(nsenter --net="/run/netns/$HOST" prlimit --nofile=$(($2 + 5)))
	rm -f struck
}
