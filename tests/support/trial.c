#include "support/trial.h"

#include "engine/reading.h"
#include "support/check.h"
#include "support/frames.h"
#include "support/planes.h"
#include "support/random.h"

void trial_init(struct trial *trial, uint32_t cpus, struct weir_shape shape)
{
	*trial = (struct trial){.random = ~shape.seed, .gap = 1000};
	plane_on_heap(&trial->plane, cpus,
		      &(struct weir_wishes){.views = 1U << WEIR_VIEW_SRC, .shape = shape, .seeded = true});
}

void trial_free(struct trial *trial)
{
	weir_plane_close(&trial->plane);
	free(trial->truths.items);
	weir_keymap_free(&trial->positions);
	weir_snapshot_free(&trial->opening);
}

void trial_send_stray(struct trial *trial, struct weir_key source, uint32_t length)
{
	static uint8_t bytes[LONGEST_FRAME];
	struct weir_frame frame = {bytes, frame_build(&(struct weir_packet){source}, bytes), length,
				   (uint32_t)random_below(&trial->random, trial->plane.cpus)};

	trial->plane.clock += trial->gap;
	weir_heap_plane_drops(&trial->plane, &frame);
}

void trial_send(struct trial *trial, struct weir_key source, uint32_t length)
{
	uint32_t *position = weir_must(weir_keymap_insert(&trial->positions, &source));

	if (!*position) {
		*WEIR_PUSH(&trial->truths) = (struct truth){source};
		*position = (uint32_t)trial->truths.count;
	}
	weir_counts_add(&trial->truths.items[*position - 1].total, (struct weir_counts){1, length});
	weir_counts_add(&trial->truths.items[*position - 1].interval, (struct weir_counts){1, length});
	trial_send_stray(trial, source, length);
}

void trial_open(struct trial *trial)
{
	weir_snapshot_free(&trial->opening);
	assert_ok(weir_plane_read(&trial->plane, WEIR_ALL_VIEWS, &trial->opening));
	WEIR_EACH(truth, &trial->truths)
		truth->interval = (struct weir_counts){0};
}

static void read_span(struct trial *trial, bool interval, struct weir_snapshot *snapshot,
		      struct weir_report *report)
{
	assert_ok(weir_plane_read(&trial->plane, WEIR_ALL_VIEWS, snapshot));
	if (interval)
		weir_snapshot_subtract(snapshot, &trial->opening);
	assert_ok(weir_report_init(report, snapshot, WEIR_VIEW_SRC));
}

void trial_estimate(struct trial *trial, bool interval, struct weir_report *report)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	read_span(trial, interval, &snapshot, report);
	report->items = weir_calloc(trial->truths.count, sizeof(*report->items));
	WEIR_EACH(truth, &trial->truths)
		report->items[report->count++].key = truth->key;
	assert_ok(weir_report_estimate(report, &snapshot));
}

void trial_rank(struct trial *trial, bool interval, const struct weir_ranking *ranking,
		struct weir_report *report)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	read_span(trial, interval, &snapshot, report);
	assert_ok(weir_report_rank(report, &snapshot, ranking));
}

static uint64_t weight(const struct truth *truth, bool interval, bool by_bytes)
{
	return weir_counts_measure(interval ? truth->interval : truth->total, by_bytes);
}

double trial_recall(struct trial *trial, bool interval, const struct weir_ranking *ranking)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	uint64_t last_place = 0;
	size_t right = 0;

	/* Bit by bit: the largest weight that enough keys reach. */
	for (int bit = 40; bit >= 0; bit--) {
		size_t reach = 0;

		WEIR_EACH(truth, &trial->truths)
			reach += weight(truth, interval, ranking->by_bytes) >= (last_place | 1ULL << bit);
		last_place |= (uint64_t)(reach >= ranking->keys) << bit;
	}
	trial_rank(trial, interval, ranking, &report);
	WEIR_EACH(estimate, &report) {
		const uint32_t *position = weir_keymap_find(&trial->positions, &estimate->key);

		right += position && weight(&trial->truths.items[*position - 1], interval,
					    ranking->by_bytes) >= last_place;
	}
	return (double)right / (double)ranking->keys;
}
