/* Keeps a uniform sample of frames for `weir diagnose`, until a deadline that outlives no reader. */
#pragma once

#include "trip.h"

WEIR_OUTLINE int weir_sample(weir_env *env)
{
	const struct weir_settings *settings = WEIR_SETTINGS(env);
	uint64_t now = weir_now(env);

	if (!(settings->features & WEIR_SAMPLING) || now >= settings->sampling_until)
		return 0;
	struct weir_reservoir *reservoir = WEIR_ENTRY(env, samples, weir_cpu(env));

	if (!reservoir)
		return 0;
	/* Algorithm R: the nth frame takes a random one of n places, if the reservoir has that place. */
	uint64_t place = reservoir->seen++;

	if (place >= WEIR_SAMPLES_PER_CPU)
		place = weir_mix(place * WEIR_GOLDEN + settings->sampling_until) % (place + 1);
	WEIR_OPAQUE(place);
	if (place >= WEIR_SAMPLES_PER_CPU)
		return 0;
	struct weir_sample *sample = &reservoir->samples[place];
	uint64_t length = weir_frame_length(env, UINT64_MAX), last = weir_min(length, WEIR_SAMPLE_BYTES) - 1;

	WEIR_OPAQUE(last);
	if (last < WEIR_SAMPLE_BYTES && weir_frame_copy(env, 0, sample->head, last + 1)) {
		sample->time = now;
		sample->length = (uint32_t)length;
		sample->captured = (uint32_t)last + 1;
	}
	return 0;
}
