#include "policy/watch.h"

#include <string.h>

#include "base/error.h"
#include "sketch/table.h"

/* The bar rises while a reading reports more keys than this, and falls when it reports few. */
#define MANY_KEYS 512
#define SHARED_SUMS 1024
#define PREFETCH_DISTANCE 4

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

struct reading {
	weir_evidence_sink *sink;
	void *state;
	struct weir_counts bar, reported;
	size_t keys;
	/* Keys that share a sum clear the bar together, which does no harm. */
	struct weir_counts sums[SHARED_SUMS];
};

static void compare_bucket(struct weir_watch *watch, const struct weir_bucket_copy *now,
			   const struct weir_bucket *before, struct seat *seats)
{
	/* Each change of holder adds two, and so does each booking. */
	bool churning = now->bucket.version - before->version > 2;

	for (uint64_t i = 0; i < WEIR_SLOTS; i++) {
		const struct weir_slot *slot = &now->slots[i];
		uint64_t ballot = now->bucket.ballots[1 + i], earlier = before->ballots[1 + i];
		struct seat seat = {slot->high, slot->low, slot->base.packets, slot->held[WEIR_EVIDENCE]};
		/* To take two tenures for one only loses evidence. */
		bool stayed = earlier && !((ballot ^ earlier) & WEIR_BALLOT_IPV6) &&
			      seat.high == seats[i].high && seat.low == seats[i].low &&
			      (seat.base == seats[i].base || (earlier & WEIR_BALLOT_NEW)) &&
			      seat.evidence.packets >= seats[i].evidence.packets &&
			      seat.evidence.bytes >= seats[i].evidence.bytes;
		struct weir_counts fresh =
			stayed ? weir_counts_since(seat.evidence, seats[i].evidence) : seat.evidence;

		if (!ballot)
			break;
		seats[i] = seat;
		/* A flood's strays would swell the window, and one packet less is still a lower bound. */
		if (fresh.packets > (churning && !stayed) || (stayed && fresh.bytes))
			*WEIR_PUSH(&watch->sightings) =
				(struct weir_sighting){weir_slot_key(slot, weir_ballot_family(ballot)), fresh,
						       now->bucket.names[i] * WEIR_GOLDEN >> 48};
	}
}

/* A CPU's buckets lie far from the next one's, where the processor does not look ahead by itself. */
WEIR_INLINE void prefetch_bucket(const struct weir_candidates *table, const struct weir_watched_cpu *cpu,
				 uint32_t home)
{
	__builtin_prefetch(&table->buckets[home]);
	__builtin_prefetch(&cpu->buckets[home]);
	__builtin_prefetch(&table->rolls[home]);
	weir_prefetch(table->slots[home], sizeof(table->slots[home]));
	weir_prefetch(cpu->seats[home], sizeof(cpu->seats[home]));
}

static void read_bucket(struct weir_watch *watch, const struct weir_candidates *tables, uint32_t home)
{
	watch->sightings.count = 0;
	WEIR_EACH(index, &watch->busy) {
		struct weir_watched_cpu *cpu = watch->cpus[*index];
		struct weir_bucket_copy copy;

		if (index + PREFETCH_DISTANCE < watch->busy.items + watch->busy.count)
			prefetch_bucket(&tables[index[PREFETCH_DISTANCE]],
					watch->cpus[index[PREFETCH_DISTANCE]], home);
		/* Any evidence changes the votes, so a bucket that looks the same has none. */
		if (memcmp(&tables[*index].buckets[home], &cpu->buckets[home], sizeof(struct weir_bucket)) ==
		    0)
			continue;
		if (weir_bucket_copy(&tables[*index], home, false, &copy)) {
			/* What could not be read would later pass for new, so the watch starts over. */
			watch->identity = 0;
			continue;
		}
		compare_bucket(watch, &copy, &cpu->buckets[home], cpu->seats[home]);
		cpu->buckets[home] = copy.bucket;
	}
}

