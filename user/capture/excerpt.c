#include "capture/excerpt.h"

#include <pcap/pcap.h>
#include <string.h>

#include "base/error.h"
#include "base/file.h"
#include "base/units.h"

/* Not SplitMix64's own sequence, or the sample would follow traffic that was generated from that. */
#define SAMPLING_SEED 0x243f6a8885a308d3ULL

struct sampler {
	struct weir_excerpt *excerpt;
	uint64_t seen, cut;
	struct weir_distinct sources;
};

static enum weir_parsed parse(const struct weir_record *record, struct weir_packet *packet)
{
	static const struct weir_plane ethernet;

	return weir_plane_parse(&ethernet, &record->frame, packet);
}

bool weir_specimen_of(const struct weir_record *record, struct weir_specimen *specimen)
{
	*specimen = (struct weir_specimen){
		.elapsed = record->elapsed,
		.head = {record->stamp, record->frame.length + record->growth,
			 weir_min(record->frame.captured, WEIR_SAMPLE_BYTES)},
	};
	memcpy(specimen->head.head, record->frame.bytes, specimen->head.captured);
	return parse(record, &specimen->packet) == WEIR_PARSED;
}

static int by_time(const void *a, const void *b)
{
	const struct weir_specimen *first = a, *second = b;

	return (first->elapsed > second->elapsed) - (first->elapsed < second->elapsed);
}

void weir_excerpt_sort(struct weir_excerpt *excerpt)
{
	if (excerpt->count)
		qsort(excerpt->items, excerpt->count, sizeof(*excerpt->items), by_time);
}

static bool lacks_a_header(enum weir_parsed parsed, const struct weir_packet *packet)
{
	uint32_t protocol = packet->dport >> 24;

	if (parsed != WEIR_PARSED)
		return parsed == WEIR_MALFORMED;
	if (!weir_has_ports(protocol) || packet->dport & WEIR_SERVICE_FRAGMENT)
		return false;
	return protocol == IPPROTO_TCP ? !(packet->tcp_flags & WEIR_TCP_PRESENT)
				       : !(packet->dport & WEIR_SERVICE_PORT);
}

static int sample_record(void *context, const struct weir_record *record)
{
	struct sampler *sampler = context;
	struct weir_packet packet;
	enum weir_parsed parsed = parse(record, &packet);

	sampler->excerpt->duration = record->elapsed;
	sampler->cut += record->frame.captured < record->frame.length + record->growth &&
			lacks_a_header(parsed, &packet);
	if (parsed != WEIR_PARSED)
		return 0;
	weir_distinct_add(&sampler->sources, &packet.source);

	/* Algorithm R, with a fixed seed so that a capture always gets the same diagnosis. */
	uint64_t seen = ++sampler->seen,
		 place = (unsigned __int128)weir_mix(weir_mix(seen) + SAMPLING_SEED) * seen >> 64;

	if (seen <= WEIR_EXCERPT_SIZE)
		weir_specimen_of(record, WEIR_PUSH(sampler->excerpt));
	else if (place < WEIR_EXCERPT_SIZE)
		weir_specimen_of(record, &sampler->excerpt->items[place]);
	return 0;
}

int weir_excerpt_captures(struct weir_excerpt *excerpt, const struct weir_captures *captures)
{
	struct sampler sampler = {excerpt};

	WEIR_TRY(weir_captures_read(captures, sample_record, &sampler));
	if (sampler.cut)
		weir_note("the snap length cuts off the ports or flags of %s packets, so a flood can go "
			  "unseen; a snap length of 128 keeps the headers",
			  weir_format_count(sampler.cut).text);
	WEIR_EACH(specimen, excerpt)
		specimen->weight = (double)sampler.seen / (double)excerpt->count;
	if (sampler.seen > excerpt->count)
		excerpt->distinct = weir_min(weir_distinct_estimate(&sampler.sources), sampler.seen);
	weir_excerpt_sort(excerpt);
	return 0;
}

int weir_excerpt_write(const struct weir_excerpt *excerpt, const char *path)
{
	WEIR_AUTO_FREE char *bytes = NULL;
	size_t size = 0;
	pcap_t *format = weir_must(pcap_open_dead(DLT_EN10MB, WEIR_SAMPLE_BYTES));
	pcap_dumper_t *dumper = weir_must(pcap_dump_fopen(format, weir_must(open_memstream(&bytes, &size))));

	WEIR_EACH(specimen, excerpt) {
		const struct weir_sample *head = &specimen->head;
		struct timeval stamp = {(time_t)(head->time / WEIR_SECOND),
					(long)(head->time % WEIR_SECOND / 1000)};

		pcap_dump((u_char *)dumper, &(struct pcap_pkthdr){stamp, head->captured, head->length},
			  head->head);
	}
	pcap_dump_close(dumper);
	pcap_close(format);
	return weir_file_write(path, bytes, size);
}

void weir_excerpt_free(struct weir_excerpt *excerpt)
{
	free(excerpt->items);
	*excerpt = (struct weir_excerpt){0};
}
