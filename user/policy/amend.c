#include "policy/amend.h"

#include "base/error.h"
#include "policy/compile.h"

struct revision {
	struct weir_book book;
	struct weir_plane old; /* The arrays that the running program counts in. */
};

struct revisions {
	struct revision *items;
	size_t count;
};

static void revisions_free(struct revisions *revisions)
{
	WEIR_EACH(revision, revisions) {
		weir_book_free(&revision->book);
		weir_plane_close(&revision->old);
	}
	free(revisions->items);
}

int weir_edit_add(struct weir_book *book, struct weir_plane *plane, void *additions)
{
	WEIR_EACH(decree, (struct weir_book *)additions)
		weir_book_add(book, decree);
	return 0;
}

static bool is_lasting_guard(const struct weir_decree *decree, void *unused)
{
	return decree->action == WEIR_ACTION_GUARD && decree->expires == WEIR_NEVER;
}

static int revise(struct weir_book *book, struct weir_plane *plane, const struct weir_amendment *amendment)
{
	bool drops = plane->settings.features & WEIR_CONVICTS_ANY;

	WEIR_TRY(weir_book_load(book, plane));
	weir_book_expire(book, weir_plane_now(plane));
	if (amendment->edit)
		WEIR_TRY(amendment->edit(book, plane, amendment->state));
	weir_book_remove(book, is_lasting_guard, NULL);
	if (amendment->guards)
		weir_edit_add(book, plane, (void *)amendment->guards);
	WEIR_TRY(weir_book_settle(book, weir_plane_now(plane)));
	/* With nothing to guard against, a packet need not pay for the guards. */
	WEIR_EACH(decree, book)
		drops |= decree->action != WEIR_ACTION_GUARD;
	if (!drops)
		weir_book_free(book);
	return 0;
}

/* Before the swap, and again after it for what the old program dropped in between. */
static void carry_over(struct revision *revision, struct weir_plane *plane, bool with_meters)
{
	struct weir_rule *rule = WEIR_PLANE_ARRAY(plane, rules);

	for (size_t i = 0; i < revision->book.count; i++) {
		uint32_t slot = revision->book.items[i].slot;

		if (!slot)
			continue;
		const struct weir_meter *old = &WEIR_PLANE_ARRAY(&revision->old, rules)[slot - 1].meter;

		rule[i].dropped_earlier = weir_plane_rule_drops(&revision->old, slot - 1);
		if (with_meters && old->packet_cost == rule[i].meter.packet_cost &&
		    old->byte_cost == rule[i].meter.byte_cost)
			rule[i].meter.deadline = WEIR_READ(old->deadline);
	}
}

int weir_amend(struct weir_planes *planes, const struct weir_amendment *amendment)
{
	WEIR_CLEANUP(revisions_free)
	struct revisions revisions = {weir_calloc(planes->count, sizeof(struct revision)), planes->count};

	for (size_t i = 0; i < planes->count; i++)
		WEIR_TRY(revise(&revisions.items[i].book, &planes->items[i], amendment));
	if (amendment->dry_run)
		return 0;
	for (size_t i = 0; i < planes->count; i++) {
		struct revision *revision = &revisions.items[i];
		struct weir_plane *plane = &planes->items[i];

		revision->old = weir_plane_like(plane);
		weir_plane_move(plane, &revision->old, WEIR_ARRAY_rules);
		weir_plane_move(plane, &revision->old, WEIR_ARRAY_drops);
		WEIR_TRY(weir_compile(plane, &revision->book));
		carry_over(revision, plane, true);
	}
	WEIR_TRY(weir_planes_commit(planes));
	for (size_t i = 0; i < planes->count; i++)
		carry_over(&revisions.items[i], &planes->items[i], false);
	return 0;
}
