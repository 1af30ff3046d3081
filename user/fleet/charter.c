#include "fleet/charter.h"

#include "base/clocks.h"
#include "base/sealed.h"
#include "policy/guards.h"

#define LARGEST_CHARTER 32000000
/* Of each of a book's limits a fleet may use this part. The rest is the node's own. */
#define FLEET_PART 2
#define TRIES 100

static const struct weir_format format = {"WEIRCHRT", "set of fleet rules", 1, LARGEST_CHARTER};

void weir_charter_free(struct weir_charter *charter)
{
	weir_book_free(&charter->book);
	*charter = (struct weir_charter){0};
}

/* A field that is not given must be zero, and one that is must be what could have been typed. */
static bool could_be_typed(const struct weir_selector *selector)
{
	struct weir_selector typed = {0};

	for (enum weir_field field = 0; field < WEIR_FIELDS; field++)
		if (weir_selector_has(selector, field) &&
		    weir_selector_parse(&typed, field, weir_selector_format_field(selector, field).text))
			return false;
	return weir_selector_compare(&typed, selector) == 0;
}

static int check_decree(const struct weir_decree *decree)
{
	/* An allow lifts a node's own blocks, so it is held to the same width. */
	struct weir_decree as_block = {WEIR_ACTION_BLOCK, .selector = decree->selector};

	if (decree->action == WEIR_ACTION_GUARD || (!decree->name && !could_be_typed(&decree->selector)))
		return weir_bad_input("a rule is malformed");
	if (weir_ranges_cover_a_family(&decree->ranges))
		return weir_bad_input("the list %s covers every address; load it on each node instead",
				      decree->name);
	if (weir_guards_check(&(struct weir_book){0}, &as_block))
		return weir_bad_input("%s is too wide for a fleet's rule; give it on each node instead",
				      weir_selector_format(&decree->selector).text);
	return weir_selector_check(&decree->selector);
}

int weir_charter_check(const struct weir_book *book)
{
	size_t lists = 0, matches = 0;

	WEIR_EACH(decree, book) {
		WEIR_TRY(check_decree(decree));
		lists += decree->name != NULL;
		matches += weir_selector_has_match(&decree->selector);
	}
	if (book->count > WEIR_MOST_RULES / FLEET_PART || lists > WEIR_MOST_LISTS / FLEET_PART ||
	    matches > WEIR_MOST_MATCH_RULES / FLEET_PART)
		return weir_bad_input(
			"a fleet may have %d rules, %d lists and %d rules with a MATCH; remove some",
			WEIR_MOST_RULES / FLEET_PART, WEIR_MOST_LISTS / FLEET_PART,
			WEIR_MOST_MATCH_RULES / FLEET_PART);
	return 0;
}

static void put_version(struct weir_writer *writer, const struct weir_charter *charter)
{
	weir_put_u64(writer, charter->born);
	weir_put_u64(writer, charter->revision);
}

int weir_charter_seal(const struct weir_charter *charter, struct weir_writer *sealed)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};

	put_version(&body, charter);
	weir_book_encode(&charter->book, 0, &body);
	return weir_seal(&format, &body, sealed);
}

int weir_get_charter(struct weir_reader *reader, struct weir_charter *charter)
{
	charter->born = weir_get_u64(reader);
	charter->revision = weir_get_u64(reader);
	WEIR_TRY(weir_book_decode(&charter->book, 0, reader));
	WEIR_EACH(decree, &charter->book) {
		decree->origin = WEIR_ORIGIN_FLEET;
		decree->forced = decree->configured = false;
	}
	return weir_charter_check(&charter->book);
}

int weir_charter_open(const char *name, struct weir_reader sealed, struct weir_charter *charter)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};

	WEIR_TRY(weir_unseal(&format, name, sealed.bytes, sealed.left, &body));
	return weir_get_charter(&(struct weir_reader){body.bytes, body.size}, charter);
}

static int fetch(struct weir_redis *redis, struct weir_charter *charter)
{
	struct weir_reader reply;

	WEIR_TRY(weir_redis_run(redis, WEIR_SCRIPT("return call('HGET', P .. 'rules', 'charter')"), NULL,
				LARGEST_CHARTER, &reply));
	if (!reply.left || !weir_charter_open("the value", reply, charter))
		return 0;
	weir_error_context(
		"the rules in Redis at %s are refused; upgrade weir, or delete the key %s" WEIR_KEYS_VERSION
		"rules to have the nodes put theirs back",
		redis->url->shown, redis->url->prefix);
	return -EBADMSG;
}

