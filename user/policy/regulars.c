#include "policy/regulars.h"

#define SETS (1U << WEIR_REGULAR_SET_BITS)
#define SETS_A_SWEEP 256
#define MEMORY (WEIR_SECOND * 3600 * 6)

/* One who came once goes before one who came back, and of equals the one who was seen longest ago. */
static uint64_t dispensability(const struct weir_regular *regular, uint32_t age)
{
	return (uint64_t)(regular->first_seen == regular->last_seen) << 32 | age;
}

static void sweep_set(struct weir_regular_set *set, uint32_t now, bool calm)
{
	const uint32_t memory = weir_stamp(MEMORY);
	struct weir_regular *victim = set->ways;
	uint64_t highest = 0;
	bool full = true;

	for (struct weir_regular *regular = set->ways; regular < set->ways + WEIR_REGULAR_WAYS; regular++) {
		int32_t since = (int32_t)(now - regular->last_seen);
		uint32_t age = since < 0 ? 0 : since;

		if (regular->fingerprint && age > memory)
			WEIR_WRITE(regular->fingerprint, 0);
		/* Keeps a faithful source's stamp from wrapping into the future. */
		if (regular->fingerprint && (int32_t)(now - regular->first_seen) > INT32_MAX / 2)
			WEIR_WRITE(regular->first_seen, now - 2 * memory);
		full &= regular->fingerprint != 0;
		if (dispensability(regular, age) >= highest) {
			highest = dispensability(regular, age);
			victim = regular;
		}
	}
	if (full && calm)
		WEIR_WRITE(victim->fingerprint, 0);
}

void weir_regulars_sweep(struct weir_plane *plane, uint32_t *cursor, bool calm)
{
	struct weir_regular_set *sets = WEIR_PLANE_ARRAY(plane, regulars);
	uint32_t now = weir_stamp(weir_plane_now(plane));

	for (int i = 0; sets && i < SETS_A_SWEEP; i++)
		sweep_set(&sets[(*cursor)++ % SETS], now, calm);
}

void weir_regulars_unlearn(struct weir_plane *plane, uint64_t onset)
{
	struct weir_regular_set *sets = WEIR_PLANE_ARRAY(plane, regulars);

	for (uint32_t i = 0; sets && i < SETS; i++)
		for (struct weir_regular *regular = sets[i].ways; regular < sets[i].ways + WEIR_REGULAR_WAYS;
		     regular++)
			if (regular->fingerprint && !weir_regular_predates(regular, onset))
				WEIR_WRITE(regular->fingerprint, 0);
}
