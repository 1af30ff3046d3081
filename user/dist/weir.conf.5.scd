weir.conf(5)

# NAME

weir.conf - the settings, rules and lists of weir run

# DESCRIPTION

*weir run -c* _file_ reads this file, and weir.service gives it
_/etc/weir/weir.conf_. Options on the command line override it.

It is an INI file: lines of _key_ = _value_ under the sections *[run]*,
*[allow]* and *[block]*. A comment starts with # or ; at the start of a line or
after a blank, outside quotes. A relative path is relative to this file.

*weir check -c* _file_ validates it, with the lists, hook and password file that
it names. SIGHUP, or *systemctl reload weir*, applies it as a whole. A bad file
is refused with its line, and the old one stays in force.

# THE RUN SECTION

Each key is the option of *weir run* with the same name, which *weir*(8)
describes. Only *interface* and *limit* may be repeated.

## Counting

*interface* = _name_...
	Attach to these, and wait for any that is missing. Without one, *run*
	watches whichever interfaces weir is attached to. One that leaves this file
	loses the file's rules and the fleet's, at a reload or at the next start.

*mode* = native|generic, *track* = _views_, *net4* = _bits_, *net6* = _bits_
	Where the program runs, and what it counts by.

*width*, *depth*, *epsilon*, *delta*, *seed*
	The size and the seed of the sketch.

## Automatic limits

*limit* = [_view_[:_key_]=]_rate_
	Hold each key to this rate. The narrowest limit applies, so a prefix, a
	destination or a port can have one of its own.

*enforce* = yes|no
	Whether automatic limits drop packets (no). The rules of *[block]* sections
	drop in either case.

*action* = limit|block, *for* = _duration_
	What a triggered key gets (limit), and how long that outlasts the excess
	(60s).

*floor* = _rate_, *max-rules* = _n_
	The least that a limit like 10x allows, and the cap on automatic rules.

## Hooks

*on-event* = _command_
	Run this with each event on stdin. There is no shell: blanks part the words,
	and quotes keep one together. A program without a slash is looked for in
	PATH, and one like ./hook lies beside this file.

*hook-timeout* = _duration_, *hook-jobs* = _n_
	Its time limit (10s), and how many may run at once (4).

## Settings that need a restart

*metrics* = _host_:_port_
	Serve Prometheus metrics here. Without it, no port is opened.

*history* = _duration_|off
	How far back *weir top --last* reaches (24h).

*state* = _directory_
	Where manual rules and lists are kept (/var/lib/weir). weir.service may
	write nowhere else, unless a drop-in adds the place to *ReadWritePaths=*.

*fleet* = _url_, *node* = _name_, *fleet-password-file* = _file_
	Join a fleet. A start without *fleet* removes a fleet's rules.

# THE ALLOW AND BLOCK SECTIONS

Each such section is one *weir allow* or *weir block* command, and there may be
any number of them. A reload replaces the rules that came from this file, and
leaves the others, even a list of the same name.

*source* = _prefix_...
	Each source prefix gets a rule of its own. The key may be repeated. Write
	192.0.2.0/24: a mask after an address is refused.

*dst* = _prefix_, *sport* = _service_, *dport* = _service_, *tcp-flags* = _flags_
	The MATCH. All that are given must hold.

*file* = _file_, *name* = _name_
	A list, in place of sources and a MATCH, and its name (that of the file).
	It is read again at each reload.

*comment* = _text_
	Say why.

*limit* = _rate_
	In *[block]*: pass this much, and drop the rest.

*force* = yes|no
	In *[block]*: block what is guarded, or wider than /8 (IPv6: /16).

# EXAMPLE

```
[run]
interface = eth0
limit = 5kpps
limit = net=50kpps
limit = src:203.0.113.0/24=200kpps  # the CDN
enforce = yes
metrics = 127.0.0.1:9750

[allow]
source = 198.51.100.7, 2001:db8:5::/48
comment = monitoring

[block]
sport = udp/161
limit = 1Mbps
```

# SEE ALSO

*weir*(8), *systemd.exec*(5)
