#include "support/captures.h"

#include <pcap/pcap.h>
#include <sys/mman.h>

void scratch_capture_open(struct scratch_capture *capture, int dlt)
{
	pcap_t *dead =
		pcap_open_dead_with_tstamp_precision(dlt, WEIR_LONGEST_RECORD, PCAP_TSTAMP_PRECISION_NANO);

	capture->fd = memfd_create("capture", MFD_CLOEXEC);
	snprintf(capture->path, sizeof(capture->path), "/proc/self/fd/%d", capture->fd);
	capture->dumper = weir_must(pcap_dump_open(dead, capture->path));
	pcap_close(dead);
}

void scratch_capture_add(struct scratch_capture *capture, uint64_t stamp, const uint8_t *bytes,
			 uint32_t captured, uint32_t length)
{
	struct pcap_pkthdr header = {
		{(time_t)(stamp / WEIR_SECOND), (long)(stamp % WEIR_SECOND)}, captured, length};

	pcap_dump((u_char *)capture->dumper, &header, bytes);
}

struct weir_captures scratch_capture_finish(struct scratch_capture *capture, char **path)
{
	pcap_dump_flush(capture->dumper);
	*path = capture->path;
	return (struct weir_captures){.paths = path, .count = 1};
}

void scratch_capture_close(struct scratch_capture *capture)
{
	pcap_dump_close(capture->dumper);
	weir_close(&capture->fd);
}
