weir(8)

# NAME

weir - count packets by source in XDP, and limit the sources that flood

# SYNOPSIS

*weir* _command_ [_option_...] [_operand_...]

*weir* [_command_] *--help*

*weir* *--version*

# DESCRIPTION

weir counts every packet that arrives on an interface in a Count-Min Sketch,
inside the kernel's XDP hook. Its memory is fixed, and a packet costs the same
however many sources a flood brings. It shows who sends the most, with bounds
on each figure, and drops only what it is told to.

The counts and the rules live in the kernel, with the program on the
interface. No daemon is needed, and they last until *detach* or a reboot.
*ip link set dev* _iface_ *xdp off* (*xdpgeneric off* in generic mode) removes
all of it at once.

weir needs Linux 6.1 or later. Commands that work on interfaces need root.

# VIEWS AND VALUES

A view is one way to key a packet, by its outermost IP header. Each tracked
view has a sketch of its own, and counts dropped packets too.

*src*
	The source address: 192.0.2.7, 2001:db8::1.

*net*
	The source's /24 or /64: 192.0.2.0/24.

*dst*
	The destination address.

*sport*, *dport*
	The protocol with the source or destination port: udp/161, icmp,
	udp/fragment.

A _rate_ is like 500pps, 10kpps, 2.5Mpps or 100Mbps (bits). A _duration_ is
like 500ms, 30s, 10m, 2h or 7d. A _file_ may be *-*. Bytes are whole frames,
with the link header and without the FCS.

# COMMON OPTIONS

*-i*, *--interface* _iface_
	Only this interface. It may be repeated. Without it a command covers every
	interface that weir is attached to in this network namespace: counts are
	summed, and rules apply to each.

*--json*
	Print one JSON object in place of a table.

*--help*, *--usage*, *--version*
	List the command's options, in full or in short, or print the version.

## Size

For *attach*, *check*, *run*, *replay* and *count*. An estimate is never below
the truth. It is above it by more than e/width of the total with a probability
of at most exp(-depth).

*--width* _w_, *--depth* _d_
	Cells a row, rounded up to a power of two (2048), and rows (4).

*--epsilon* _e_, *--delta* _d_
	Choose the width from that share of the total, and the depth from that
	probability.

*--seed* _n_
	The hash's seed. Whoever knows it can aim at a cell, so an attach draws
	a random one. *replay* and *count* default to a fixed one.

## Tracking

For *attach*, *check*, *run* and *replay*.

*--track* _views_
	Views joined by commas, or *all*. The default is src,net.

*--net4* _bits_, *--net6* _bits_
	The prefix lengths of the net view (24 and 64).

*--mode* native|generic
	Where the program runs: in the driver, or later and more slowly in the
	network stack. The default is native if the driver has it, and changes
	programs without a loss. *weir check* tells.

## Ranking

For *top*, *replay* and *count*.

*-n*, *--keys* _k_
	List at most this many keys (10).

*--by* packets|bytes
	What to rank by (packets).

*--over* _share_
	List the keys that may have this share of the total, such as 1%.

## Where counts come from

For *status*, *top* and *query*, in place of this host's interfaces.

*--from* _file_
	A snapshot's totals.

*--last* _duration_
	For *top* and *query*: the time up to now, from the history that *run*
	keeps.

*--fleet* redis://_host_:_port_
	The nodes of a fleet. *block*, *allow* and *remove* take it too, and then
	change the rules of every node.

*--fleet-password-file* _file_
	Read the fleet's password from this file.

# COUNTING

## weir check [IFACE...]

Say whether and how well weir would run, and change nothing. It reports the
kernel, privileges, memory, the likely mode, another XDP program, bonds, the
MTU, queues, offloads, and whether attaching may bounce the link, each with its
remedy. It fails only where an attach with the same options would. Without an
interface it looks at all, and only the host's errors count.

*-c*, *--config* _file_
	Validate a *weir.conf*(5) and its lists, and check what it names.

## weir attach IFACE...

Start counting, and return at once. With many drivers the first native attach
takes the link down for some seconds. With a few, and on a bond, every change of
the rules has a cost too, and *attach* warns of it. Another's XDP program is
never replaced, and no link right above one with a program is taken.

