#include "policy/warden.h"

#include <string.h>

#include "base/error.h"
#include "policy/regulars.h"

/* A busy warden may overlook the ticks in which a key sends less than one such part of its limit. */
#define NOTABLE_PARTS 16

struct hearing {
	struct weir_warden *warden;
	enum weir_view view;
	struct weir_stretch stretch;
};

int weir_policy_equip(const struct weir_policy *policy, struct weir_plane *plane)
{
	uint32_t views = weir_policy_views(policy);
	bool untracked = views & ~plane->settings.features;

	if (untracked)
		WEIR_TRY(weir_plane_configure(plane, &(struct weir_wishes){.more_views = views}));
	WEIR_EACH(limit, &policy->limits)
		if (limit->view == WEIR_VIEW_NET &&
		    limit->scope.length > plane->settings.net_lengths[limit->scope.address.family])
			return weir_bad_input("the net view counts by /%u, so a limit cannot apply within "
					      "%s; give a whole network",
					      plane->settings.net_lengths[limit->scope.address.family],
					      weir_format_prefix(&limit->scope).text);
	int changed = weir_docket_arm(plane, views, policy->max_rules);

	return changed < 0 ? changed : changed || untracked;
}

static uint64_t now_of(const struct weir_warden *warden)
{
	return warden->court.planes->count ? weir_plane_now(warden->court.planes->items) : warden->last_tick;
}

static struct weir_normal *normal_of(const struct weir_warden *warden, const struct weir_limit *limit)
{
	return limit ? warden->normals.items[limit - warden->policy.limits.items] : NULL;
}

static uint64_t stricter(uint64_t a, uint64_t b)
{
	return a && b ? weir_min(a, b) : a | b;
}

static struct weir_rate stricter_rate(struct weir_rate a, struct weir_rate b)
{
	return (struct weir_rate){stricter(a.packets, b.packets), stricter(a.bits, b.bits)};
}

/* What a key sends in a tick at a small part of the view's strictest limit. */
static struct weir_counts find_notable(const struct weir_policy *policy, enum weir_view view, uint32_t hosts)
{
	const uint64_t parts = NOTABLE_PARTS * WEIR_SECOND / WEIR_TICK * weir_max(hosts, 1);
	struct weir_rate strictest = {WEIR_MOST_PPS, WEIR_MOST_BPS};

	WEIR_EACH(limit, &policy->limits)
		if (limit->view == view)
			strictest = stricter_rate(stricter_rate(strictest, limit->rate),
						  limit->factor > 0 ? policy->floor : strictest);
	return (struct weir_counts){strictest.packets / parts, strictest.bits / 8 / parts};
}

void weir_warden_share(struct weir_warden *warden, uint32_t hosts)
{
	if (hosts == warden->hosts)
		return;
	warden->hosts = hosts;
	WEIR_EACH_VIEW(view)
		warden->notable[view] = find_notable(&warden->policy, view, hosts);
}

/* What a limit has learned stays with its scope. */
static void take_policy(struct weir_warden *warden, const struct weir_policy *policy)
{
	struct weir_warden old = {.policy = warden->policy, .normals = warden->normals};

	warden->policy = weir_policy_copy(policy);
	memset(&warden->normals, 0, sizeof(warden->normals));
	WEIR_EACH(limit, &warden->policy.limits) {
		struct weir_normal *normal = limit->factor > 0 ? weir_calloc(1, sizeof(*normal)) : NULL;

		WEIR_EACH(before, &old.policy.limits)
			if (normal && normal_of(&old, before) && weir_limit_same_scope(before, limit))
				*normal = *normal_of(&old, before);
		*WEIR_PUSH(&warden->normals) = normal;
	}
	WEIR_EACH(normal, &old.normals)
		free(*normal);
	free(old.normals.items);
	weir_policy_free(&old.policy);
	WEIR_EACH_VIEW(view) {
		warden->notable[view] = find_notable(policy, view, warden->hosts);
		WEIR_EACH(suspect, &warden->windows[view].suspects)
			suspect->limit_known = false;
	}
}

/* A watch notices by itself when its place has come to another plane, and starts over. */
static void staff_posts(struct weir_warden *warden, size_t count)
{
	for (; warden->posts.count > count; warden->posts.count--)
		WEIR_EACH_VIEW(view)
			weir_watch_free(&warden->posts.items[warden->posts.count - 1].watches[view]);
	while (warden->posts.count < count)
		*WEIR_PUSH(&warden->posts) = (struct weir_post){0};
}

