/* Adds one tally to another of the same shape. */
#include "base/error.h"
#include "base/memory.h"
#include "sketch/merge.h"
#include "sketch/text_key.h"

void weir_explain_overflow(void)
{
	weir_error_set(true, 0, "the sum would overflow 2^63 - 1, the largest count; keep the parts apart");
}

int weir_tally_check_alike(const struct weir_tally *a, const struct weir_tally *b)
{
	return weir_shape_equal(&a->shape, &b->shape)
		       ? 0
		       : weir_bad_input("the sketches differ in size or seed; make them alike");
}

static void add_cells(struct weir_counts *restrict into, const struct weir_counts *restrict other,
		      size_t count)
{
	typedef uint64_t __attribute__((vector_size(32), aligned(8), may_alias)) two_cells;

	/* A width is a power of two, and at least 2. */
	for (size_t i = 0; i < count / 2; i++)
		((two_cells *)into)[i] += ((const two_cells *)other)[i];
}

int weir_tally_add_matrix(struct weir_tally *into, const struct weir_tally *other)
{
	/* No cell and no bound is over its total. */
	WEIR_TRY(weir_counts_add_checked(&into->total, other->total));
	add_cells(into->cells, other->cells, weir_shape_cells(&into->shape));
	into->conservative |= other->conservative;
	into->slack += other->slack;
	return 0;
}

struct contender {
	const struct weir_candidate *own, *others; /* One may be NULL. */
	struct weir_counts at_least, at_most;
};

struct merger {
	const struct weir_tally *into, *other;
	struct weir_tally *sum;
	struct weir_secret secret;
	double per_packet, per_byte;
	/* Of one bucket. What is searched lies apart, in few cache lines. */
	struct contender *contenders;
	uint64_t *hashes;
	double *weights;
};

static size_t enter_bucket(const struct merger *merger, uint32_t home)
{
	const struct weir_tally *into = merger->into, *other = merger->other;
	size_t own_count = into->starts[home + 1] - into->starts[home], count = own_count;
	uint64_t present = 0;

	for (size_t i = 0; i < own_count; i++) {
		const struct weir_candidate *own = &into->candidates[into->starts[home] + i];

		merger->contenders[i].own = own;
		merger->contenders[i].others = NULL;
		merger->hashes[i] = weir_hash(&merger->secret, &own->key);
		present |= 1ULL << merger->hashes[i] % 64;
	}
	for (uint32_t j = other->starts[home]; j < other->starts[home + 1]; j++) {
		const struct weir_candidate *others = &other->candidates[j];
		uint64_t hash = weir_hash(&merger->secret, &others->key);
		size_t place = present >> hash % 64 & 1 ? 0 : own_count;

		while (place < own_count &&
		       !(merger->hashes[place] == hash &&
			 weir_key_equal(&merger->contenders[place].own->key, &others->key)))
			place++;
		if (place == own_count) {
			place = count++;
			merger->contenders[place].own = NULL;
			merger->hashes[place] = hash;
		}
		merger->contenders[place].others = others;
	}
	return count;
}

/* The sum of two bounds is tighter than the bound of the summed matrix. */
static void weigh_bucket(const struct merger *merger, size_t count, double welcome)
{
	for (size_t i = 0; i < count; i++) {
		struct contender *contender = &merger->contenders[i];
		struct weir_candidate a = weir_tally_narrow(merger->into, contender->own, merger->hashes[i]);
		struct weir_candidate b =
			weir_tally_narrow(merger->other, contender->others, merger->hashes[i]);
		struct weir_candidate both = {.at_least = weir_counts_sum(a.at_least, b.at_least),
					      .at_most = weir_counts_sum(a.at_most, b.at_most)};
		struct weir_counts evidence = weir_tally_evidence(merger->sum, &both);

		contender->at_least = both.at_least;
		contender->at_most = both.at_most;
		/* By both shares, so that the heaviest by packets and by bytes survive. */
		merger->weights[i] = (double)(int64_t)evidence.packets * merger->per_packet +
				     (double)(int64_t)evidence.bytes * merger->per_byte +
				     (contender->others ? welcome : 0);
	}
}

static size_t drop_lightest(const struct merger *merger, size_t count)
{
	for (; count > merger->sum->room; count--) {
		double least = merger->weights[0];
		size_t lightest = 0;

		for (size_t i = 1; i < count; i++) {
			lightest = merger->weights[i] < least ? i : lightest;
			least = merger->weights[i] < least ? merger->weights[i] : least;
		}
		merger->contenders[lightest] = merger->contenders[count - 1];
		merger->weights[lightest] = merger->weights[count - 1];
	}
	return count;
}

static int unite_bucket(const struct merger *merger, uint32_t home)
{
	size_t count = enter_bucket(merger, home);
	size_t arrivals = merger->other->starts[home + 1] - merger->other->starts[home];

	/* A few newcomers always get in: a key that is light in each of many parts must be able to add up. */
	weigh_bucket(merger, count, arrivals <= merger->sum->room / 2 ? 4 : 0);
	count = drop_lightest(merger, count);
	for (const struct contender *kept = merger->contenders; kept < merger->contenders + count; kept++) {
		const struct weir_candidate *known = kept->own ? kept->own : kept->others;
		struct weir_candidate *listed = &merger->sum->candidates[merger->sum->starts[WEIR_BUCKETS]++];

		weir_candidate_set(listed, known->key, kept->at_least, kept->at_most);
		listed->text = known->text ? weir_text_new(known->text->bytes, known->text->length) : NULL;
		if (known->text && !listed->text)
			return weir_out_of_memory();
	}
	merger->sum->starts[home + 1] = (uint32_t)weir_tally_candidate_count(merger->sum);
	return 0;
}

int weir_tally_merge(struct weir_tally *into, const struct weir_tally *other)
{
	WEIR_CLEANUP(weir_tally_free)
	struct weir_tally sum = {
		.shape = into->shape,
		.total = into->total,
		.room = weir_max(weir_tally_room(into), weir_tally_room(other)),
	};

	WEIR_TRY(weir_tally_check_alike(into, other));
	WEIR_TRY(weir_counts_add_checked(&sum.total, other->total));

	WEIR_AUTO_FREE struct contender *contenders = calloc(2 * (size_t)sum.room, sizeof(*contenders));
	WEIR_AUTO_FREE uint64_t *hashes = calloc(2 * (size_t)sum.room, sizeof(*hashes));
	WEIR_AUTO_FREE double *weights = calloc(2 * (size_t)sum.room, sizeof(*weights));
	struct merger merger = {
		into,
		other,
		&sum,
		weir_secret_of(sum.shape.seed),
		1 / (double)(sum.total.packets + 1),
		1 / (double)(sum.total.bytes + 1),
		contenders,
		hashes,
		weights,
	};

	if (!contenders || !hashes || !weights)
		return weir_out_of_memory();
	WEIR_TRY(weir_tally_reserve(&sum,
				    weir_tally_candidate_count(into) + weir_tally_candidate_count(other)));
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++)
		WEIR_TRY(unite_bucket(&merger, home));
	WEIR_TRY(weir_tally_add_matrix(into, other));
	weir_tally_take_candidates(into, &sum);
	return 0;
}
