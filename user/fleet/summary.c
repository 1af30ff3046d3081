#include "fleet/summary.h"

#include <string.h>

#include "base/sealed.h"
#include "base/view.h"
#include "sketch/store.h"

/* A reading that is this far from a second after the one before does not stand for a second. */
#define LEEWAY (400 * WEIR_MILLISECOND)

static const struct weir_format card_format = {"WEIRCARD", "fleet card", 1, WEIR_LARGEST_CARD};

int weir_node_name_check(const char *name)
{
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._:/@-");

	if (length && length <= WEIR_LONGEST_NODE_NAME && !name[length])
		return 0;
	return weir_bad_input("\"%.80s\" cannot name a node; give --node up to %d letters, digits and ._:/@-",
			      name, WEIR_LONGEST_NODE_NAME);
}

/* One census for all of the node's interfaces, with the size of the first. */
static int seal_card(const struct weir_snapshot *reading, struct weir_writer *sealed)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};
	struct weir_census card = {.shape = {WEIR_DEFAULT_WIDTH_BITS, WEIR_DEFAULT_DEPTH}};

	WEIR_EACH(census, reading) {
		if (census == reading->items) {
			card.mode = census->mode;
			card.shape = (struct weir_shape){census->shape.width_bits, census->shape.depth};
		}
		card.tracked |= census->tracked;
		card.duration = weir_max(card.duration, census->duration);
		weir_counts_add(&card.frames, census->frames);
		for (int origin = 0; origin < WEIR_ORIGINS; origin++)
			card.dropped[origin] += census->dropped[origin];
		card.not_ip += census->not_ip;
		card.malformed += census->malformed;
		card.aggregates += census->aggregates;
		weir_distinct_unite(&card.distinct, &census->distinct);
	}
	weir_put_snapshot(&body, &(struct weir_snapshot){&card, 1});
	sealed->size = 0;
	return weir_seal(&card_format, &body, sealed);
}

int weir_card_open(const char *name, struct weir_reader sealed, struct weir_census *census)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot card = {0};

	WEIR_TRY(weir_unseal(&card_format, name, sealed.bytes, sealed.left, &body));

	struct weir_reader reader = {body.bytes, body.size};

	WEIR_TRY(weir_get_snapshot(&reader, &card));
	if (reader.failed || card.count != 1)
		return weir_sealed_damaged(&card_format, name, "it does not decode");
	*census = *card.items;
	memset(census->ledgers, 0, sizeof(census->ledgers));
	return 0;
}

/* Works on a copy, since the reading is next second's `earlier`. */
static int add_last_second(struct weir_digest *digest, const struct weir_census *census, enum weir_view view,
			   const struct weir_snapshot *earlier)
{
	WEIR_CLEANUP(weir_census_free) struct weir_census copy = {0};

	WEIR_TRY(weir_ledger_copy(&copy.ledgers[view], &census->ledgers[view]));
	weir_snapshot_subtract(&(struct weir_snapshot){&copy, 1}, earlier);
	if (!earlier->count || copy.ledgers[view].duration >= WEIR_SECOND + LEEWAY)
		return 0;
	return weir_digest_add(digest, census, view, &copy.ledgers[view]);
}

static int condense(struct weir_digest *digest, const struct weir_snapshot *reading,
		    const struct weir_snapshot *earlier, enum weir_view view, enum weir_period period)
{
	WEIR_EACH(census, reading)
		if (census->tracked >> view & 1)
			WEIR_TRY(period == WEIR_PERIOD_TOTAL
					 ? weir_digest_add(digest, census, view, &census->ledgers[view])
					 : add_last_second(digest, census, view, earlier));
	return 0;
}

