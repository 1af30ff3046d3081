/* The packet path's surroundings on the host. bpf/kernel.h gives it the same ones in the kernel. */
#pragma once

#include <endian.h>
#include <string.h>

#include "engine/heap.h"

typedef struct {
	const struct weir_plane *plane;
	const struct weir_frame *frame;
} weir_env;

/* The matrix of CPU n follows that of CPU n - 1. */
WEIR_INLINE void *weir_lookup(const weir_env *env, enum weir_array array, uint32_t index, size_t size)
{
	const struct weir_store *store = &env->plane->stores[array];
	size_t skipped = array < WEIR_ARRAY_top_src ? (size_t)env->frame->cpu * store->entries : 0;

	return WEIR_LIKELY(index < store->entries) ? (char *)store->memory + (skipped + index) * size : NULL;
}

#define WEIR_ENTRY(env, name, index)                                                                         \
	((weir_##name##_entry *)weir_lookup(env, WEIR_ARRAY_##name, index, sizeof(weir_##name##_entry)))
#define WEIR_VIEW_ENTRY(env, name, view, index)                                                              \
	((weir_##name##_src_entry *)weir_lookup(env, WEIR_ARRAY_##name##_src + (view), index,                \
						sizeof(weir_##name##_src_entry)))
#define WEIR_SETTINGS(env) (&(env)->plane->settings)

WEIR_INLINE uint32_t weir_cpu(weir_env *env)
{
	return env->frame->cpu;
}

WEIR_INLINE uint64_t weir_now(weir_env *env)
{
	return env->plane->clock;
}

WEIR_INLINE const uint8_t *weir_frame_start(weir_env *env)
{
	return env->frame->bytes;
}

WEIR_INLINE const uint8_t *weir_frame_end(weir_env *env)
{
	return env->frame->bytes + env->frame->captured;
}

WEIR_INLINE uint64_t weir_frame_length(weir_env *env, uint64_t claimed)
{
	return env->frame->length;
}

WEIR_INLINE bool weir_frame_copy(weir_env *env, uint32_t offset, void *to, uint32_t size)
{
	if ((uint64_t)offset + size > env->frame->captured)
		return false;
	memcpy(to, env->frame->bytes + offset, size);
	return true;
}

WEIR_INLINE uint32_t weir_link_mtu(weir_env *env)
{
	return env->frame->mtu;
}

#define WEIR_DEFINE_LOAD(bits)                                                                               \
	WEIR_INLINE uint##bits##_t weir_load##bits(const uint8_t *bytes)                                     \
	{                                                                                                    \
		uint##bits##_t value;                                                                        \
                                                                                                             \
		memcpy(&value, bytes, sizeof(value));                                                        \
		return be##bits##toh(value);                                                                 \
	}

WEIR_DEFINE_LOAD(16)
WEIR_DEFINE_LOAD(32)
WEIR_DEFINE_LOAD(64)

#define weir_repeat(rounds, step, state)                                                                     \
	for (uint32_t round = 0; round < (rounds) && !step(round, state);)                                   \
	round++
