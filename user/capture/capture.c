#include "capture/capture.h"

#include <pcap/pcap.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"
#include "capture/stream.h"

/* Queues and interfaces interleave by less than this. A longer step back is a clock that was set. */
#define LONGEST_DISORDER WEIR_SECOND
/* 146 years, which keeps sums of times from wrapping whatever a file claims. */
#define LONGEST_TIME (1ULL << 62)

struct reader {
	const struct weir_captures *captures;
	weir_record_visitor *visit;
	void *context;
	uint8_t *room;
	uint64_t latest, elapsed;
	bool begun, finished, warned_of_step;

	/* Of the file at hand. */
	struct weir_stream stream;
	pcap_t *pcap;
	const struct weir_link_type *link;
	uint64_t records;
	uint32_t fcs_bytes;
	int error;
};

static int refuse_format(const struct weir_stream *stream, const char *reason)
{
	WEIR_TRY(stream->error);
	if (!stream->input.size)
		return weir_bad_input("%s is empty; record a capture with `tcpdump -w FILE`",
				      stream->input.name);
	WEIR_TRY(weir_file_check_unpacked(stream->input.name, stream->magic, sizeof(stream->magic)));
	return weir_bad_input("%s is not a pcap or pcapng capture (%s); record one with `tcpdump -w FILE`",
			      stream->input.name, reason);
}

static int set_filter(struct reader *reader, const char *filter)
{
	struct bpf_program program = {0};
	bool failed = pcap_compile(reader->pcap, &program, filter, true, PCAP_NETMASK_UNKNOWN) ||
		      pcap_setfilter(reader->pcap, &program);

	pcap_freecode(&program);
	return failed ? weir_bad_input("the filter does not fit %s (%s); see `man pcap-filter`",
				       reader->stream.input.name, pcap_geterr(reader->pcap))
		      : 0;
}

static int open_file(struct reader *reader, const char *path)
{
	struct weir_stream *stream = &reader->stream;
	char reason[PCAP_ERRBUF_SIZE];

	WEIR_TRY(weir_stream_open(stream, path));
	reader->pcap =
		pcap_fopen_offline_with_tstamp_precision(stream->file, PCAP_TSTAMP_PRECISION_NANO, reason);
	if (!reader->pcap)
		return refuse_format(stream, reason);
	stream->file = NULL;
	reader->records = 0;

	/* A file's header may say that each frame ends with its checksum, of so many 16-bit words. */
	uint32_t extension = pcap_datalink_ext(reader->pcap);

	reader->fcs_bytes = LT_FCS_LENGTH_PRESENT(extension) ? 2 * LT_FCS_LENGTH(extension) : 0;
	reader->link = weir_link_type_of(pcap_datalink(reader->pcap));
	if (!reader->link)
		return weir_bad_input("%s has the link type %s, which weir cannot read; capture on Ethernet, "
				      "or with `tcpdump -i any`",
				      stream->input.name,
				      pcap_datalink_val_to_description_or_dlt(pcap_datalink(reader->pcap)));
	return reader->captures->filter ? set_filter(reader, reader->captures->filter) : 0;
}

/* Standing still until the stamps catch up would squeeze all those packets into one instant. */
static void carry_on_from(struct reader *reader, uint64_t stamp)
{
	if (!reader->warned_of_step) {
		weir_progress_end(&reader->stream.progress);
		weir_note(
			"time steps back by %s at packet %s of %s; what follows is played as if it came next",
			weir_format_duration(reader->latest - stamp).text,
			weir_format_count(reader->records + 1).text, reader->stream.input.name);
	}
	reader->warned_of_step = true;
	reader->latest = stamp;
}

static void follow_clock(struct reader *reader, uint64_t stamp)
{
	if (stamp >= reader->latest) {
		if (reader->begun)
			reader->elapsed = weir_min(reader->elapsed + stamp - reader->latest, LONGEST_TIME);
		reader->latest = stamp;
		reader->begun = true;
	} else if (reader->latest - stamp > (reader->records ? LONGEST_DISORDER : WEIR_MILLISECOND)) {
		carry_on_from(reader, stamp);
	}
}

static void take_record(u_char *cookie, const struct pcap_pkthdr *header, const u_char *bytes)
{
	struct reader *reader = (struct reader *)cookie;
	/* A pcap file's seconds are unsigned, and libpcap extends their sign. */
	uint64_t stamp = (uint32_t)header->ts.tv_sec * WEIR_SECOND + (uint32_t)header->ts.tv_usec;

	follow_clock(reader, stamp);
	reader->records++;

	uint32_t length = weir_excess(weir_max(header->len, header->caplen), reader->fcs_bytes);
	struct weir_record record = {
		.frame = {bytes, weir_min(header->caplen, length), length, .mtu = WEIR_CAPTURE_MTU},
		.stamp = reader->latest,
		.elapsed = reader->elapsed,
	};

	weir_link_to_ethernet(reader->link, &record, reader->room);
	reader->finished = reader->captures->interval && reader->elapsed >= reader->captures->interval;
	if (reader->finished || (reader->error = reader->visit(reader->context, &record)))
		pcap_breakloop(reader->pcap);
}

static int read_file(struct reader *reader)
{
	const struct weir_stream *stream = &reader->stream;
	bool failed = pcap_loop(reader->pcap, -1, take_record, (u_char *)reader) == PCAP_ERROR;
	const char *reason = pcap_geterr(reader->pcap);

	weir_progress_end(&reader->stream.progress);
	if (reader->error || reader->finished)
		return reader->error;
	WEIR_TRY(stream->error);
	if (failed ? feof(pcap_file(reader->pcap)) : stream->input.in_member)
		weir_note("%s is cut off after %s whole packets; the result covers those", stream->input.name,
			  weir_format_count(reader->records).text);
	else if (failed && strstr(reason, "of the first interface"))
		return weir_bad_input(
			"%s mixes interfaces that libpcap cannot read together (%s); write each to a "
			"file with `tshark -r FILE -Y frame.interface_id==N -F pcap -w OUT`",
			stream->input.name, reason);
	else if (failed)
		return weir_bad_input(
			"%s is damaged after %s packets (%s); `tcpdump -r FILE -w OUT` keeps those",
			stream->input.name, weir_format_count(reader->records).text, reason);
	return 0;
}

static void close_file(struct reader *reader)
{
	if (reader->pcap)
		pcap_close(reader->pcap);
	reader->pcap = NULL;
	weir_stream_close(&reader->stream);
}

int weir_captures_read(const struct weir_captures *captures, weir_record_visitor *visit, void *context)
{
	WEIR_AUTO_FREE uint8_t *room = weir_calloc(WEIR_FRAME_ROOM, 1);
	struct reader reader = {captures, visit, context, room};
	int error = 0;

	/* A misspelt last name is reported now, and not after the hour that the others take. */
	for (size_t i = 0; i < captures->count; i++)
		if (strcmp(captures->paths[i], "-") != 0 && access(captures->paths[i], R_OK))
			return weir_bad_file("cannot open %s", captures->paths[i]);
	for (size_t i = 0; !error && !reader.finished && i < captures->count; i++) {
		error = open_file(&reader, captures->paths[i]);
		if (!error)
			error = read_file(&reader);
		close_file(&reader);
	}
	return error;
}
