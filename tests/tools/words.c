/* Prints seeded lines with Zipf's distribution. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/random.h"

int main(int argc, char **argv)
{
	if (argc != 5)
		errx(2, "usage: words LINES KEYS SKEW SEED");
	uint64_t keys = strtoull(argv[2], NULL, 10), random = strtoull(argv[4], NULL, 10);
	double skew = strtod(argv[3], NULL);

	for (uint64_t lines = strtoull(argv[1], NULL, 10); lines; lines--)
		printf("word%ju\n", (uintmax_t)random_zipf(&random, keys, skew));
	return fflush(stdout) != 0;
}