static bool clears_bar(const struct reading *reading, const struct weir_counts *sum)
{
	return sum->packets >= reading->bar.packets || sum->bytes >= reading->bar.bytes;
}

/* By each key's sum over the CPUs, so that a key cannot stay under the bar by spreading over them. */
static void report_bucket(const struct weir_watch *watch, struct reading *reading)
{
	WEIR_EACH(sighting, &watch->sightings)
		weir_counts_add(&reading->sums[sighting->hash % SHARED_SUMS], sighting->counts);
	WEIR_EACH(sighting, &watch->sightings) {
		const struct weir_counts *sum = &reading->sums[sighting->hash % SHARED_SUMS];

		if (clears_bar(reading, sum))
			reading->sink(reading->state, &sighting->key, sighting->counts);
	}
	WEIR_EACH(sighting, &watch->sightings) {
		struct weir_counts *sum = &reading->sums[sighting->hash % SHARED_SUMS];

		if (sum->packets && clears_bar(reading, sum)) {
			weir_counts_add(&reading->reported, *sum);
			reading->keys++;
		}
		*sum = (struct weir_counts){0};
	}
}

static void find_busy_cpus(struct weir_watch *watch, const struct weir_totals *totals)
{
	watch->busy.count = 0;
	for (uint32_t i = 0; i < watch->cpu_count; i++) {
		uint64_t frames = WEIR_READ(totals[i].frames.packets);

		if (!watch->cpus[i] && frames)
			watch->cpus[i] = weir_calloc(1, sizeof(struct weir_watched_cpu));

		struct weir_watched_cpu *cpu = watch->cpus[i];

		if (!cpu || (cpu->settled && frames == cpu->frames))
			continue;
		cpu->settled = frames == cpu->frames;
		cpu->frames = frames;
		*WEIR_PUSH(&watch->busy) = i;
	}
}

static void move_bar(struct weir_watch *watch, const struct reading *reading, struct weir_counts notable)
{
	if (reading->keys < MANY_KEYS / 4) {
		watch->bar = (struct weir_counts){watch->bar.packets / 2, watch->bar.bytes / 2};
	} else if (reading->keys > MANY_KEYS) {
		uint64_t packets = 2 * reading->bar.packets + 1;
		uint64_t bytes = weir_max(2 * reading->bar.bytes,
					  packets * (reading->reported.bytes / reading->reported.packets));

		watch->bar = (struct weir_counts){weir_min(packets, notable.packets),
						  weir_min(bytes, notable.bytes)};
	}
}

void weir_watch_read(struct weir_watch *watch, struct weir_plane *plane, enum weir_view view,
		     struct weir_counts notable, weir_evidence_sink *sink, void *state)
{
	const struct weir_candidates *tables = weir_plane_array(plane, WEIR_ARRAY_top_src + view);
	uint32_t identity = plane->stores[WEIR_ARRAY_top_src + view].identity;
	bool baseline = identity != watch->identity;

	if (baseline) {
		weir_watch_free(watch);
		*watch = (struct weir_watch){identity, plane->cpus, weir_calloc(plane->cpus, sizeof(void *))};
	}
	if (!tables)
		return;
	find_busy_cpus(watch, WEIR_PLANE_ARRAY(plane, totals));
	if (!watch->busy.count) {
		watch->bar = (struct weir_counts){0};
		return;
	}
	struct reading reading = {
		sink,
		state,
		{weir_min(watch->bar.packets, notable.packets), weir_min(watch->bar.bytes, notable.bytes)}};

	for (uint32_t home = 0; home < WEIR_BUCKETS; home++) {
		read_bucket(watch, tables, home);
		if (!baseline)
			report_bucket(watch, &reading);
	}
	move_bar(watch, &reading, notable);
}

void weir_watch_free(struct weir_watch *watch)
{
	for (uint32_t i = 0; i < watch->cpu_count; i++)
		free(watch->cpus[i]);
	free(watch->cpus);
	free(watch->busy.items);
	free(watch->sightings.items);
	*watch = (struct weir_watch){0};
}