/* Returns 1, or 0 if Redis no longer has the revision `expected`. */
static int store(struct weir_redis *redis, const struct weir_charter *charter, uint64_t expected)
{
	static const char script[] =
		WEIR_SCRIPT("if (call('HGET', P .. 'rules', 'version') or ('\\0'):rep(16)):sub(9) ~= ARGV[2] "
			    "then return end "
			    "call('HSET', P .. 'rules', 'version', ARGV[3], 'charter', ARGV[4]) "
			    "return 'stored'");
	WEIR_CLEANUP(weir_arguments_free) struct weir_arguments arguments = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer version = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer sealed = {0};
	uint64_t encoded = htole64(expected);
	struct weir_reader reply;

	put_version(&version, charter);
	WEIR_TRY(weir_charter_seal(charter, &sealed));
	weir_arguments_add(&arguments, &encoded, sizeof(encoded));
	weir_arguments_add(&arguments, version.bytes, version.size);
	weir_arguments_add(&arguments, sealed.bytes, sealed.size);
	WEIR_TRY(weir_redis_run(redis, script, &arguments, 0, &reply));
	return reply.left > 0;
}

int weir_charter_amend(struct weir_redis *redis, weir_charter_edit *edit, void *state, bool dry_run)
{
	for (int try = 0; try < TRIES; try++) {
		WEIR_CLEANUP(weir_charter_free) struct weir_charter charter = {0};

		WEIR_TRY(fetch(redis, &charter));

		uint64_t now = weir_clock_earliest(&redis->clock, weir_monotonic_time()),
			 expected = charter.revision;

		charter.born = charter.born ? charter.born : now;
		charter.revision = weir_max(expected + 1, now);
		WEIR_TRY(weir_book_settle(&charter.book, now));

		int changed = edit(&charter, now, state);

		if (changed <= 0)
			return changed;
		WEIR_TRY(weir_book_settle(&charter.book, now));
		WEIR_TRY(weir_charter_check(&charter.book));

		int stored = dry_run ? 1 : store(redis, &charter, expected);

		if (stored)
			return stored < 0 ? stored : 0;
	}
	return weir_fail(EAGAIN, "others keep changing the fleet's rules; try again");
}

/* A rule that was given before any node had put its copy back began a new charter. That joins the old one. */
static int put_beneath(struct weir_charter *charter, uint64_t now, void *state)
{
	const struct weir_charter *older = state;
	struct weir_book joined = {0};

	if (charter->born <= older->born)
		return 0;
	WEIR_EACH(decree, &older->book)
		weir_book_add(&joined, decree);
	WEIR_EACH(decree, &charter->book)
		weir_book_add(&joined, decree);
	weir_book_free(&charter->book);
	*charter =
		(struct weir_charter){older->born, weir_max(charter->revision, older->revision + 1), joined};
	return 1;
}

/* One node at a time, so that a thousand do not all send the same. */
static int take_turn(struct weir_redis *redis)
{
	struct weir_reader reply;

	WEIR_TRY(weir_redis_run(
		redis, WEIR_SCRIPT("return call('SET', P .. 'restoring', 1, 'NX', 'PX', 2000) and 'yes'"),
		NULL, 0, &reply));
	return reply.left > 0;
}

int weir_charter_reconcile(struct weir_redis *redis, uint64_t born, uint64_t revision,
			   struct weir_charter *copy)
{
	WEIR_CLEANUP(weir_charter_free) struct weir_charter fetched = {0};
	bool behind = !revision || (born == copy->born && revision < copy->revision);

	if (revision == copy->revision)
		return 0;
	if (copy->revision && (behind || born > copy->born)) {
		int turn = take_turn(redis);

		if (turn <= 0)
			return turn;
		WEIR_TRY(behind ? store(redis, copy, revision)
				: weir_charter_amend(redis, put_beneath, copy, false));
		return 0;
	}
	WEIR_TRY(fetch(redis, &fetched));
	/* Redis may have restarted since it gave its revision. */
	if (fetched.born != born)
		return 0;
	weir_charter_free(copy);
	*copy = fetched;
	fetched = (struct weir_charter){0};
	return 0;
}