void weir_warden_update(struct weir_warden *warden, const struct weir_policy *policy)
{
	if (policy)
		take_policy(warden, policy);
	staff_posts(warden, warden->court.planes->count);
	weir_court_convene(&warden->court, now_of(warden));
}

void weir_warden_init(struct weir_warden *warden, const struct weir_policy *policy,
		      struct weir_planes *planes, weir_event_sink *sink, void *state)
{
	*warden = (struct weir_warden){.court = {&warden->policy, planes, sink, state}, .onset = WEIR_NEVER};
	take_policy(warden, policy);
	staff_posts(warden, planes->count);
	weir_warden_tick(warden);
	if (planes->count && planes->items->mode == WEIR_MODE_OFFLINE)
		weir_warden_update(warden, NULL);
}

static void hear(void *state, const struct weir_key *key, struct weir_counts counts)
{
	struct hearing *hearing = state;

	/* What slipped in just before a conviction must not count once that is removed. */
	if (!weir_court_find(&hearing->warden->court, hearing->view, key, hearing->stretch.end))
		weir_window_add(&hearing->warden->windows[hearing->view], key, counts, hearing->stretch);
}

static void note_peak(struct weir_peak *peak, const struct weir_key *key, struct weir_counts counts)
{
	if (counts.packets > peak->counts.packets) {
		peak->counts.packets = counts.packets;
		peak->packets_key = *key;
	}
	if (counts.bytes > peak->counts.bytes) {
		peak->counts.bytes = counts.bytes;
		peak->bytes_key = *key;
	}
}

/* Prepares a charge for weir_court_convict(). Returns whether one second's `counts` are over the limit. */
static bool find_charge(const struct weir_warden *warden, const struct weir_limit *limit,
			const struct weir_key *key, struct weir_counts counts, struct weir_conviction *charge)
{
	const struct weir_normal *normal = normal_of(warden, limit);
	struct weir_rate learned =
		normal ? weir_normal_allowance(normal, limit->factor, warden->policy.floor, counts)
		       : (struct weir_rate){0};
	struct weir_rate rate = stricter_rate(limit->rate, learned);

	if (!weir_rate_exceeded(rate, counts, WEIR_SECOND))
		return false;
	*charge = (struct weir_conviction){
		.key = *key,
		.view = limit->view,
		.origin = WEIR_ORIGIN_AUTO,
		.onset = weir_excess(warden->last_tick, WEIR_SECOND),
		.rate = rate,
		.evidence = counts,
		.learned = learned.packets != 0,
		.normal = learned.packets ? normal->rate : learned,
	};
	return true;
}

bool weir_warden_convict(struct weir_warden *warden, const struct weir_conviction *charge, uint64_t now)
{
	if (!weir_court_convict(&warden->court, charge, now))
		return false;
	const struct weir_key *mask = &warden->court.planes->items->settings.net_masks[charge->key.family];
	struct weir_key net = weir_key_masked(&charge->key, mask->high, mask->low);

	weir_window_forgive(&warden->windows[charge->view], &charge->key);
	if (WEIR_SOURCE_VIEWS >> charge->view & 1)
		weir_pardons_note(&warden->pardons, charge->view == WEIR_VIEW_SRC ? &net : NULL, now);
	else
		warden->onset = weir_min(warden->onset, charge->onset);
	return true;
}

static bool find_unpardoned_charge(const struct weir_warden *warden, const struct weir_window *window,
				   const struct weir_suspect *suspect, struct weir_conviction *charge)
{
	return find_charge(warden, suspect->limit, &suspect->key, weir_window_since(window, suspect, 0),
			   charge);
}

static void try_suspect(struct weir_warden *warden, enum weir_view view, struct weir_suspect *suspect,
			uint64_t now)
{
	const struct weir_window *window = &warden->windows[view];
	struct weir_conviction charge;

	note_peak(&warden->peaks[view], &suspect->key, suspect->counts);
	if (!suspect->limit_known)
		suspect->limit = weir_policy_find(&warden->policy, view, &suspect->key);
	suspect->limit_known = true;

	struct weir_normal *normal = normal_of(warden, suspect->limit);

	if (normal)
		weir_normal_observe(normal, suspect->counts);
	if (!suspect->limit || !find_charge(warden, suspect->limit, &suspect->key, suspect->counts, &charge))
		return;
	if (normal)
		normal->troubled = true;
	/* A pardon is spent only on a key that needs one. */
	if (!find_unpardoned_charge(warden, window, suspect, &charge))
		return;
	weir_pardons_grant(&warden->pardons, window, view, suspect, now);
	if (!find_unpardoned_charge(warden, window, suspect, &charge))
		return;
	charge.onset = weir_window_onset(window, suspect, charge.rate);
	weir_warden_convict(warden, &charge, now);
}

