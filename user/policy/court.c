#include "policy/court.h"

struct weir_usage weir_court_usage(struct weir_court *court, const struct weir_conviction *conviction)
{
	struct weir_usage sum = {0};

	WEIR_EACH(plane, court->planes) {
		const struct weir_conviction *entry =
			weir_docket_find(plane, conviction->view, &conviction->key);
		struct weir_usage usage = entry ? weir_docket_usage(plane, entry) : (struct weir_usage){0};

		weir_counts_add(&sum.offered, usage.offered);
		sum.dropped += usage.dropped;
	}
	return sum;
}

static void announce(struct weir_court *court, enum weir_event_kind kind,
		     const struct weir_conviction *conviction, const char *reason, uint64_t now)
{
	court->sink(court->state, &(struct weir_event){kind, now, conviction,
						       weir_court_usage(court, conviction).dropped, reason});
}

static struct weir_case *add_case(struct weir_court *court, const struct weir_conviction *conviction,
				  uint64_t now)
{
	*WEIR_PUSH(&court->cases) = (struct weir_case){*conviction, .load = conviction->evidence,
						       .reviewed = now, .announced = now};
	*(uint32_t *)weir_must(weir_keymap_insert(&court->places[conviction->view], &conviction->key)) =
		court->cases.count;
	return &court->cases.items[court->cases.count - 1];
}

/* The last case takes its place. */
static void release(struct weir_court *court, struct weir_case *item, const char *reason, uint64_t now)
{
	const struct weir_conviction *conviction = &item->conviction;

	announce(court, WEIR_EVENT_RELEASE, conviction, reason, now);
	for (size_t i = 0; i < court->planes->count; i++) {
		struct weir_conviction *entry =
			weir_docket_find(&court->planes->items[i], conviction->view, &conviction->key);

		if (entry)
			weir_clerk_strike(&court->clerks.items[i], &court->planes->items[i], entry);
	}
	struct weir_case *last = &court->cases.items[--court->cases.count];

	*weir_keymap_find(&court->places[last->conviction.view], &last->conviction.key) =
		item - court->cases.items + 1;
	weir_keymap_remove(&court->places[conviction->view], &conviction->key);
	*item = *last;
	if (court->cases.count <= court->policy->max_rules * 9 / 10)
		court->said_full = false;
}

/* Why the case is over, or NULL. */
static const char *ending_of(struct weir_court *court, const struct weir_conviction *conviction, uint64_t now)
{
	WEIR_EACH(plane, court->planes) {
		const struct weir_conviction *entry =
			weir_docket_find(plane, conviction->view, &conviction->key);

		if (entry && !WEIR_READ(entry->expires))
			return "removed";
	}
	return conviction->expires <= now ? "expired" : NULL;
}

struct weir_case *weir_court_find(struct weir_court *court, enum weir_view view, const struct weir_key *key,
				  uint64_t now)
{
	const uint32_t *place = weir_keymap_find(&court->places[view], key);
	struct weir_case *item = place ? &court->cases.items[*place - 1] : NULL;
	const char *ending = item ? ending_of(court, &item->conviction, now) : NULL;

	if (ending)
		release(court, item, ending, now);
	return ending ? NULL : item;
}

static void sentence(const struct weir_policy *policy, struct weir_conviction *conviction)
{
	conviction->action = policy->action;
	conviction->enforced = policy->enforce;
	weir_meter_set(&conviction->meter, conviction->rate);
}

/* Returns false if no plane has taken it. */
static bool enter(struct weir_court *court, const struct weir_conviction *conviction)
{
	bool entered = false;

	for (size_t i = 0; i < court->planes->count; i++) {
		struct weir_plane *plane = &court->planes->items[i];
		struct weir_conviction *entry = weir_docket_find(plane, conviction->view, &conviction->key);

		if (!entry) {
			entered |= weir_clerk_enter(&court->clerks.items[i], plane, conviction);
			continue;
		}
		entry->rate = conviction->rate;
		sentence(court->policy, entry);
		entered = true;
	}
	return entered;
}

static uint8_t net_length_of(const struct weir_court *court, const struct weir_conviction *conviction)
{
	bool applies = conviction->view == WEIR_VIEW_NET && court->planes->count;

	return applies ? court->planes->items->settings.net_lengths[conviction->key.family]
		       : conviction->net_length;
}

/* Sources can fill the cap, which must not switch off the wider limits that would stop them all. */
static bool has_room(const struct weir_court *court, enum weir_view view)
{
	return court->cases.count < court->policy->max_rules ||
	       (view != WEIR_VIEW_SRC &&
		court->places[view].count < weir_min(court->policy->max_rules, WEIR_RESERVED_RULES));
}

bool weir_court_convict(struct weir_court *court, const struct weir_conviction *charge, uint64_t now)
{
	struct weir_conviction conviction = *charge;

	conviction.net_length = net_length_of(court, charge);
	conviction.convicted = now;
	conviction.expires = now + court->policy->duration;
	/* The key has had its burst. */
	conviction.meter.deadline = now + WEIR_BURST;
	sentence(court->policy, &conviction);
	if (!has_room(court, conviction.view) || !enter(court, &conviction)) {
		if (!court->said_full)
			announce(court, WEIR_EVENT_FULL, &conviction, NULL, now);
		court->said_full = true;
		return false;
	}
	add_case(court, &conviction, now);
	announce(court, WEIR_EVENT_TRIGGER, &conviction, NULL, now);
	return true;
}