Where weir is attached already, this swaps the program without a gap. It keeps
the rules, the settings that are not given, and the counts of each view whose
size and seed stay the same. That is how to add a view, and how to upgrade.

## weir detach [IFACE...]

Stop counting, and discard the counts and the rules.

## weir status

Show each interface's exact totals, its drops, and about how many sources it
has seen.

## weir top

List the heaviest keys. Each count is the best guess. CERTAINTY says how far
the truth can be from it: exact, a percentage, or the two bounds.

*--view* _view_
	The view to report (src).

*--interval* _duration_
	Watch for this long (1s).

*--total*
	Report all the time since attach or reset.

On a terminal, and with no option that names a time or another source, *top* is
a live screen that shows each second. RULE marks a key as blocked, limited,
allowed or guarded, or as watched where *run* would limit it with *--enforce*.
Its keys are:

*1* to *5*, *Tab*, *Left*, *Right*
	Choose a view, or step through the tracked ones.

*b*
	Rank by bytes, or again by packets.

*p*, *Space*
	Pause, or go on.

*q*
	Quit.

## weir query [KEY...]

Estimate the counts of these keys since attach or reset, in the order given.
Without a key it reads one a line from stdin.

*--view* _view_
	The view that the keys belong to (src).

## weir reset

Clear the counts, and keep the rules.

## weir diagnose [CAPTURE...]

Say what a flood is, and print the *block* commands that would stop it. It
changes no rule. Without a capture it samples what arrives.

*--interval* _duration_
	Sample for this long (2s), or read this much of the capture.

*--filter* _expression_
	Read only a capture's packets that match, as in *pcap-filter*(7).

*-w*, *--write* _file_
	Save the sample's headers as a pcap file.

# RULES

A matching allow always wins, whatever the prefix lengths. Otherwise a matching
block drops, and a limit passes its rate, summed over all CPUs, with a burst of
100 ms. ARP and IPv6 neighbour discovery always pass.

The host's own addresses, its gateways, its resolvers and the addresses that
users are logged in from are guarded: only a forced manual rule drops them.

## weir block [PREFIX...]

Drop or limit each source prefix, a list, or what matches. Of the first four
options, the MATCH, all that are given must hold.

*--dst* _prefix_
	Match the destination.

*--sport* _service_, *--dport* _service_
	Match a protocol and a port, such as udp/161, or a whole protocol.

*--tcp-flags* _flags_
	Match exactly these among syn, ack, rst and fin, joined by commas, or none.

*--file* _file_
	Load a list of addresses, prefixes and ranges: plain, CSV or JSON Lines.
	It replaces the earlier list of its name. A list with a bad line is
	refused, and the old one stays.

*--name* _name_
	The list's name (that of its file).

*--limit* _rate_
	Pass this much, and drop the rest.

*--for* _duration_
	Let the rule expire after this long.

*--comment* _text_
	Say why.

*--force*
	Block what is guarded, or wider than /8 (IPv6: /16).

*--dry-run*
	Show what would change, and change nothing.

## weir allow [PREFIX...]

Pass these packets whatever else applies, and count them towards no automatic
limit. It takes *--dst*, *--sport*, *--dport*, *--tcp-flags*, *--file*,
*--name*, *--for*, *--comment* and *--dry-run* as *block* does.

## weir remove [PREFIX...]

Remove the rules of exactly these prefixes and this MATCH, automatic ones
included. It takes *--dst*, *--sport*, *--dport*, *--tcp-flags* and *--dry-run*
as *block* does.

*--name* _name_
	Remove this list, and one of the configuration file that has its name.

*--auto*
	Remove every automatic rule.

## weir rules

List the rules, with their drops. A list is one row.

*--origin* manual|file|auto|fleet
	Only the rules of this origin.

*--export*
	Print shell commands that rebuild the manual rules and lists.

## weir explain ADDRESS

Show what happens to a source, by which rule, and on what evidence.

# AUTOMATIC LIMITS

## weir run [IFACE...]

