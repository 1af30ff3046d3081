#include "policy/docket.h"

#include <string.h>

#include "base/error.h"

/* Entries beyond the cap: the reserved ones, and more so that a freed one rests before its reuse. */
#define SPARE_ENTRIES (WEIR_VIEWS * WEIR_RESERVED_RULES + 200)

static int grow(struct weir_plane *plane, uint32_t entries)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane old = weir_plane_like(plane);
	size_t stride = plane->settings.conviction_stride;

	for (enum weir_array array = WEIR_ARRAY_docket; array <= WEIR_ARRAY_usage; array++)
		weir_plane_move(plane, &old, array);
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_docket, 1));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_convicts, entries));
	WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_usage, (size_t)entries * plane->cpus));
	plane->settings.conviction_stride = entries;
	WEIR_PLANE_ARRAY(plane, docket)->secret = weir_secret_of(weir_mix(plane->settings.seed));
	if (!stride)
		return 0;
	*WEIR_PLANE_ARRAY(plane, docket) = *WEIR_PLANE_ARRAY(&old, docket);
	memcpy(WEIR_PLANE_ARRAY(plane, convicts), WEIR_PLANE_ARRAY(&old, convicts),
	       stride * sizeof(struct weir_conviction));
	for (size_t cpu = 0; cpu < plane->cpus; cpu++)
		memcpy(WEIR_PLANE_ARRAY(plane, usage) + cpu * entries,
		       WEIR_PLANE_ARRAY(&old, usage) + cpu * stride, stride * sizeof(struct weir_usage));
	return 0;
}

int weir_docket_arm(struct weir_plane *plane, uint32_t views, uint32_t max_rules)
{
	uint64_t before = plane->settings.features;
	/* Even, so that two CPUs' usage never shares a cache line. */
	uint32_t entries = (max_rules + SPARE_ENTRIES) & ~1U;

	for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));)
		views |= 1U << live->view;
	bool grows = views && entries > plane->settings.conviction_stride;
	bool regulars = views & ~WEIR_SOURCE_VIEWS;

	if (grows)
		WEIR_TRY(grow(plane, entries));
	if (regulars != (bool)(before & WEIR_REGULARS))
		WEIR_TRY(weir_plane_replace(plane, WEIR_ARRAY_regulars,
					    (size_t)regulars << WEIR_REGULAR_SET_BITS));
	plane->settings.features &= ~(uint64_t)(WEIR_CONVICTS_ANY | WEIR_REGULARS);
	plane->settings.features |= views << WEIR_VIEWS | (regulars ? WEIR_REGULARS : 0);
	return grows || plane->settings.features != before;
}

static uint16_t *head_of(struct weir_plane *plane, enum weir_view view, const struct weir_key *key)
{
	struct weir_docket *docket = WEIR_PLANE_ARRAY(plane, docket);

	return &docket->heads[weir_docket_head(docket, view, key)];
}

struct weir_conviction *weir_docket_find(struct weir_plane *plane, enum weir_view view,
					 const struct weir_key *key)
{
	struct weir_conviction *entries = WEIR_PLANE_ARRAY(plane, convicts);
	uint16_t index = entries ? *head_of(plane, view, key) : 0;

	for (int step = 0; index && step < WEIR_DOCKET_DEPTH; step++, index = entries[index].next)
		if (weir_conviction_names(&entries[index], view, key))
			return &entries[index];
	return NULL;
}

struct weir_conviction *weir_docket_next(struct weir_plane *plane, struct weir_conviction *previous)
{
	struct weir_conviction *entries = WEIR_PLANE_ARRAY(plane, convicts);
	uint64_t now = weir_plane_now(plane);

	if (!entries)
		return NULL;
	for (struct weir_conviction *at = (previous ? previous : entries) + 1;
	     at < entries + plane->settings.conviction_stride; at++)
		if (weir_conviction_applies(at, at->view, &plane->settings, now) &&
		    weir_docket_find(plane, at->view, &at->key) == at)
			return at;
	return NULL;
}

