#include "kernel.h"

#include "path.h"
#include "weir/programs.h"

#define WEIR_PROGRAM(name, on, maybe)                                                                        \
	SEC("xdp.frags")                                                                                     \
	int name(struct xdp_md *context)                                                                     \
	{                                                                                                    \
		return weir_drops_frame(context, ~(uint64_t)(maybe), on) ? XDP_DROP : XDP_PASS;              \
	}

WEIR_PROGRAMS(WEIR_PROGRAM)

char LICENSE[] SEC("license") = "Dual BSD/GPL";
