#include "engine/wishes.h"

#include <strings.h>

#include "base/error.h"
#include "base/units.h"
#include "base/view.h"

static int parse_width(struct weir_shape *shape, enum weir_wish wish, const char *text)
{
	uint64_t width;
	double epsilon;

	if (shape->width_bits)
		return weir_bad_input("the width is given twice; keep one of width and epsilon");
	if (wish == WEIR_WISH_EPSILON) {
		WEIR_TRY(weir_parse_share(text, "epsilon", &epsilon));
		return weir_shape_set_epsilon(shape, epsilon);
	}
	WEIR_TRY(weir_parse_integer(text, "the width", 1, 1U << WEIR_MAX_WIDTH_BITS, &width));
	return weir_shape_set_width(shape, width);
}

static int parse_depth(struct weir_shape *shape, enum weir_wish wish, const char *text)
{
	uint64_t depth;
	double delta;

	if (shape->depth)
		return weir_bad_input("the depth is given twice; keep one of depth and delta");
	if (wish == WEIR_WISH_DELTA) {
		WEIR_TRY(weir_parse_share(text, "delta", &delta));
		return weir_shape_set_delta(shape, delta);
	}
	WEIR_TRY(weir_parse_integer(text, "the depth", 1, WEIR_MAX_DEPTH, &depth));
	return weir_shape_set_depth(shape, depth);
}

static int parse_net_length(struct weir_wishes *wishes, enum weir_family family, const char *text)
{
	uint64_t length;

	/* Wider networks than these are too wide for a rule without --force. */
	WEIR_TRY(weir_parse_integer(text + (*text == '/'), "a network's prefix length",
				    family == WEIR_IPV4 ? 8 : 16, weir_family_bits(family), &length));
	wishes->net_lengths[family] = (uint32_t)length;
	return 0;
}

static int parse_mode(enum weir_mode *mode, const char *text)
{
	for (*mode = WEIR_MODE_NATIVE; *mode <= WEIR_MODE_GENERIC; ++*mode)
		if (strcasecmp(text, weir_mode_name(*mode)) == 0)
			return 0;
	return weir_bad_input("the mode is native or generic, not \"%.80s\"", text);
}

int weir_wishes_parse(struct weir_wishes *wishes, enum weir_wish wish, const char *text)
{
	switch (wish) {
	case WEIR_WISH_WIDTH:
	case WEIR_WISH_EPSILON:
		return parse_width(&wishes->shape, wish, text);
	case WEIR_WISH_DEPTH:
	case WEIR_WISH_DELTA:
		return parse_depth(&wishes->shape, wish, text);
	case WEIR_WISH_SEED:
		wishes->seeded = true;
		return weir_parse_integer(text, "the seed", 0, UINT64_MAX, &wishes->shape.seed);
	case WEIR_WISH_TRACK:
		return wishes->views ? weir_bad_input("the views are given twice; join them by commas")
				     : weir_parse_views(text, &wishes->views);
	case WEIR_WISH_NET4:
		return parse_net_length(wishes, WEIR_IPV4, text);
	case WEIR_WISH_NET6:
		return parse_net_length(wishes, WEIR_IPV6, text);
	default:
		return parse_mode(&wishes->mode, text);
	}
}
