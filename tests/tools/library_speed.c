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
		clock_t start = clock();                                                                     \
		for (size_t i = 0; i < (times); i++)                                                         \
			(statement);                                                                         \
		printf("libweir, %s: %.0f ns\n", name,                                                       \
		       (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (times));                          \
	} while (0)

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

int main(void)
{
	static uint64_t keys[ITEMS];
	struct weir_sketch *plain, *conservative, *sum;
	uint64_t random = 1;

	for (size_t i = 0; i < ITEMS; i++)
		keys[i] = random_zipf(&random, 1000000, 1);
	must(weir_sketch_create(NULL, &plain));
	must(weir_sketch_create(NULL, &sum));
	must(weir_sketch_create(&(struct weir_sketch_options){.conservative = true}, &conservative));
	MEASURE("add", ITEMS, must(weir_sketch_add(plain, &keys[i], sizeof(*keys), 1)));
	MEASURE("conservative add", ITEMS, must(weir_sketch_add(conservative, &keys[i], sizeof(*keys), 1)));
	MEASURE("estimate", ITEMS, weir_sketch_estimate(plain, &keys[i], sizeof(*keys)));
	MEASURE("Count-Mean-Min", ITEMS, weir_sketch_count_mean_min(plain, &keys[i], sizeof(*keys)));
	MEASURE("top 100", 50, rank(plain));
	MEASURE("merge", 50, must(weir_sketch_merge(sum, plain)));
	MEASURE("serialize and deserialize", 50, copy(plain));
	weir_sketch_free(plain);
	weir_sketch_free(sum);
	weir_sketch_free(conservative);
	return 0;
}
