#include <pcap/dlt.h>
#include <string.h>

#include "capture/replay.h"
#include "support/captures.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/random.h"

#define EPOCH (1700000000 * WEIR_SECOND)
#define HEADER(text) text, sizeof(text) - 1
#define COOKED "\0\0\0\1\0\6\2\0\0\0\0\1\0\0"
#define COOKED2 "\0\0\0\0\0\2\0\1\0\6\2\0\0\0\0\1\0\0"

static const struct link {
	int dlt;
	enum weir_family family;
	const char *header;
	size_t size;
	bool not_ip;
} links[] = {
	{DLT_RAW, WEIR_IPV4, HEADER("")},
	{DLT_RAW, WEIR_IPV6, HEADER("")},
	{DLT_IPV4, WEIR_IPV4, HEADER("")},
	{DLT_IPV6, WEIR_IPV6, HEADER("")},
	{DLT_LINUX_SLL, WEIR_IPV4, HEADER(COOKED "\x08\0")},
	{DLT_LINUX_SLL, WEIR_IPV6, HEADER(COOKED "\x81\0\0\7\x86\xdd")},
	{DLT_LINUX_SLL, WEIR_IPV4, HEADER(COOKED "\x08\6"), true},
	{DLT_LINUX_SLL2, WEIR_IPV6, HEADER("\x86\xdd" COOKED2)},
	{DLT_LINUX_SLL2, WEIR_IPV4, HEADER("\x88\xa8" COOKED2 "\0\1\x81\0\0\2\x08\0")},
	{DLT_LINUX_SLL2, WEIR_IPV4, HEADER("\x08\6" COOKED2), true},
	{DLT_NULL, WEIR_IPV4, HEADER("\2\0\0\0")},
	{DLT_NULL, WEIR_IPV6, HEADER("\0\0\0\x1c")},
	{DLT_NULL, WEIR_IPV4, HEADER("\7\0\0\0"), true},
	{DLT_LOOP, WEIR_IPV6, HEADER("\0\0\0\x18")},
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
	{DLT_NFLOG, WEIR_IPV4, HEADER("\2\0\0\0\5\0\12\0x\0\0\0\xff\0\11\0")},
	{DLT_NFLOG, WEIR_IPV4, HEADER("\2\0\0\0\0\0\12\0"), true},
#endif
};

struct seen {
	size_t count;
	enum weir_parsed parsed;
	struct weir_packet packet;
	uint64_t elapsed[8];
};

static int remember(void *context, const struct weir_record *record)
{
	static const struct weir_plane plain;
	struct seen *seen = context;

	seen->parsed = weir_plane_parse(&plain, &record->frame, &seen->packet);
	seen->elapsed[seen->count++ % WEIR_LENGTH(seen->elapsed)] = record->elapsed;
	return 0;
}

static struct seen read_and_close(struct scratch_capture *capture, uint64_t interval)
{
	struct seen seen = {0};
	char *path;
	struct weir_captures captures = scratch_capture_finish(capture, &path);

	captures.interval = interval;
	assert_ok(weir_captures_read(&captures, remember, &seen));
	scratch_capture_close(capture);
	return seen;
}

static void every_link_gives_the_same_packet_at_any_snap_length(void **state)
{
	for (const struct link *link = links; link < links + WEIR_LENGTH(links); link++) {
		struct weir_packet sent = {.source =
						   address_named(link->family ? "2001:db8::7" : "192.0.2.7"),
					   .sport = WEIR_IP_UDP << 24 | WEIR_SERVICE_PORT | 161,
					   .length = 200};
		uint8_t frame[LONGEST_FRAME], bytes[256];
		uint32_t length = link->size + frame_build(&sent, frame) - 14;
		struct scratch_capture capture;

		memcpy(mempcpy(bytes, link->header, link->size), frame + 14, length - link->size);
		scratch_capture_open(&capture, link->dlt);
		for (uint32_t captured = 0; captured <= 80; captured++)
			scratch_capture_add(&capture, EPOCH, bytes, captured, length);

		struct seen seen = read_and_close(&capture, 0);

		assert_int_equal(seen.count, 81);
		assert_int_equal(seen.packet.length, length);
		assert_int_equal(seen.parsed, link->not_ip ? WEIR_NOT_IP : WEIR_PARSED);
		assert_true(link->not_ip || (weir_key_equal(&seen.packet.source, &sent.source) &&
					     seen.packet.sport == sent.sport));
	}
}

static struct seen read_stamps(const int64_t milliseconds[6], uint64_t interval)
{
	struct scratch_capture capture;
	uint8_t frame[60] = {0};

	scratch_capture_open(&capture, DLT_EN10MB);
	for (int i = 0; i < 6; i++)
		scratch_capture_add(&capture, EPOCH + milliseconds[i] * WEIR_MILLISECOND, frame, 60, 60);
	return read_and_close(&capture, interval);
}

static void the_clock_waits_out_disorder_and_follows_a_reset(void **state)
{
	static const uint64_t expected[] = {0, 10, 10, 20, 20, 120};
	struct seen seen = read_stamps((int64_t[]){0, 10, 5, 20, -3600000, -3599900}, 0);

	for (size_t i = 0; i < WEIR_LENGTH(expected); i++)
		assert_int_equal(seen.elapsed[i], expected[i] * WEIR_MILLISECOND);
}

static void an_interval_ends_the_reading(void **state)
{
	assert_int_equal(read_stamps((int64_t[]){0, 1, 999, 1000, 1001, 1002}, WEIR_SECOND).count, 3);
}

static void an_unknown_link_is_named(void **state)
{
	struct scratch_capture capture;
	char *path;

	scratch_capture_open(&capture, DLT_IEEE802_11);

	struct weir_captures captures = scratch_capture_finish(&capture, &path);

	assert_refused(weir_captures_read(&captures, remember, NULL), "802.11");
	scratch_capture_close(&capture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_link_gives_the_same_packet_at_any_snap_length),
		cmocka_unit_test(the_clock_waits_out_disorder_and_follows_a_reset),
		cmocka_unit_test(an_interval_ends_the_reading),
		cmocka_unit_test(an_unknown_link_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
