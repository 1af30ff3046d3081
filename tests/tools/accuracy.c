/* Measures four estimators against exact counts, and prints a line for each traffic, width and estimator. */
#include <err.h>
#include <math.h>

#include "base/error.h"
#include "base/keymap.h"
#include "base/memory.h"
#include "sketch/report.h"
#include "sketch/table.h"
#include "support/random.h"

#define PACKETS 4000000
#define PACKETS_A_SECOND 1000000
#define SOURCES 1000000
#define TOP 100
#define LENGTH 64

enum estimator {
	PLAIN,
	CONSERVATIVE,
	MEAN_MIN,
	WEIR,
	ESTIMATORS
};

struct trial {
	struct weir_tally *plain, conservative;
	struct weir_secret secret;
	struct weir_candidates *table;
	struct weir_snapshot snapshot;
};

struct scored {
	uint32_t source;
	double score;
};

struct traffic {
	const char *name;
	uint32_t *packets;
	struct weir_keymap truth;
	WEIR_VECTOR(uint32_t) sources;
	struct scored top[TOP];
};

static void must(int error)
{
	if (error)
		errx(1, "%s", weir_error_message());
}

/* Keeps `top` in falling order. */
static void offer(struct scored top[TOP], uint32_t source, double score)
{
	size_t at = TOP - 1;

	if (score <= top[at].score)
		return;
	for (; at && score > top[at - 1].score; at--)
		top[at] = top[at - 1];
	top[at] = (struct scored){source, score};
}

static uint32_t *truth_of(struct traffic *traffic, uint32_t source)
{
	struct weir_key key = weir_key_of_word(source);

	return weir_must(weir_keymap_insert(&traffic->truth, &key));
}

static void make_traffic(struct traffic *traffic, double spoofed)
{
	uint64_t random = 1;

	traffic->packets = weir_calloc(PACKETS, sizeof(*traffic->packets));
	for (size_t i = 0; i < PACKETS; i++) {
		uint32_t source = random_unit(&random) < spoofed
					  ? random_next(&random)
					  : weir_mix(1 + random_zipf(&random, SOURCES, 1));

		traffic->packets[i] = source;
		if (++*truth_of(traffic, source) == 1)
			*WEIR_PUSH(&traffic->sources) = source;
	}
	WEIR_EACH(source, &traffic->sources)
		offer(traffic->top, *source, *truth_of(traffic, *source));
}

static void find_cells(const struct weir_tally *tally, uint64_t hash, struct weir_counts **cells)
{
	struct weir_columns columns = weir_columns_of(hash, tally->shape.width_bits);

	for (size_t row = 0; row < WEIR_DEFAULT_DEPTH; row++)
		cells[row] = &tally->cells[row << tally->shape.width_bits | weir_columns_next(&columns)];
}

static void count_packet(struct trial *trial, uint32_t source, uint64_t time)
{
	struct weir_arrival arrival = {weir_key_of_word(source), .counts = {1, LENGTH},
				       .typical_length = LENGTH, .epoch = time >> WEIR_EPOCH_SHIFT};
	struct weir_counts *cells[WEIR_DEFAULT_DEPTH];

	arrival.hash = weir_hash(&trial->secret, &arrival.key);
	uint64_t raised = weir_tally_least_cell(&trial->conservative, arrival.hash).packets + 1;

	find_cells(&trial->conservative, arrival.hash, cells);
	for (size_t row = 0; row < WEIR_DEFAULT_DEPTH; row++)
		cells[row]->packets = weir_max(cells[row]->packets, raised);
	find_cells(trial->plain, arrival.hash, cells);
	for (size_t row = 0; row < WEIR_DEFAULT_DEPTH; row++)
		weir_counts_add(cells[row], arrival.counts);
	weir_counts_add(&trial->plain->total, arrival.counts);
	if (weir_candidates_count(trial->table, &arrival))
		return;
	struct weir_counts least = weir_tally_least_cell(trial->plain, arrival.hash);
	int64_t seat = weir_candidates_contest(trial->table, &arrival);

	if (seat >= 0)
		weir_candidates_book(trial->table, &arrival, seat, &least);
}

