/*
 * Samples in the kernel. All who diagnose at once share the reservoirs. Each holds a lease, which is a
 * deadline, and the program samples until the last of them.
 */
#include <math.h>
#include <pcap/dlt.h>
#include <signal.h>

#include "base/clocks.h"
#include "base/error.h"
#include "capture/excerpt.h"
#include "dataplane/dataplane.h"
#include "dataplane/lock.h"

/* Loading the programs comes out of this, and a killed diagnosis samples no longer than this too long. */
#define GRACE (5 * WEIR_SECOND)

struct visit {
	struct weir_planes planes;
	WEIR_VECTOR(uint64_t) seen; /* At the start, for each CPU of each plane. */
	uint64_t lease;
	uint64_t since, started; /* On the planes' clock. Samples from before `since` are another's. */
};

static void visit_free(struct visit *visit)
{
	weir_planes_close(&visit->planes);
	free(visit->seen.items);
}

static uint64_t *leases_of(struct weir_plane *plane)
{
	return WEIR_PLANE_ARRAY(plane, samples)->leases;
}

/* Loading a program whose deadline has passed removes the feature and the reservoirs. */
static void sample_until_last_lease(struct weir_plane *plane)
{
	plane->settings.features |= WEIR_SAMPLING;
	plane->settings.sampling_until = 0;
	for (int i = 0; i < WEIR_SAMPLING_LEASES; i++)
		plane->settings.sampling_until =
			weir_max(plane->settings.sampling_until, leases_of(plane)[i]);
}

static int take_lease(struct weir_plane *plane, uint64_t lease)
{
	uint64_t now = weir_plane_now(plane);

	if (plane->settings.sampling_until <= now || !plane->stores[WEIR_ARRAY_samples].entries)
		WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_samples, plane->cpus));
	for (int i = 0; i < WEIR_SAMPLING_LEASES; i++) {
		if (leases_of(plane)[i] <= now) {
			leases_of(plane)[i] = lease;
			sample_until_last_lease(plane);
			return 0;
		}
	}
	return weir_fail(EBUSY, "%d diagnoses are running on %s already; wait for one to end",
			 WEIR_SAMPLING_LEASES, plane->name);
}

static int begin(struct visit *visit, char *const *names, size_t count, uint64_t interval)
{
	WEIR_AUTO_CLOSE int lock = weir_planes_open_locked(&visit->planes, names, count, WEIR_OPEN_ATTACHED);

	WEIR_TRY(lock);
	visit->since = weir_plane_now(visit->planes.items) - 2ULL * visit->planes.items->settings.tick;
	visit->lease = visit->since + interval + GRACE;
	WEIR_EACH(plane, &visit->planes)
		WEIR_TRY(take_lease(plane, visit->lease));
	WEIR_TRY(weir_planes_commit(&visit->planes));
	visit->started = weir_plane_now(visit->planes.items);
	WEIR_EACH(plane, &visit->planes) {
		const struct weir_reservoir *reservoirs = WEIR_PLANE_ARRAY(plane, samples);

		if (!reservoirs)
			return weir_fail(ETIME, "the program took too long to load; try again");
		for (uint32_t cpu = 0; cpu < plane->cpus; cpu++)
			*WEIR_PUSH(&visit->seen) = WEIR_READ(reservoirs[cpu].seen);
	}
	return 0;
}

static void return_lease(struct weir_plane *plane, uint64_t lease)
{
	for (int i = 0; i < WEIR_SAMPLING_LEASES; i++)
		if (leases_of(plane)[i] == lease)
			leases_of(plane)[i] = 0;
	sample_until_last_lease(plane);
}

/* Others may have swapped the program meanwhile, or detached it, so each interface is opened anew. */
static int finish(struct visit *visit)
{
	WEIR_AUTO_CLOSE int lock = weir_lock_changes();

	WEIR_TRY(lock);
	WEIR_EACH(visited, &visit->planes) {
		WEIR_CLEANUP(weir_planes_close) struct weir_planes now = {0};

		if (weir_planes_open_one(&now, visited->name, WEIR_OPEN_ATTACHED) ||
		    now.items->stores[WEIR_ARRAY_samples].identity !=
			    visited->stores[WEIR_ARRAY_samples].identity) {
			weir_note("%s stopped sampling early, so its rates are too low", visited->name);
			continue;
		}
		return_lease(now.items, visit->lease);
		WEIR_TRY(weir_planes_commit(&now));
	}
	return 0;
}