static struct weir_usage *usage_of(struct weir_plane *plane, const struct weir_conviction *conviction,
				   size_t cpu)
{
	return WEIR_PLANE_ARRAY(plane, usage) + cpu * plane->settings.conviction_stride +
	       (conviction - WEIR_PLANE_ARRAY(plane, convicts));
}

struct weir_usage weir_docket_usage(struct weir_plane *plane, const struct weir_conviction *conviction)
{
	struct weir_usage sum = {0};

	for (size_t cpu = 0; cpu < plane->cpus; cpu++) {
		const volatile struct weir_usage *usage = usage_of(plane, conviction, cpu);

		weir_counts_add(&sum.offered,
				(struct weir_counts){usage->offered.packets, usage->offered.bytes});
		sum.dropped += usage->dropped;
	}
	return sum;
}

static void release_entry(struct weir_clerk *clerk, uint32_t index)
{
	clerk->free[(clerk->first + clerk->count++) % clerk->capacity] = index;
}

void weir_clerk_open(struct weir_clerk *clerk, struct weir_plane *plane)
{
	struct weir_conviction *entries = WEIR_PLANE_ARRAY(plane, convicts);
	struct weir_docket *docket = WEIR_PLANE_ARRAY(plane, docket);
	uint64_t counts[WEIR_VIEWS] = {0}, now = weir_plane_now(plane);

	weir_clerk_close(clerk);
	if (!entries)
		return;
	clerk->capacity = plane->settings.conviction_stride;
	clerk->free = weir_calloc(clerk->capacity, sizeof(*clerk->free));
	for (uint32_t index = 1; index < clerk->capacity; index++) {
		struct weir_conviction *entry = &entries[index];

		if (weir_docket_find(plane, entry->view, &entry->key) != entry)
			release_entry(clerk, index);
		else if (!weir_conviction_applies(entry, entry->view, &plane->settings, now))
			weir_clerk_strike(clerk, plane, entry);
		else
			counts[entry->view]++;
	}
	WEIR_EACH_VIEW(view)
		WEIR_WRITE(docket->counts[view], counts[view]);
}

void weir_clerk_close(struct weir_clerk *clerk)
{
	free(clerk->free);
	*clerk = (struct weir_clerk){0};
}

bool weir_clerk_enter(struct weir_clerk *clerk, struct weir_plane *plane,
		      const struct weir_conviction *conviction)
{
	struct weir_conviction *entries = WEIR_PLANE_ARRAY(plane, convicts);
	uint16_t *end = clerk->count ? head_of(plane, conviction->view, &conviction->key) : NULL;

	for (int depth = 1; end && *end; depth++)
		end = depth < WEIR_DOCKET_DEPTH ? &entries[*end].next : NULL;
	if (!end)
		return false;
	uint16_t index = clerk->free[clerk->first];

	clerk->first = (clerk->first + 1) % clerk->capacity;
	clerk->count--;
	entries[index] = *conviction;
	entries[index].next = 0;
	for (size_t cpu = 0; cpu < plane->cpus; cpu++)
		*usage_of(plane, &entries[index], cpu) = (struct weir_usage){0};
	WEIR_PLANE_ARRAY(plane, docket)->counts[conviction->view]++;
	/* One store makes the whole entry visible. */
	__atomic_store_n(end, index, __ATOMIC_RELEASE);
	return true;
}

void weir_clerk_strike(struct weir_clerk *clerk, struct weir_plane *plane, struct weir_conviction *conviction)
{
	struct weir_conviction *entries = WEIR_PLANE_ARRAY(plane, convicts);
	uint16_t *link = head_of(plane, conviction->view, &conviction->key);

	while (&entries[*link] != conviction)
		link = &entries[*link].next;
	weir_conviction_withdraw(conviction);
	WEIR_WRITE(*link, conviction->next);
	WEIR_PLANE_ARRAY(plane, docket)->counts[conviction->view]--;
	release_entry(clerk, conviction - entries);
}
