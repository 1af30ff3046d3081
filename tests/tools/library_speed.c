/* Times libweir's calls, in CPU time, on Zipf keys. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "support/random.h"
#include "weir/weir.h"

#define ITEMS (1 << 21)

/* Runs the statement `times` times, with `i` counting, and prints the time of one. */
#define MEASURE(name, times, statement)                                                                      \
	do {                                                                                                 \
		size_t count = (times);                                                                      \
		clock_t start = clock();                                                                     \
		for (size_t i = 0; i < count; i++)                                                           \
			(statement);                                                                         \
		printf("  %s: %.0f ns\n", name,                                                              \
		       (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (double)count);                    \
	} while (0)

static uint64_t keys[ITEMS];

static void must(int error)
{
	if (error)
		errx(1, "%s", weir_last_error());
}

static void rank(const struct weir_sketch *sketch)
{
	struct weir_hitter *top;
	size_t count;

	must(weir_sketch_top(sketch, 100, &top, &count));
	free(top);
}

static void find_hitters(const struct weir_sketch *sketch)
{
	struct weir_hitter *hitters;
	size_t count;

	must(weir_sketch_heavy_hitters(sketch, 0.001, &hitters, &count));
	free(hitters);
}

static void copy(const struct weir_sketch *sketch)
{
	struct weir_sketch *twin;
	void *bytes;
	size_t size;

	must(weir_sketch_serialize(sketch, &bytes, &size));
	must(weir_sketch_deserialize(bytes, size, &twin));
	weir_sketch_free(twin);
	free(bytes);
}

static void measure_sketch(struct weir_sketch_options options, size_t runs)
{
	struct weir_sketch *plain, *sum;

	must(weir_sketch_create(&options, &plain));
	must(weir_sketch_create(&options, &sum));
	printf("libweir, %u wide, to rank %u keys\n", options.width, options.top);
	MEASURE("add", ITEMS, must(weir_sketch_add(plain, &keys[i], sizeof(*keys), 1)));
	MEASURE("estimate", ITEMS, weir_sketch_estimate(plain, &keys[i], sizeof(*keys)));
	MEASURE("Count-Mean-Min", ITEMS, weir_sketch_count_mean_min(plain, &keys[i], sizeof(*keys)));
	MEASURE("distinct", runs, weir_sketch_distinct(plain));
	MEASURE("top 100", runs, rank(plain));
	MEASURE("heavy hitters", runs, find_hitters(plain));
	MEASURE("merge", runs, must(weir_sketch_merge(sum, plain)));
	MEASURE("subtract", runs / 2, must(weir_sketch_subtract(sum, plain)));
	MEASURE("decay", runs, must(weir_sketch_decay(sum, 9, 10)));
	MEASURE("serialize and deserialize", runs, copy(plain));
	MEASURE("remove", ITEMS, must(weir_sketch_remove(plain, &keys[i], sizeof(*keys), 1)));
	weir_sketch_free(plain);
	weir_sketch_free(sum);
}

static void slide(struct weir_sketch *window, size_t item)
{
	if (item % (ITEMS / 20) == 0)
		must(weir_sketch_rotate(window));
	must(weir_sketch_add(window, &keys[item], sizeof(*keys), 1));
}

int main(void)
{
	struct weir_sketch *conservative, *window;
	uint64_t random = 1;

	for (size_t i = 0; i < ITEMS; i++)
		keys[i] = random_zipf(&random, 1000000, 1);
	measure_sketch((struct weir_sketch_options){.width = 2048, .top = 1024}, 50);
	measure_sketch((struct weir_sketch_options){.width = 32768, .top = 16384}, 4);
	must(weir_sketch_create(&(struct weir_sketch_options){.conservative = true}, &conservative));
	must(weir_sketch_create(&(struct weir_sketch_options){.panes = 10}, &window));
	puts("libweir, other modes");
	MEASURE("conservative add", ITEMS, must(weir_sketch_add(conservative, &keys[i], sizeof(*keys), 1)));
	MEASURE("add to a sliding window of 10 panes", ITEMS, slide(window, i));
	MEASURE("its estimate", ITEMS / 10, weir_sketch_estimate(window, &keys[i], sizeof(*keys)));
	MEASURE("its top 100", 10, rank(window));
	weir_sketch_free(conservative);
	weir_sketch_free(window);
	return 0;
}
