#include "policy/normal.h"

#define REFRESH_SECONDS 10
/* A download's data come as twice as many packets as its ACKs. */
#define BULK_LENGTH 1000

void weir_normal_observe(struct weir_normal *normal, struct weir_counts second)
{
	normal->busiest.packets = weir_max(normal->busiest.packets, second.packets);
	normal->busiest.bits = weir_max(normal->busiest.bits, second.bytes * 8);
}

/* Builds the answer bit by bit: the largest number that half of the samples reach. */
static uint64_t median(const uint64_t *samples, size_t count)
{
	uint64_t answer = 0, any = 0;

	for (size_t i = 0; i < count; i++)
		any |= samples[i];
	for (uint64_t bit = any ? 1ULL << (63 - __builtin_clzll(any)) : 0; bit; bit /= 2) {
		size_t reaching = 0;

		for (size_t i = 0; i < count; i++)
			reaching += samples[i] >= (answer | bit);
		if (2 * reaching > count)
			answer |= bit;
	}
	return answer;
}

static void add_second(struct weir_normal *normal, struct weir_rate rate)
{
	normal->packets[normal->seconds % WEIR_NORMAL_SECONDS] = rate.packets;
	normal->bits[normal->seconds++ % WEIR_NORMAL_SECONDS] = rate.bits;
}

void weir_normal_advance(struct weir_normal *normal, uint64_t idle)
{
	uint64_t before = normal->seconds;

	if (!normal->troubled)
		add_second(normal, normal->busiest);
	for (idle = weir_min(idle, WEIR_NORMAL_SECONDS); idle; idle--)
		add_second(normal, (struct weir_rate){0});
	normal->busiest = (struct weir_rate){0};
	normal->troubled = false;
	if (before / REFRESH_SECONDS != normal->seconds / REFRESH_SECONDS) {
		size_t count = weir_min(normal->seconds, WEIR_NORMAL_SECONDS);

		normal->rate =
			(struct weir_rate){median(normal->packets, count), median(normal->bits, count)};
	}
}

static uint64_t scaled(uint64_t normal, double factor, uint64_t floor, uint64_t most)
{
	return (double)normal * factor >= (double)most ? most
						       : weir_max((uint64_t)((double)normal * factor), floor);
}

struct weir_rate weir_normal_allowance(const struct weir_normal *normal, double factor,
				       struct weir_rate floor, struct weir_counts counts)
{
	if (!weir_normal_is_learned(normal))
		return (struct weir_rate){0};
	if (counts.bytes >= counts.packets * BULK_LENGTH)
		floor.packets *= 2;
	return (struct weir_rate){scaled(normal->rate.packets, factor, floor.packets, WEIR_MOST_PPS),
				  scaled(normal->rate.bits, factor, floor.bits, WEIR_MOST_BPS)};
}
