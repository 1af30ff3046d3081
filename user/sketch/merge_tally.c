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

struct contender {
	struct weir_candidate candidate; /* Its text is borrowed. */
	double weight;
};

struct merger {
	const struct weir_tally *into, *other, *sum;
	struct weir_secret secret;
	double per_packet, per_byte;
	size_t room;
	struct contender *bucket;
};

/* By both shares, so that the heaviest by packets and by bytes survive. */
static double weight_of(const struct merger *merger, const struct weir_candidate *candidate)
{
	struct weir_counts evidence = weir_tally_evidence(merger->sum, candidate);

	return (double)(int64_t)evidence.packets * merger->per_packet +
	       (double)(int64_t)evidence.bytes * merger->per_byte;
}

/* The sum of two bounds is tighter than the bound of the summed matrix. */
WEIR_INLINE struct contender unite(const struct merger *merger, const struct weir_candidate *known,
				   const struct weir_candidate *own, const struct weir_candidate *others)
{
	uint64_t hash = weir_hash(&merger->secret, &known->key);
	struct weir_candidate a = weir_tally_narrow(merger->into, own, hash);
	struct weir_candidate b = weir_tally_narrow(merger->other, others, hash);
	struct contender contender = {
		{known->key, weir_counts_sum(a.at_least, b.at_least), weir_counts_sum(a.at_most, b.at_most),
		 .text = known->text},
	};

	contender.weight = weight_of(merger, &contender.candidate);
	return contender;
}

static size_t unite_bucket(const struct merger *merger, uint32_t home)
{
	const struct weir_tally *into = merger->into, *other = merger->other;
	size_t own_count = into->starts[home + 1] - into->starts[home], count = own_count;
	/* A few newcomers always get in: a key that is light in each of many parts must be able to add up. */
	double welcome = other->starts[home + 1] - other->starts[home] <= merger->room / 2 ? 4 : 0;

	for (size_t i = 0; i < own_count; i++)
		merger->bucket[i].weight = -1;
	for (uint32_t j = other->starts[home]; j < other->starts[home + 1]; j++) {
		const struct weir_candidate *others = &other->candidates[j];
		const struct weir_candidate *own = weir_tally_find_in(into, home, &others->key);
		size_t place = own ? (size_t)(own - into->candidates) - into->starts[home] : count++;

		merger->bucket[place] = unite(merger, others, own, others);
		merger->bucket[place].weight += welcome;
	}
	for (size_t i = 0; i < own_count; i++) {
		const struct weir_candidate *own = &into->candidates[into->starts[home] + i];

		if (merger->bucket[i].weight < 0)
			merger->bucket[i] = unite(merger, own, own, NULL);
	}
	return count;
}

/* Moves the lightest behind the first `room`. */
static void set_aside_lightest(struct contender *bucket, size_t count, size_t room)
{
	for (; count > room; count--) {
		struct contender *lightest = bucket;

		for (size_t i = 1; i < count; i++)
			lightest = bucket[i].weight < lightest->weight ? &bucket[i] : lightest;
		struct contender leaver = *lightest;

		*lightest = bucket[count - 1];
		bucket[count - 1] = leaver;
	}
}

static int unite_candidates(const struct merger *merger, struct weir_tally *sum)
{
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		size_t count = unite_bucket(merger, home);

		set_aside_lightest(merger->bucket, count, merger->room);
		for (size_t i = 0; i < weir_min(count, merger->room); i++)
			WEIR_TRY(weir_tally_list(sum, &merger->bucket[i].candidate));
		sum->starts[home + 1] = (uint32_t)weir_tally_candidate_count(sum);
	}
	return 0;
}

int weir_tally_merge(struct weir_tally *into, const struct weir_tally *other)
{
	WEIR_CLEANUP(weir_tally_free)
	struct weir_tally sum = {
		.shape = into->shape,
		.conservative = into->conservative || other->conservative,
		.total = into->total,
		.slack = into->slack + other->slack,
		.room = weir_max(weir_tally_room(into), weir_tally_room(other)),
	};

	WEIR_TRY(weir_tally_check_alike(into, other));
	/* No cell and no bound is over its total. */
	WEIR_TRY(weir_counts_add_checked(&sum.total, other->total));

	WEIR_AUTO_FREE struct contender *bucket = calloc(2 * (size_t)sum.room, sizeof(*bucket));
	struct merger merger = {
		into,
		other,
		&sum,
		weir_secret_of(sum.shape.seed),
		1 / (double)(sum.total.packets + 1),
		1 / (double)(sum.total.bytes + 1),
		sum.room,
		bucket,
	};

	if (!bucket)
		return weir_out_of_memory();
	WEIR_TRY(weir_tally_reserve(&sum,
				    weir_tally_candidate_count(into) + weir_tally_candidate_count(other)));
	WEIR_TRY(unite_candidates(&merger, &sum));
	add_cells(into->cells, other->cells, weir_shape_cells(&sum.shape));

	struct weir_tally old = *into;

	*into = sum;
	into->cells = old.cells;
	sum = old;
	sum.cells = NULL;
	return 0;
}
