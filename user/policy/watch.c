#include "policy/watch.h"

#include <string.h>

#include "base/error.h"

struct seat {
	uint64_t high, low;
	uint64_t base; /* Tells one tenure of a key from the next. */
	struct weir_counts evidence;
};

struct weir_watched_cpu {
	uint64_t frames;
	bool settled; /* Nothing has arrived for a whole reading, so no packet was in flight. */
	struct weir_bucket buckets[WEIR_BUCKETS];
	struct seat seats[WEIR_BUCKETS][WEIR_SLOTS];
};

static void compare_bucket(const struct weir_bucket_copy *now, const struct weir_bucket *before,
			   struct seat *seats, weir_evidence_sink *sink, void *state)
{
	/* Each change of holder adds two. */
	bool churning = now->bucket.version - before->version > 2;

	for (uint64_t i = 0; i < WEIR_SLOTS; i++) {
		const struct weir_slot *slot = &now->slots[i];
		uint64_t tag = weir_tag_at(now->bucket.tags, i);
		struct seat seat = {slot->high, slot->low, slot->base.packets, slot->held[WEIR_EVIDENCE]};
		bool stayed = tag == weir_tag_at(before->tags, i) &&
			      memcmp(&seat, &seats[i], offsetof(struct seat, evidence)) == 0;
		struct weir_counts fresh =
			stayed ? weir_counts_since(seat.evidence, seats[i].evidence) : seat.evidence;
		struct weir_key key = weir_slot_key(slot, tag);

		seats[i] = seat;
		/* A flood's strays would swell the window, and one packet less is still a lower bound. */
		if (sink && tag && (fresh.packets > (churning && !stayed) || (stayed && fresh.bytes)))
			sink(state, &key, fresh);
	}
}

static int read_cpu(struct weir_watched_cpu *cpu, const struct weir_candidates *table,
		    weir_evidence_sink *sink, void *state)
{
	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		struct weir_bucket_copy copy;

		/* Any evidence changes the votes, so a bucket that looks the same has none. */
		if (memcmp(&table->buckets[home], &cpu->buckets[home], sizeof(struct weir_bucket)) == 0)
			continue;
		WEIR_TRY(weir_bucket_copy(table, home, false, &copy));
		compare_bucket(&copy, &cpu->buckets[home], cpu->seats[home], sink, state);
		cpu->buckets[home] = copy.bucket;
	}
	return 0;
}

void weir_watch_read(struct weir_watch *watch, struct weir_plane *plane, enum weir_view view,
		     weir_evidence_sink *sink, void *state)
{
	const struct weir_candidates *tables = weir_plane_array(plane, WEIR_ARRAY_top_src + view);
	const struct weir_totals *totals = WEIR_PLANE_ARRAY(plane, totals);
	uint32_t identity = plane->stores[WEIR_ARRAY_top_src + view].identity;

	if (identity != watch->identity) {
		weir_watch_free(watch);
		*watch = (struct weir_watch){identity, plane->cpus, weir_calloc(plane->cpus, sizeof(void *))};
		sink = NULL;
	}
	for (uint32_t i = 0; tables && i < watch->cpu_count; i++) {
		uint64_t frames = WEIR_READ(totals[i].frames.packets);

		if (!watch->cpus[i] && frames)
			watch->cpus[i] = weir_calloc(1, sizeof(struct weir_watched_cpu));

		struct weir_watched_cpu *cpu = watch->cpus[i];

		if (!cpu || (cpu->settled && frames == cpu->frames))
			continue;
		cpu->settled = frames == cpu->frames;
		cpu->frames = frames;
		/* What could not be read would later pass for new, so the watch starts over. */
		if (read_cpu(cpu, &tables[i], sink, state))
			watch->identity = 0;
	}
}

void weir_watch_free(struct weir_watch *watch)
{
	for (uint32_t i = 0; i < watch->cpu_count; i++)
		free(watch->cpus[i]);
	free(watch->cpus);
	*watch = (struct weir_watch){0};
}
