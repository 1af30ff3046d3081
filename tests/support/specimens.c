#include "support/specimens.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define V4(first, fragment, protocol) first "00 0030 0001" fragment "40" protocol "0000 c0000207 c6336401 "
#define V6_WITH_HOPS(next, hops)                                                                             \
	"60000000 0030" next hops "20010db8000100020000000000000007 20010db8ffff00000000000000000001 "
#define V6(next) V6_WITH_HOPS(next, "40")
#define UDP "00a1 1f90 0010 0000 8*55 "
#define TCP "c000 01bb 00000001 00000000 5002 ffff 0000 0000 "
#define UDP4 V4("45", "0000", "11") UDP
#define UDP6 V6("11") UDP
#define OPTIONS(next) next "00010400000000 "
#define FRAGMENT(next, offset) next "00" offset "00000001 "
#define UDP_PORTS "udp/161", "udp/8080"
#define TCP_PORTS "tcp/49152", "tcp/443"

const struct specimen specimens[] = {
	{"UDP", "0800" UDP4, IPV4, UDP_PORTS},
	{"TCP", "0800" V4("45", "4000", "06") TCP, IPV4, TCP_PORTS},
	{"ICMP", "0800" V4("45", "0000", "01") "0800000000010001", IPV4, "icmp"},
	{"SCTP", "0800" V4("45", "0000", "84") "0b59 0b5a 8*00", IPV4, "sctp/2905", "sctp/2906"},
	{"a tunnel, by its outer header", "0800" V4("45", "0000", "29") UDP6, IPV4, "ipv6"},
	{"an unnamed protocol", "0800" V4("45", "0000", "fd"), IPV4, "proto253"},
	{"port zero", "0800" V4("45", "0000", "11") "0000 0000 0008 0000", IPV4, "udp/0"},
	{"one IPv4 option", "0800" V4("46", "0000", "11") "94040000" UDP, IPV4, UDP_PORTS},
	{"the most IPv4 options", "0800" V4("4f", "0000", "06") "40*01 " TCP, IPV4, TCP_PORTS},
	{"a first fragment", "0800" V4("45", "2000", "11") UDP, IPV4, UDP_PORTS},
	{"a later fragment", "0800" V4("45", "2001", "11") UDP, IPV4, "udp/fragment"},
	{"a last fragment with options", "0800" V4("46", "1000", "06") "4*01 " TCP, IPV4, "tcp/fragment"},
	{"a first fragment that ends before the flags", "0800" V4("45", "2000", "06") "c00001bb00000001",
	 IPV4, TCP_PORTS},
	{"UDP that ends inside its ports", "0800" V4("45", "0000", "11") "00a11f", IPV4, "udp"},
	{"options that the frame lacks", "0800" V4("4f", "0000", "11") UDP, IPV4, "udp"},

	{"UDP over IPv6", "86dd" UDP6, IPV6, UDP_PORTS},
	{"TCP over IPv6", "86dd" V6("06") TCP, IPV6, TCP_PORTS},
	{"ping over IPv6", "86dd" V6_WITH_HOPS("3a", "ff") "8000000000010001", IPV6, "icmpv6"},
	{"a neighbour solicitation", "86dd" V6_WITH_HOPS("3a", "ff") "87 23*00", NEIGHBOURLY, "icmpv6"},
	{"a solicitation that crossed a router", "86dd" V6_WITH_HOPS("3a", "fe") "87 23*00", IPV6, "icmpv6"},
	{"hop-by-hop options", "86dd" V6("00") OPTIONS("11") UDP, IPV6, UDP_PORTS},
	{"every extension header",
	 "86dd" V6("00") OPTIONS("3c")
		 OPTIONS("2b") "2c020400 20*00 " FRAGMENT("33", "0001") "3c04 22*00 " OPTIONS("06") TCP,
	 IPV6, TCP_PORTS},
	{"the longest extension header", "86dd" V6("3c") "11ff 2046*00 " UDP, IPV6, UDP_PORTS},
	{"a thousand extension headers", "86dd" V6("3c") "999*" OPTIONS("3c") OPTIONS("11") UDP, IPV6,
	 UDP_PORTS},
	{"a later IPv6 fragment", "86dd" V6("2c") FRAGMENT("11", "0008") UDP, IPV6, "udp/fragment"},
	{"an atomic fragment", "86dd" V6("2c") FRAGMENT("11", "0000") UDP, IPV6, UDP_PORTS},
	{"ESP, which hides what follows", "86dd" V6("32") UDP, IPV6, "esp"},
	{"no next header", "86dd" V6("3b"), IPV6, "proto59"},
	{"an extension header that is cut short", "86dd" V6("3c") "1100", IPV6, "proto60"},

	{"VLAN", "8100 0064 0800" UDP4, IPV4, UDP_PORTS},
	{"VLAN and IPv6", "8100 0064 86dd" UDP6, IPV6, UDP_PORTS},
	{"QinQ", "88a8 0064 8100 00c8 0800" UDP4, IPV4, UDP_PORTS},
	{"QinQ from before the standard", "9100 0064 8100 00c8 86dd" UDP6, IPV6, UDP_PORTS},
	{"nine priority tags", "9*81000000 0800" UDP4, IPV4, UDP_PORTS},
	{"tags across the first buffer", "2000*81000000 0800" UDP4, IPV4, UDP_PORTS},
	{"64 KB of tags", "16000*88a80000 86dd" UDP6, IPV6, UDP_PORTS},
	{"PPPoE", "8864 1100 0001 0032 0021" UDP4, IPV4, UDP_PORTS},
	{"PPPoE with a short protocol", "8864 1100 0001 0031 21" UDP4, IPV4, UDP_PORTS},
	{"PPPoE in a VLAN", "8100 0007 8864 1100 0001 0032 0057" UDP6, IPV6, UDP_PORTS},
	{"MPLS", "8847 00010140" UDP4, IPV4, UDP_PORTS},
	{"multicast MPLS", "8848 00010140" UDP4, IPV4, UDP_PORTS},
	{"a stack of labels in a VLAN", "8100 0007 8847 20*00010040 00002140" UDP6, IPV6, UDP_PORTS},

	{"a full frame", "0800" UDP4 "1464*00", IPV4, UDP_PORTS},
	{"a jumbo frame whose header claims less", "0800" UDP4 "8964*00", IPV4, UDP_PORTS},
	{"an IPv6 jumbo frame", "86dd" V6("06") TCP "8940*00", IPV6, TCP_PORTS},

	{"ARP", "0806 0001080006040001 020000000002 c0000207 6*00 c6336401", NOT_IP},
	{"ARP in a VLAN", "8100 0064 0806 28*00", NOT_IP},
	{"spanning tree", "0026 424203 43*00", NOT_IP},
	{"PPP's link control", "8864 1100 0001 000a c021 0901000800000000", NOT_IP},
	{"Ethernet over MPLS", "8847 00010140 00000000 12*02 0800" UDP4, NOT_IP},
	{"labels without an end", "8847 100*00010040", NOT_IP},
	{"tags without an end", "100*81000000", NOT_IP},
	{"only an Ethernet header", "0800", MALFORMED},
	{"IPv4 a byte short", "0800 45 18*00", MALFORMED},
	{"IPv6 a byte short", "86dd 60 38*00", MALFORMED},
	{"an IPv4 header of 16 bytes", "0800" V4("44", "0000", "11") UDP, MALFORMED},
	{"IPv6 as IPv4", "0800" UDP6, MALFORMED},
	{"IPv4 as IPv6", "86dd" UDP4 "20*00", MALFORMED},
};

const size_t specimen_count = WEIR_LENGTH(specimens);

uint32_t specimen_build(const struct specimen *specimen, uint8_t frame[LONGEST_SPECIMEN])
{
	static const uint8_t stations[] = {2, 0, 0, 0, 0, 1, 2, 0, 0, 0, 0, 2};
	uint8_t *end = mempcpy(frame, stations, sizeof(stations));

	for (const char *word = specimen->hex; *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");
		const char *star = memchr(word, '*', length), *digits = star ? star + 1 : word;

		for (long times = star ? strtol(word, NULL, 10) : 1; times; times--)
			for (const char *at = digits; at < word + length; at += 2)
				*end++ = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
		word += length;
	}
	return (uint32_t)(end - frame);
}