static double estimate(const struct trial *trial, enum estimator estimator, uint32_t source)
{
	struct weir_estimate one = {weir_key_of_word(source)};
	uint64_t hash = weir_hash(&trial->secret, &one.key), packets[WEIR_DEFAULT_DEPTH];
	struct weir_counts *cells[WEIR_DEFAULT_DEPTH];

	if (estimator == WEIR) {
		must(weir_report_estimate(&(struct weir_report){.items = &one, .count = 1},
					  &trial->snapshot));
		return (double)one.likely.packets;
	}
	if (estimator != MEAN_MIN)
		return (double)weir_tally_least_cell(estimator == PLAIN ? trial->plain : &trial->conservative,
						     hash)
			.packets;
	find_cells(trial->plain, hash, cells);
	for (size_t row = 0; row < WEIR_DEFAULT_DEPTH; row++)
		packets[row] = cells[row]->packets;
	return fmax(weir_count_mean_min(packets, &trial->plain->shape, PACKETS), 0);
}

/* A bare sketch cannot list keys, so it is given every source to choose from. */
static int recall(const struct trial *trial, enum estimator estimator, struct traffic *traffic)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	struct scored top[TOP] = {0};
	int right = 0;

	if (estimator == WEIR) {
		must(weir_report_init(&report, &trial->snapshot, WEIR_VIEW_SRC));
		must(weir_report_rank(&report, &trial->snapshot, &(struct weir_ranking){TOP}));
		WEIR_EACH(found, &report)
			offer(top, found->key.high >> 32, (double)found->likely.packets);
	} else {
		WEIR_EACH(source, &traffic->sources)
			offer(top, *source, estimate(trial, estimator, *source));
	}
	for (size_t i = 0; i < TOP; i++)
		right += *truth_of(traffic, top[i].source) >= traffic->top[TOP - 1].score;
	return right;
}

static void measure(struct traffic *traffic, struct weir_shape shape)
{
	struct trial trial = {.secret = weir_secret_of(shape.seed),
			      .table = weir_calloc(1, sizeof(*trial.table))};
	struct weir_census *census = weir_must(weir_snapshot_append(&trial.snapshot));

	census->tracked = 1U << WEIR_VIEW_SRC;
	trial.plain = weir_must(weir_ledger_append(&census->ledgers[WEIR_VIEW_SRC]));
	must(weir_tally_init(trial.plain, &shape));
	must(weir_tally_init(&trial.conservative, &shape));
	for (uint64_t i = 0; i < PACKETS; i++)
		count_packet(&trial, traffic->packets[i], i * WEIR_SECOND / PACKETS_A_SECOND);
	must(weir_tally_read_candidates(trial.plain, trial.table));
	for (enum estimator estimator = 0; estimator < ESTIMATORS; estimator++) {
		size_t bytes = weir_shape_cells(&shape) * sizeof(struct weir_counts) +
			       (estimator == WEIR ? sizeof(*trial.table) : 0);
		double error = 0;

		for (const struct scored *key = traffic->top; key < traffic->top + TOP; key++)
			error += fabs(estimate(&trial, estimator, key->source) - key->score) / key->score;
		printf("%s %d %ju %zu %.4f %d\n", traffic->name, estimator,
		       (uintmax_t)weir_shape_width(&shape), bytes / 1024, 100 * error / TOP,
		       recall(&trial, estimator, traffic));
	}
	weir_snapshot_free(&trial.snapshot);
	weir_tally_free(&trial.conservative);
	free(trial.table);
}

int main(void)
{
	puts("# traffic estimator width kilobytes error recall");
	for (int flood = 0; flood < 2; flood++) {
		struct traffic traffic = {flood ? "flood" : "Zipf"};

		make_traffic(&traffic, flood ? 0.9 : 0);
		for (uint32_t width_bits = 9; width_bits <= 17; width_bits += 2)
			measure(&traffic, (struct weir_shape){width_bits, WEIR_DEFAULT_DEPTH, 1});
		weir_keymap_free(&traffic.truth);
		free(traffic.sources.items);
		free(traffic.packets);
	}
	return 0;
}
