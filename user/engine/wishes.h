/* The settings of `attach` from text, whether that is an option or a line of configuration. */
#pragma once

#include "engine/plane.h"

enum weir_wish {
	WEIR_WISH_WIDTH,
	WEIR_WISH_EPSILON,
	WEIR_WISH_DEPTH,
	WEIR_WISH_DELTA,
	WEIR_WISH_SEED,
	WEIR_WISH_TRACK,
	WEIR_WISH_NET4,
	WEIR_WISH_NET6,
	WEIR_WISH_MODE,
	WEIR_WISHES,
};

int weir_wishes_parse(struct weir_wishes *wishes, enum weir_wish wish, const char *text);
