/* The same packet path, compiled for the common settings. The loader takes the first that fits. */
#pragma once

#include "weir/layout.h"

#define WEIR_SRC_ONLY (WEIR_DEFAULT_SIZE | 1U << WEIR_VIEW_SRC)
#define WEIR_SRC_AND_NET (WEIR_DEFAULT_SIZE | WEIR_SOURCE_VIEWS)
#define WEIR_SRC_RULES (WEIR_PREFIXES | WEIR_COVERS | WEIR_CONVICTS(WEIR_VIEW_SRC))
#define WEIR_NET_RULES (WEIR_SRC_RULES | WEIR_CONVICTS(WEIR_VIEW_NET))

/* X(name, the features that are on, those that may be). All others are off. */
#define WEIR_PROGRAMS(X)                                                                                     \
	X(weir_src, WEIR_SRC_ONLY, 0)                                                                        \
	X(weir, WEIR_SRC_AND_NET, 0)                                                                         \
	X(weir_src_rules, WEIR_SRC_ONLY, WEIR_SRC_RULES)                                                     \
	X(weir_net_rules, WEIR_SRC_AND_NET, WEIR_NET_RULES)                                                  \
	X(weir_by_match, WEIR_SRC_AND_NET | WEIR_MATCHES, WEIR_NET_RULES)                                    \
	X(weir_any_view, WEIR_DEFAULT_SIZE, ~(uint64_t)WEIR_DEFAULT_SIZE)                                    \
	X(weir_any_size, 0, UINT64_MAX)