static void end_second(struct weir_warden *warden, uint64_t now)
{
	uint64_t seconds = warden->second_started ? (now - warden->second_started) / WEIR_SECOND : 0;

	warden->second_started =
		warden->second_started ? warden->second_started + seconds * WEIR_SECOND : now;
	if (!seconds)
		return;
	WEIR_EACH(item, &warden->court.cases) {
		const struct weir_conviction *conviction = &item->conviction;
		struct weir_normal *normal =
			conviction->learned
				? normal_of(warden, weir_policy_find(&warden->policy, conviction->view,
								     &conviction->key))
				: NULL;

		note_peak(&warden->peaks[conviction->view], &conviction->key, item->load);
		/* The window no longer sees this key, and what it sends once the attack is over is normal. */
		if (normal) {
			weir_normal_observe(normal, item->load);
			normal->troubled |= weir_rate_exceeded(conviction->rate, item->load, WEIR_SECOND);
		}
	}
	WEIR_EACH(normal, &warden->normals)
		if (*normal)
			weir_normal_advance(*normal, seconds - 1);
}

static void tend_regulars(struct weir_warden *warden)
{
	size_t on_services = warden->court.cases.count - warden->court.places[WEIR_VIEW_SRC].count -
			     warden->court.places[WEIR_VIEW_NET].count;

	for (size_t i = 0; i < warden->posts.count; i++) {
		if (warden->onset != WEIR_NEVER)
			weir_regulars_unlearn(&warden->court.planes->items[i], warden->onset);
		weir_regulars_sweep(&warden->court.planes->items[i], &warden->posts.items[i].sweep_cursor,
				    !on_services);
	}
	warden->onset = WEIR_NEVER;
}

void weir_warden_tick(struct weir_warden *warden)
{
	uint64_t started = now_of(warden);
	struct hearing hearing = {warden, .stretch = {warden->last_tick, started}};

	for (hearing.view = 0; hearing.view < WEIR_VIEWS; hearing.view++) {
		warden->windows[hearing.view].touched.count = 0;
		for (size_t i = 0; i < warden->posts.count; i++)
			weir_watch_read(&warden->posts.items[i].watches[hearing.view],
					&warden->court.planes->items[i], hearing.view,
					warden->notable[hearing.view], hear, &hearing);
	}
	/* Read after the tables, so that the window is at most a second long however slow this process is. */
	uint64_t now = now_of(warden);

	WEIR_EACH_VIEW(view) {
		struct weir_window *window = &warden->windows[view];

		weir_window_expire(window, now);
		WEIR_EACH(index, &window->touched) {
			struct weir_suspect *suspect = &window->suspects.items[*index];

			if (suspect->newest)
				try_suspect(warden, view, suspect, now);
		}
	}
	weir_court_review(&warden->court, now);
	end_second(warden, now);
	tend_regulars(warden);
	warden->last_tick = started;
	warden->next_tick = started + WEIR_TICK;
}

void weir_warden_catch_up(struct weir_warden *warden, uint64_t time)
{
	while (warden->next_tick <= time) {
		warden->court.planes->items->clock = warden->next_tick;
		weir_warden_tick(warden);

		/* No packet comes before `time`, so only the cases need ticks until then. */
		uint64_t due = time;

		WEIR_EACH(item, &warden->court.cases)
			due = weir_min(due, item->load.packets ? item->reviewed + WEIR_TICK
							       : item->conviction.expires);
		warden->next_tick = weir_max(warden->next_tick, due);
	}
}

void weir_warden_free(struct weir_warden *warden)
{
	if (!warden->court.planes)
		return;
	take_policy(warden, &(struct weir_policy){0});
	weir_court_close(&warden->court);
	staff_posts(warden, 0);
	free(warden->posts.items);
	WEIR_EACH_VIEW(view)
		weir_window_free(&warden->windows[view]);
	*warden = (struct weir_warden){0};
}
