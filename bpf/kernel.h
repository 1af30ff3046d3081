/* The packet path's surroundings in the kernel. user/engine/host.h gives it the same ones on the host. */
#pragma once

#include "vmlinux.h"

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#include "weir/layout.h"

typedef struct xdp_md weir_env;

const volatile struct weir_settings weir_settings SEC(".rodata.weir");

/* The loader creates the maps, each at the size that it needs, and leaves out the unused ones. */
#define WEIR_DECLARE_MAP(name, entry, kind)                                                                  \
	struct {                                                                                             \
		__uint(type, BPF_MAP_TYPE_##kind);                                                           \
		__uint(max_entries, 1);                                                                      \
		__uint(key_size, 4);                                                                         \
		__uint(value_size, sizeof(entry));                                                           \
	} weir_##name SEC(".maps");

WEIR_ARRAYS(WEIR_DECLARE_MAP)

WEIR_INLINE void *weir_lookup(void *map, uint32_t index)
{
	return bpf_map_lookup_elem(map, &index);
}

#define WEIR_ENTRY(env, name, index) ((void)(env), (weir_##name##_entry *)weir_lookup(&weir_##name, index))
#define WEIR_VIEW_ENTRY(env, name, view, index)                                                              \
	((view) == WEIR_VIEW_SRC     ? WEIR_ENTRY(env, name##_src, index)                                    \
	 : (view) == WEIR_VIEW_NET   ? WEIR_ENTRY(env, name##_net, index)                                    \
	 : (view) == WEIR_VIEW_SPORT ? WEIR_ENTRY(env, name##_sport, index)                                  \
	 : (view) == WEIR_VIEW_DPORT ? WEIR_ENTRY(env, name##_dport, index)                                  \
				     : WEIR_ENTRY(env, name##_dst, index))
/* Not volatile, so that clang may drop a load that it does not need. */
#define WEIR_SETTINGS(env) ((void)(env), weir_opaque_settings())

WEIR_INLINE const struct weir_settings *weir_opaque_settings(void)
{
	const struct weir_settings *settings = (const struct weir_settings *)&weir_settings;

	WEIR_VEILED(settings);
	return settings;
}

WEIR_INLINE uint32_t weir_cpu(weir_env *env)
{
	return bpf_get_smp_processor_id();
}

/* The verifier turns this helper into one load, whereas the ktime helpers cost more than the sketch. */
WEIR_INLINE uint64_t weir_now(weir_env *env)
{
	return bpf_jiffies64() * WEIR_SETTINGS(env)->tick;
}

WEIR_INLINE const uint8_t *weir_frame_start(weir_env *env)
{
	return (const uint8_t *)(long)env->data;
}

/* Where the frame's first buffer ends. */
WEIR_INLINE const uint8_t *weir_frame_end(weir_env *env)
{
	return (const uint8_t *)(long)env->data_end;
}

/* The helper is a real call, so it is kept for frames that fill a buffer or claim to be longer. */
WEIR_INLINE uint64_t weir_frame_length(weir_env *env, uint64_t claimed)
{
	uint64_t first = weir_frame_end(env) - weir_frame_start(env);

	return WEIR_LIKELY(first >= claimed && first < 1536) ? first : bpf_xdp_get_buff_len(env);
}

WEIR_INLINE bool weir_frame_copy(weir_env *env, uint32_t offset, void *to, uint32_t size)
{
	return bpf_xdp_load_bytes(env, offset, to, size) == 0;
}

WEIR_INLINE uint32_t weir_link_mtu(weir_env *env)
{
	uint32_t mtu = 0;

	bpf_check_mtu(env, 0, &mtu, 0, 0);
	return mtu;
}

#define weir_load16(bytes) bpf_ntohs(*(const uint16_t *)(bytes))
#define weir_load32(bytes) bpf_ntohl(*(const uint32_t *)(bytes))
#define weir_load64(bytes) bpf_be64_to_cpu(*(const uint64_t *)(bytes))
/* Calls `step(round, state)` until it returns 1. The verifier checks one round, not all of them. */
#define weir_repeat(rounds, step, state) bpf_loop(rounds, step, state, 0)