Stay in the foreground, attach where needed, and write one JSON event a line to
stdout. A key triggers once its exact count within one second is over its rate,
never on an estimate. On exit *run* reports the peak rates that it saw, and
leaves the program attached. Automatic rules then expire by themselves.

*--limit* [_view_[:_key_]=]_rate_
	5kpps is for each source, net=50kpps for each network, sport:udp/53=20Mbps
	for one key, and src:203.0.113.0/24=50kpps for each source within a prefix.
	10x is ten times the learned normal. It may be repeated, and the narrowest
	limit applies.

*--enforce*
	Drop packets. Without this, *run* decides and reports just the same, and
	drops nothing.

*--action* limit|block
	Pass the rate of a key that has triggered (the default), or nothing.

*--for* _duration_
	How long a rule outlasts the excess (60s).

*--floor* _rate_
	The least that a limit like 10x allows (45kpps, 1.1Gbps).

*--max-rules* _n_
	The cap on automatic rules (10000).

*-c*, *--config* _file_
	Read settings, rules and lists from a *weir.conf*(5). Options override it.
	SIGHUP reloads it, and a bad file leaves the old one in force.

*--state* _directory_
	Keep manual rules and lists here, to restore them at the next start
	(/var/lib/weir).

*--history* _duration_|off
	How far back *--last* reaches (24h).

*--metrics* _host_:_port_
	Serve Prometheus metrics here.

*--on-event* _command_
	Run this without a shell, with each event on stdin.

*--hook-timeout* _duration_, *--hook-jobs* _n_
	Kill that command after this long (10s), and run at most this many of it at
	once (4).

*--fleet* redis://_host_:_port_, *--node* _name_
	Join a fleet, under this name.

# FILES AND TEXT

Of these, only *save* needs a privilege.

## weir replay CAPTURE...

Count the packets of pcap or pcapng files, gzipped or not, with the kernel's own
packet path. With *--limit* it reports what *run --enforce* would have done, by
the capture's clock. It also takes *--action*, *--for*, *--floor*,
*--max-rules* and *--enforce* as *run* does, and *--view* and *--total* as *top*
does.

*--interval* _duration_
	Read this much time, from the start.

*--filter* _expression_
	Read only the packets that match, as in *pcap-filter*(7).

*--save* _file_
	Also write a snapshot of the tracked views.

## weir count [FILE...]

Count lines of text, from the files or from stdin. Empty lines are skipped.

*-f*, *--field* _n_
	The key is this field, and not the whole line.

*-d*, *--delimiter* _character_
	Split at this, and not at runs of spaces and tabs.

*--csv*
	Split at commas, or at the delimiter, but not inside double quotes.

*--header*
	Skip each file's first line.

*-w*, *--weight* _n_
	This field says how often the line counts.

*--conservative*
	Use Conservative Update, for tighter upper bounds.

*--save* _file_
	Also write a snapshot.

## weir save FILE

Write the counts of every tracked view to a snapshot. It holds the seed, so only
its owner may read it.

## weir merge FILE...

Add up snapshots.

*-o*, *--output* _file_
	Write the sum here. It may be one of the inputs.

# EXIT STATUS

0 if done, 1 if failed, 2 for wrong usage or bad input. An error is one line on
stderr, and changes nothing.

# ENVIRONMENT

*NO_COLOR*
	If not empty, the live screen has no colours.

*WEIR_DEBUG*
	If set, libbpf's messages and the verifier's log go to stderr.

# FILES

_/etc/weir/weir.conf_
	What weir.service gives to *run*.

_/var/lib/weir_
	The rules that *run* restores.

_/run/weir.lock_
	Keeps the commands that change rules apart.

# EXAMPLES

See who is sending:

```
weir check eth0
weir attach eth0
weir top
```

Drop a reflection flood for ten minutes:

```
weir block --sport udp/161 --for 10m
```

Try a limit, and then enforce it:

```
weir run eth0 --limit 5kpps
weir run eth0 --limit 5kpps --enforce
```

# SEE ALSO

*weir.conf*(5), *libweir*(3), *ip-link*(8), *ethtool*(8)
