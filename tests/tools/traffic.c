/* Sends flows over a veth pair, runs them through an attached program, or writes them as a capture. */
#include <argp.h>
#include <arpa/inet.h>
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <string.h>
#include <sys/ioctl.h>

#define PCAP_DONT_INCLUDE_PCAP_BPF_H /* Its struct bpf_insn is not the kernel's. */
#include <pcap/dlt.h>
#include <pcap/pcap.h>

#include "base/clocks.h"
#include "base/error.h"
#include "base/memory.h"
#include "support/flows.h"
#include "support/frames.h"

#define CAPTURE_EPOCH 1700000000
#define FLOW_BYTE 10 /* A byte of the source MAC tells the peer which flow a frame is from. */
#define SENDER_BYTE 9

struct traffic {
	const char *send, *peer, *run, *capture, *tun;
	uint64_t random;
	WEIR_VECTOR(struct flow) flows;
	int sender, receiver, program;
	pcap_dumper_t *dumper;
};

static const struct argp_option options[] = {
	{"send", 's', "IFACE", 0, "Send on this interface"},
	{"peer", 'p', "IFACE", 0, "With --send: count what comes out of this one as passed"},
	{"run", 'r', "IFACE", 0, "Test-run this interface's XDP program, and send nothing"},
	{"write", 'w', "FILE", 0, "Write a capture"},
	{"tun", 't', "IFACE", 0, "Hand the packets to this tun device, without their link header"},
	{"seed", 'x', "N", 0, "Seed the random sources and ports"},
	{0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct traffic *traffic = state->input;
	const char **places[] = {&traffic->send, &traffic->peer, &traffic->run, &traffic->capture,
				 &traffic->tun};

	for (size_t i = 0; i < WEIR_LENGTH(places); i++) {
		if (key == options[i].key) {
			*places[i] = argument;
			return 0;
		}
	}
	if (key == 'x')
		traffic->random = strtoull(argument, NULL, 0);
	else if (key != ARGP_KEY_ARG)
		return ARGP_ERR_UNKNOWN;
	else if (flow_parse(WEIR_PUSH(&traffic->flows), argument))
		argp_error(state, "%s", weir_error_message());
	return 0;
}

static int open_link(const char *name, uint16_t protocol)
{
	struct sockaddr_ll link = {AF_PACKET, htons(protocol), (int)if_nametoindex(name)};
	int fd = socket(AF_PACKET, SOCK_RAW, 0), room = 64 << 20;

	if (!link.sll_ifindex || fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &room, sizeof(room)) ||
	    bind(fd, (struct sockaddr *)&link, sizeof(link)))
		err(1, "%s", name);
	return fd;
}

static int open_tun(const char *name)
{
	struct ifreq request = {.ifr_flags = IFF_TUN | IFF_NO_PI};
	int fd = open("/dev/net/tun", O_RDWR);

	snprintf(request.ifr_name, sizeof(request.ifr_name), "%s", name);
	if (fd < 0 || ioctl(fd, TUNSETIFF, &request))
		err(1, "%s", name);
	return fd;
}

static int open_program(const char *name)
{
	uint32_t id = 0;

	bpf_xdp_query_id((int)if_nametoindex(name), 0, &id);
	int fd = bpf_prog_get_fd_by_id(id);

	if (fd < 0)
		err(1, "the XDP program of %s", name);
	return fd;
}

static void drain(struct traffic *traffic)
{
	uint8_t head[ETH_HLEN];

	while (traffic->peer && recv(traffic->receiver, head, sizeof(head), MSG_DONTWAIT) == sizeof(head))
		if (head[6] == 2 && head[SENDER_BYTE] == (uint8_t)getpid() &&
		    head[FLOW_BYTE] < traffic->flows.count)
			traffic->flows.items[head[FLOW_BYTE]].passed++;
}

static void deliver(struct traffic *traffic, struct flow *flow, uint8_t *frame, uint32_t length,
		    uint64_t time)
{
	if (traffic->send) {
		frame[SENDER_BYTE] = (uint8_t)getpid();
		/* A full queue loses a frame before XDP sees it, so it goes again. */
		for (int tries = 0; send(traffic->sender, frame, length, 0) < 0; tries++)
			if (errno != ENOBUFS || tries == 1000 || usleep(100))
				err(1, "send");
		if (flow->sent % 64 == 0)
			drain(traffic);
	} else if (traffic->tun) {
		if (write(traffic->sender, frame + ETH_HLEN, length - ETH_HLEN) < 0)
			err(1, "write");
	} else if (traffic->run) {
		LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = length);

		if (bpf_prog_test_run_opts(traffic->program, &run))
			err(1, "test run");
		flow->passed += run.retval == XDP_PASS;
	} else {
		struct timeval stamp = {CAPTURE_EPOCH + (time_t)(time / WEIR_SECOND),
					(long)(time % WEIR_SECOND / 1000)};

		pcap_dump((u_char *)traffic->dumper, &(struct pcap_pkthdr){stamp, length, length}, frame);
	}
}

static void play(struct traffic *traffic)
{
	uint64_t started = weir_monotonic_time(), time;
	uint8_t frame[LONGEST_FRAME];
	struct weir_packet packet;

	for (struct flow *flow; (flow = flows_next(traffic->flows.items, traffic->flows.count,
						   &traffic->random, &packet, &time));) {
		uint32_t length = frame_build(&packet, frame);

		frame[FLOW_BYTE] = (uint8_t)(flow - traffic->flows.items);
		if (!traffic->capture && (flow->pps || (flow->start && flow->sent == 1)) &&
		    started + time > weir_monotonic_time())
			weir_sleep_until(started + time);
		deliver(traffic, flow, frame, length, time);
	}
	double seconds = (double)(weir_monotonic_time() - started) / WEIR_SECOND;

	if (traffic->peer)
		usleep(20000);
	drain(traffic);
	if (traffic->capture)
		return;
	printf("{\"seconds\": %.6f, \"flows\": [", seconds);
	WEIR_EACH(flow, &traffic->flows)
		printf("%s{\"sent\": %" PRIu64 ", \"passed\": %" PRIu64 "}",
		       flow == traffic->flows.items ? "" : ", ", flow->sent, flow->passed);
	puts("]}");
}

int main(int argc, char **argv)
{
	static struct traffic traffic;

	argp_parse(&(struct argp){options, parse_option, "FLOW...", FLOW_SYNTAX}, argc, argv, 0, NULL,
		   &traffic);
	if (traffic.peer)
		traffic.receiver = open_link(traffic.peer, ETH_P_ALL);
	if (traffic.send)
		traffic.sender = open_link(traffic.send, 0);
	else if (traffic.tun)
		traffic.sender = open_tun(traffic.tun);
	else if (traffic.run)
		traffic.program = open_program(traffic.run);
	else if (!traffic.capture ||
		 !(traffic.dumper = pcap_dump_open(pcap_open_dead(DLT_EN10MB, 65535), traffic.capture)))
		errx(2, "give --send, --tun, --run, or --write with a file that can be written");
	play(&traffic);
	if (traffic.dumper)
		pcap_dump_close(traffic.dumper);
	return 0;
}
