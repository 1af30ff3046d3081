/* Counts are packed into words, which must lose nothing when they fill up. */
#include <pthread.h>

#include "engine/reading.h"
#include "sketch/table.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"
#include "support/trial.h"

static void assert_exact(struct trial *trial, bool interval)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};

	trial_estimate(trial, interval, &report);
	WEIR_EACH(key, &report) {
		const struct truth *truth = &trial->truths.items[key - report.items];
		const struct weir_counts *exact = interval ? &truth->interval : &truth->total;

		assert_memory_equal(&key->at_least, exact, sizeof(*exact));
		assert_memory_equal(&key->at_most, exact, sizeof(*exact));
	}
}

/* 0.0.0.0 is also the name of a vacant seat. */
static void holders_are_exact_at_any_length(void **state)
{
	const struct weir_key sources[] = {address_named("0.0.0.0"), address_named("192.0.2.1"),
					   address_named("::"), address_named("2001:db8::1")};

	for (uint32_t longest = 64; longest; longest <<= 5) {
		WEIR_CLEANUP(trial_free) struct trial trial;

		trial_init(&trial, 2, (struct weir_shape){longest % 3 == 1 ? 11 : 13, 4, longest});
		for (int packet = 0; packet < 40000; packet++) {
			if (packet == 9 || packet == 20000) {
				assert_exact(&trial, false);
				trial_open(&trial);
			}
			trial_send(&trial, sources[random_below(&trial.random, WEIR_LENGTH(sources))],
				   64 + random_below(&trial.random, longest));
		}
		assert_exact(&trial, false);
		assert_exact(&trial, true);
		assert_int_equal(spilled_cells(&trial.plane) > 0, longest > 1 << 24);
	}
}

static void a_word_spills_by_its_packets(void **state)
{
	const uint64_t start = (1 << 27) - 10;
	WEIR_CLEANUP(trial_free) struct trial trial;
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	trial_init(&trial, 1, (struct weir_shape){1, 1});
	struct weir_piece *piece = WEIR_PLANE_ARRAY(&trial.plane, cms_src);

	piece->words[0] = piece->words[1] = weir_word_of((struct weir_counts){start, 1});
	for (int packet = 0; packet < 20; packet++)
		trial_send(&trial, address_named("192.0.2.1"), 100);
	assert_int_equal((piece->words[0] | piece->words[1]) & WEIR_WORD_FULL, 0);
	assert_ok(weir_plane_read(&trial.plane, 1U << WEIR_VIEW_SRC, &snapshot));

	struct weir_counts total = snapshot.items->ledgers[WEIR_VIEW_SRC].items->total;

	assert_int_equal(total.packets, 2 * start + 20);
	assert_int_equal(total.bytes, 2002);
}

static void a_damaged_length_counts_as_no_more_segments_than_the_kernel_allows(void **state)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	struct weir_packet packet = {address_named("192.0.2.1"), .dport = WEIR_IP_UDP << 24,
				     .sport = WEIR_IP_UDP << 24};
	uint8_t bytes[LONGEST_FRAME];
	struct weir_frame frame = {bytes, frame_build(&packet, bytes), UINT32_MAX, .mtu = 40};

	plane_on_heap(&plane, 1, &(struct weir_wishes){0});
	plane.settings.features |= WEIR_AGGREGATES;
	assert_int_equal(weir_plane_parse(&plane, &frame, &packet), WEIR_PARSED);
	assert_int_equal(packet.segments, 65535);
}

struct race {
	struct trial trial;
	bool over;
};

/* Every packet is booked, and one in 2,048 spills. */
#define RACING_LENGTH (1 << 24)

static void *send_until_over(void *state)
{
	struct race *race = state;
	const struct weir_key source = address_named("192.0.2.1");

	while (!__atomic_load_n(&race->over, __ATOMIC_RELAXED)) {
		trial_send_stray(&race->trial, source, RACING_LENGTH);
		for (volatile int pause = 0; pause < 100; pause++)
			;
	}
	return NULL;
}

static void a_reader_never_sees_half_a_spill(void **state)
{
	struct race race = {0};
	uint64_t earlier = 0;
	pthread_t sender;

	trial_init(&race.trial, 1, (struct weir_shape){1, 1});
	race.trial.gap = 0;
	trial_send_stray(&race.trial, address_named("192.0.2.1"), RACING_LENGTH);
	assert_int_equal(pthread_create(&sender, NULL, send_until_over, &race), 0);
	while (earlier < 1000000) {
		WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

		assert_ok(weir_plane_read(&race.trial.plane, 1U << WEIR_VIEW_SRC, &snapshot));
		struct weir_counts total = snapshot.items->ledgers[WEIR_VIEW_SRC].items->total;

		assert_in_range(total.packets, earlier, snapshot.items->frames.packets);
		assert_int_equal(total.bytes, total.packets * RACING_LENGTH);
		earlier = total.packets;
	}
	__atomic_store_n(&race.over, true, __ATOMIC_RELAXED);
	pthread_join(sender, NULL);
	trial_free(&race.trial);
}

static void count(struct weir_candidates *table, const struct weir_arrival *arrival)
{
	int64_t seat = weir_candidates_count(table, arrival) ? -1 : weir_candidates_contest(table, arrival);

	if (seat >= 0)
		weir_candidates_book(table, arrival, seat, &(struct weir_counts){INT64_MAX, INT64_MAX});
}

/* With the same hash, two keys of IPv6 and one of IPv4 have one name. */
static void namesakes_and_standings_never_mix(void **state)
{
	const struct weir_key keys[] = {address_named("0.0.0.7"), address_named("::7"), address_named("7::")};
	uint64_t random = 1;

	for (size_t first = 0; first < WEIR_LENGTH(keys); first++) {
		WEIR_AUTO_FREE struct weir_candidates *table = weir_calloc(1, sizeof(*table));
		struct weir_counts held[WEIR_STANDINGS] = {0};
		struct weir_bucket_copy copy;

		for (int packet = 0; packet < 30000; packet++) {
			size_t key = packet % 10 < 8 ? first : random_below(&random, WEIR_LENGTH(keys));
			struct weir_arrival arrival = {
				keys[key],
				7,
				{1, 64 + packet % 1000},
				64,
				random_below(&random, 10) < packet / 3000U ? WEIR_MARK_EXEMPT : 0};

			count(table, &arrival);
			if (key == first)
				weir_counts_add(&held[weir_standing_of(&arrival)], arrival.counts);
		}
		assert_ok(weir_bucket_copy(table, 0, false, &copy));
		assert_memory_equal(copy.slots->held, held, sizeof(held));
		assert_int_equal(copy.bucket.ballots[2], 0);
		/* Readers would starve if every change of standing took the lock. */
		assert_in_range(copy.bucket.version / 2, 1, 30000 / WEIR_STANDING_PATIENCE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(holders_are_exact_at_any_length),
		cmocka_unit_test(a_word_spills_by_its_packets),
		cmocka_unit_test(a_damaged_length_counts_as_no_more_segments_than_the_kernel_allows),
		cmocka_unit_test(a_reader_never_sees_half_a_spill),
		cmocka_unit_test(namesakes_and_standings_never_mix),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