int weir_summary_make(struct weir_summary *summary, const struct weir_snapshot *reading,
		      const struct weir_snapshot *earlier, size_t budget)
{
	uint32_t tracked = 0;

	WEIR_EACH(census, reading)
		tracked |= census->tracked;
	WEIR_TRY(seal_card(reading, &summary->card));
	budget = weir_excess(budget, summary->card.size);

	size_t waiting = (size_t)__builtin_popcount(tracked) * WEIR_PERIODS;

	/* Sources come last, and get what the views with few keys have left. */
	for (int view = WEIR_VIEWS - 1; view >= 0; view--) {
		for (int period = 0; period < WEIR_PERIODS; period++) {
			WEIR_CLEANUP(weir_digest_free) struct weir_digest digest = {0};
			struct weir_writer *sealed = &summary->digests[view][period];

			sealed->size = 0;
			WEIR_TRY(condense(&digest, reading, earlier, view, period));
			if (digest.parts.count)
				WEIR_TRY(weir_digest_seal(
					&digest,
					weir_min(budget / weir_max(waiting, 1), WEIR_LARGEST_DIGEST / 4),
					&summary->coarseness[view][period], sealed));
			budget -= sealed->size;
			waiting -= tracked >> view & 1;
		}
	}
	return 0;
}

void weir_summary_free(struct weir_summary *summary)
{
	weir_writer_free(&summary->card);
	WEIR_EACH_VIEW(view)
		for (int period = 0; period < WEIR_PERIODS; period++)
			weir_writer_free(&summary->digests[view][period]);
}

int weir_summary_publish(struct weir_redis *redis, const char *node, uint64_t instance, uint64_t second,
			 const struct weir_summary *summary, struct weir_receipt *receipt)
{
	static const char script[] = WEIR_SCRIPT("local node, life, nodes = ARGV[2], ARGV[4], P .. 'nodes' "
						 "for i = 5, #ARGV, 3 do call('SET', P .. ARGV[i] .. ':' .. "
						 "node, ARGV[i + 2], 'PX', ARGV[i + 1]) end "
						 "call('ZADD', nodes, now, node) "
						 "call('ZREMRANGEBYSCORE', nodes, 0, now - life) "
						 "call('PEXPIRE', nodes, life) "
						 "return (call('SET', P .. 'instance:' .. node, ARGV[3], "
						 "'PX', life, 'GET') or ('\\0'):rep(8)) .. "
						 "(call('HGET', P .. 'rules', 'version') or '')");
	WEIR_CLEANUP(weir_arguments_free) struct weir_arguments arguments = {0};
	struct weir_reader reply;
	uint64_t encoded = htole64(instance);

	weir_arguments_addf(&arguments, "%s", node);
	weir_arguments_add(&arguments, &encoded, sizeof(encoded));
	weir_arguments_addf(&arguments, "%d", WEIR_SUMMARY_LIFE_MS);
	weir_arguments_addf(&arguments, "card");
	weir_arguments_addf(&arguments, "%d", WEIR_SUMMARY_LIFE_MS);
	weir_arguments_add(&arguments, summary->card.bytes, summary->card.size);
	WEIR_EACH_VIEW(view) {
		const struct weir_writer *digests = summary->digests[view];

		/* An empty one takes the place of a view that is tracked no longer. */
		weir_arguments_addf(&arguments, "%s:total", weir_view_name(view));
		weir_arguments_addf(&arguments, "%d", WEIR_SUMMARY_LIFE_MS);
		weir_arguments_add(&arguments, digests[WEIR_PERIOD_TOTAL].bytes,
				   digests[WEIR_PERIOD_TOTAL].size);
		if (!digests[WEIR_PERIOD_SECOND].size)
			continue;
		weir_arguments_addf(&arguments, "%s:%ju", weir_view_name(view), (uintmax_t)second);
		weir_arguments_addf(&arguments, "%d", WEIR_SUMMARY_LIFE_MS / 2);
		weir_arguments_add(&arguments, digests[WEIR_PERIOD_SECOND].bytes,
				   digests[WEIR_PERIOD_SECOND].size);
	}
	WEIR_TRY(weir_redis_run(redis, script, &arguments, 0, &reply));
	*receipt = (struct weir_receipt){weir_get_u64(&reply)};
	receipt->rules_born = weir_get_u64(&reply);
	receipt->rules_revision = weir_get_u64(&reply);
	return 0;
}