void weir_court_renew(struct weir_court *court, struct weir_case *item, struct weir_counts evidence,
		      uint64_t now)
{
	struct weir_conviction *conviction = &item->conviction;

	conviction->expires = now + court->policy->duration;
	conviction->evidence = evidence;
	WEIR_EACH(plane, court->planes) {
		struct weir_conviction *entry = weir_docket_find(plane, conviction->view, &conviction->key);
		uint64_t expires = entry ? WEIR_READ(entry->expires) : 0;

		/* It must not undo a removal that comes at this very moment. */
		if (expires && __sync_bool_compare_and_swap(&entry->expires, expires, conviction->expires))
			entry->evidence = evidence;
	}
	if (now - item->announced >= court->policy->duration / 2) {
		item->announced = now;
		announce(court, WEIR_EVENT_RENEW, conviction, NULL, now);
	}
}

static void set_meters(struct weir_court *court, const struct weir_case *item)
{
	WEIR_EACH(plane, court->planes) {
		struct weir_conviction *entry =
			weir_docket_find(plane, item->conviction.view, &item->conviction.key);

		if (entry)
			weir_meter_set(&entry->meter,
				       item->rationed_until ? item->ration : item->conviction.rate);
	}
}

void weir_court_ration(struct weir_court *court, struct weir_case *item, struct weir_rate ration,
		       uint64_t now)
{
	item->ration = ration;
	item->rationed_until = now + court->policy->duration;
	set_meters(court, item);
}

static uint64_t per_second(uint64_t amount, uint64_t duration)
{
	return (uint64_t)((weir_u128)amount * WEIR_SECOND / duration);
}

static void review_case(struct weir_court *court, struct weir_case *item, uint64_t now)
{
	struct weir_counts offered = weir_court_usage(court, &item->conviction).offered;
	struct weir_counts fresh = weir_counts_since(offered, item->offered);
	/* The clock is read after the counters, so that a stall cannot inflate the rate. */
	uint64_t elapsed =
		(court->planes->count ? weir_plane_now(court->planes->items) : now) - item->reviewed;

	item->offered = offered;
	item->reviewed = now;
	item->load =
		(struct weir_counts){per_second(fresh.packets, elapsed), per_second(fresh.bytes, elapsed)};
	if (weir_rate_exceeded(item->conviction.rate, fresh, elapsed))
		weir_court_renew(court, item, item->load, now);
	if (item->rationed_until && item->rationed_until <= now) {
		item->rationed_until = 0;
		set_meters(court, item);
	}
}

void weir_court_review(struct weir_court *court, uint64_t now)
{
	uint64_t period = weir_min(court->policy->duration / 2, WEIR_SECOND);

	for (size_t i = court->cases.count; i-- > 0;) {
		struct weir_case *item = &court->cases.items[i];

		if (now < item->reviewed + period && now < item->conviction.expires)
			continue;
		const char *ending = ending_of(court, &item->conviction, now);

		if (ending)
			release(court, item, ending, now);
		else
			review_case(court, item, now);
	}
}

static void close_clerks(struct weir_court *court)
{
	WEIR_EACH(clerk, &court->clerks)
		weir_clerk_close(clerk);
	court->clerks.count = 0;
}

/* Holds a case to the policy as it is now. Returns false if no limit applies to its key any more. */
static bool resentence(struct weir_court *court, struct weir_conviction *conviction)
{
	const struct weir_limit *limit = weir_policy_find(court->policy, conviction->view, &conviction->key);

	if (!limit || conviction->net_length != net_length_of(court, conviction))
		return false;
	if (limit->factor == 0) {
		conviction->rate = limit->rate;
		conviction->learned = false;
	}
	sentence(court->policy, conviction);
	return true;
}

void weir_court_convene(struct weir_court *court, uint64_t now)
{
	/* Opening a clerk clears withdrawn entries away, so their cases must end first. */
	for (size_t i = 0; i < court->cases.count; i++)
		court->cases.items[i].ending = ending_of(court, &court->cases.items[i].conviction, now);
	size_t known = court->cases.count;
	uint64_t counters = court->counters;

	close_clerks(court);
	court->counters = 0;
	WEIR_EACH(plane, court->planes) {
		court->counters += weir_mix(plane->stores[WEIR_ARRAY_usage].identity);
		*WEIR_PUSH(&court->clerks) = (struct weir_clerk){0};
		weir_clerk_open(&court->clerks.items[court->clerks.count - 1], plane);
		for (struct weir_conviction *live = NULL; (live = weir_docket_next(plane, live));)
			if (!weir_keymap_find(&court->places[live->view], &live->key))
				add_case(court, live, now);
	}
	for (size_t i = court->cases.count; i-- > 0;) {
		struct weir_case *item = &court->cases.items[i];

		if (item->ending || !resentence(court, &item->conviction)) {
			release(court, item, item->ending ? item->ending : "unconfigured", now);
			continue;
		}
		enter(court, &item->conviction);
		set_meters(court, item);
		if (i >= known || counters != court->counters) {
			item->offered = weir_court_usage(court, &item->conviction).offered;
			item->reviewed = now;
		}
		if (i >= known)
			announce(court, WEIR_EVENT_ADOPT, &item->conviction, NULL, now);
	}
}

void weir_court_close(struct weir_court *court)
{
	WEIR_EACH(plane, court->planes)
		for (struct weir_conviction *live = NULL;
		     court->clerks.count && (live = weir_docket_next(plane, live));)
			if (!live->enforced)
				weir_conviction_withdraw(live);
	close_clerks(court);
	free(court->clerks.items);
	free(court->cases.items);
	WEIR_EACH_VIEW(view)
		weir_keymap_free(&court->places[view]);
}