static void keep(struct weir_excerpt *excerpt, const struct visit *visit, const struct weir_plane *plane,
		 struct weir_sample sample, uint64_t wall_offset)
{
	uint8_t room[WEIR_SAMPLE_BYTES + 16];
	struct weir_record record = {
		.frame = {sample.head, weir_min(sample.captured, WEIR_SAMPLE_BYTES), sample.length},
		.stamp = sample.time + wall_offset,
		.elapsed = weir_excess(sample.time, visit->started),
	};

	weir_link_to_ethernet(
		weir_link_type_of(plane->settings.features & WEIR_RAW_IP ? DLT_RAW : DLT_EN10MB), &record,
		room);
	if (!weir_specimen_of(&record, WEIR_PUSH(excerpt)))
		excerpt->count--;
}

/* Takes a CPU's part of the excerpt, spread evenly over what its reservoir holds of this visit. */
static void draw(struct weir_excerpt *excerpt, const struct visit *visit, const struct weir_plane *plane,
		 const struct weir_reservoir *reservoir, uint64_t seen, uint64_t total)
{
	uint64_t wall_offset = weir_wall_time() - weir_plane_now(plane);
	size_t places[WEIR_SAMPLES_PER_CPU], held = 0, first = excerpt->count;

	for (size_t i = 0; i < weir_min(WEIR_READ(reservoir->seen), WEIR_SAMPLES_PER_CPU); i++)
		if (WEIR_READ(reservoir->samples[i].time) >= visit->since)
			places[held++] = i;

	size_t drawn = weir_min(weir_min(held, seen),
				(size_t)ceil(WEIR_EXCERPT_SIZE * (double)seen / (double)total));

	for (size_t i = 0; i < drawn; i++)
		keep(excerpt, visit, plane, reservoir->samples[places[i * held / drawn]], wall_offset);
	for (size_t i = first; i < excerpt->count; i++)
		excerpt->items[i].weight = (double)seen / (double)drawn;
}

static void collect(struct weir_excerpt *excerpt, struct visit *visit)
{
	uint64_t total = 0, *seen = visit->seen.items;

	excerpt->duration = weir_plane_now(visit->planes.items) - visit->started;
	excerpt->one_way = true;
	WEIR_EACH(plane, &visit->planes) {
		for (uint32_t cpu = 0; cpu < plane->cpus; cpu++, seen++) {
			*seen = WEIR_READ(WEIR_PLANE_ARRAY(plane, samples)[cpu].seen) - *seen;
			total += *seen;
		}
	}
	seen = visit->seen.items;
	WEIR_EACH(plane, &visit->planes)
		for (uint32_t cpu = 0; cpu < plane->cpus; cpu++, seen++)
			if (*seen)
				draw(excerpt, visit, plane, &WEIR_PLANE_ARRAY(plane, samples)[cpu], *seen,
				     total);
	weir_excerpt_sort(excerpt);
}

static void wait_for(const sigset_t *signals, uint64_t interval)
{
	uint64_t end = weir_monotonic_time() + interval;

	for (uint64_t left = interval; left; left = weir_excess(end, weir_monotonic_time())) {
		struct timespec timeout = {(time_t)(left / WEIR_SECOND), (long)(left % WEIR_SECOND)};

		if (sigtimedwait(signals, NULL, &timeout) > 0)
			break;
	}
}

int weir_excerpt_live(struct weir_excerpt *excerpt, char *const *names, size_t count, uint64_t interval)
{
	WEIR_CLEANUP(visit_free) struct visit visit = {0};
	sigset_t endings, before;

	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, &before);

	int error = begin(&visit, names, count, interval);

	if (!error) {
		wait_for(&endings, interval);
		collect(excerpt, &visit);
		/* The sample is worth more than the tidying, which the deadline does anyway. */
		if (finish(&visit))
			weir_note("sampling goes on until its deadline: %s", weir_error_message());
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return error;
}
