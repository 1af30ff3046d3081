#include "support/random.h"

#include <err.h>
#include <math.h>

#include "base/error.h"

/* Inverts the continuous distribution over [0.5, count + 0.5), which needs no table. */
uint64_t random_zipf(uint64_t *state, uint64_t count, double skew)
{
	double unit = random_unit(state), end = (double)count + 0.5, power = 1 - skew;
	double place = power == 0
			       ? 0.5 * pow(end / 0.5, unit)
			       : pow(pow(0.5, power) + unit * (pow(end, power) - pow(0.5, power)), 1 / power);

	return weir_min((uint64_t)fmax(place - 0.5, 0), count - 1);
}

struct weir_key random_address(uint64_t *state, const struct weir_prefix *prefix)
{
	weir_u128 bits = (weir_u128)random_next(state) << 64;

	bits |= random_next(state);
	bits &= weir_host_mask(prefix->length) & ~weir_host_mask(weir_family_bits(prefix->address.family));
	return weir_key_of_number(weir_key_number(&prefix->address) | bits, prefix->address.family);
}

struct weir_key address_after(const struct weir_key *first, uint64_t index)
{
	weir_u128 step = (weir_u128)index << (128 - weir_family_bits(first->family));

	return weir_key_of_number(weir_key_number(first) + step, first->family);
}

struct weir_prefix prefix_named(const char *text)
{
	struct weir_prefix prefix;

	if (weir_parse_prefix(text, &prefix))
		errx(2, "%s", weir_error_message());
	return prefix;
}
