/* Reads a HyperLogLog. */
#include <math.h>

#include "sketch/snapshot.h"

void weir_distinct_unite(struct weir_distinct *into, const struct weir_distinct *other)
{
	for (size_t i = 0; i < WEIR_DISTINCT_REGISTERS; i++)
		into->ranks[i] = other->ranks[i] > into->ranks[i] ? other->ranks[i] : into->ranks[i];
}

/* What the empty registers add to the harmonic sum: x + the sum over k >= 1 of x^(2^k) 2^(k-1). */
static double weight_of_empty(double share)
{
	double sum = share;

	for (int k = 1; k < 64; k++) {
		share *= share;
		sum += ldexp(share, k - 1);
	}
	return sum;
}

/* Ertl's estimator (2017), which needs no switch to linear counting and no table of biases. */
uint64_t weir_distinct_estimate(const struct weir_distinct *distinct)
{
	const double registers = WEIR_DISTINCT_REGISTERS;
	uint32_t with_rank[UINT8_MAX + 1] = {0};

	for (size_t i = 0; i < WEIR_DISTINCT_REGISTERS; i++)
		with_rank[distinct->ranks[i]]++;
	if (with_rank[0] == WEIR_DISTINCT_REGISTERS)
		return 0;
	double sum = registers * weight_of_empty(with_rank[0] / registers);

	for (int rank = 1; rank <= UINT8_MAX; rank++)
		sum += ldexp(with_rank[rank], -(int)weir_min(rank, WEIR_DISTINCT_MAX_RANK));
	return (uint64_t)llround(registers * registers / (2 * M_LN2 * sum));
}

uint64_t weir_snapshot_distinct(const struct weir_snapshot *snapshot)
{
	struct weir_distinct united = {0};

	for (size_t i = 0; i < snapshot->count; i++)
		weir_distinct_unite(&united, &snapshot->items[i].distinct);
	return weir_distinct_estimate(&united);
}
