/* Digests as bytes. */
#include <string.h>

#include "base/error.h"
#include "base/sealed.h"
#include "fleet/digest.h"

#define COARSEST 24
#define RATIO_BITS 8

static const struct weir_format format = {"WEIRDGST", "fleet digest", 1, WEIR_LARGEST_DIGEST};

static uint64_t units_of(uint64_t count, uint64_t unit)
{
	return count / unit + (count % unit != 0);
}

/* Cells are in units of a part of the mean cell. Bytes go as their distance from what the packets suggest. */
static void put_cells(struct weir_writer *writer, const struct weir_digest_part *part,
		      const struct weir_shape *shape, uint32_t coarseness)
{
	WEIR_AUTO_FREE struct weir_counts *cells = weir_calloc(weir_shape_cells(shape), sizeof(*cells));
	uint32_t shift = !coarseness ? 63 : shape->width_bits + (coarseness == 1 ? 3 : 2);
	struct weir_counts unit = {weir_max(part->total.packets >> shift, 1),
				   weir_max(part->total.bytes >> shift, 1)};
	uint64_t ratio = (part->total.bytes / unit.bytes << RATIO_BITS) /
			 weir_max(part->total.packets / unit.packets, 1);

	weir_cells_fold(&part->shape, part->cells, shape, cells);
	weir_put_counts(writer, unit);
	weir_put_number(writer, ratio);
	for (size_t i = 0; i < weir_shape_cells(shape); i++) {
		cells[i] = weir_counts_lesser(cells[i], part->total);
		cells[i].packets = units_of(cells[i].packets, unit.packets);
		weir_put_number(writer, cells[i].packets);
	}
	for (size_t i = 0; i < weir_shape_cells(shape); i++) {
		uint64_t distance =
			units_of(cells[i].bytes, unit.bytes) - (cells[i].packets * ratio >> RATIO_BITS);

		weir_put_number(writer, distance << 1 ^ -(distance >> 63));
	}
}

static uint64_t scaled(uint64_t units, uint64_t unit, uint64_t most)
{
	uint64_t count;

	return __builtin_mul_overflow(units, unit, &count) ? most : weir_min(count, most);
}

/* Nearly every cell is one byte, and a report of a large fleet reads millions. */
static inline uint64_t get_cell(struct weir_reader *reader)
{
	if (WEIR_UNLIKELY(!reader->left || *reader->bytes >= 0x80))
		return weir_get_number(reader, UINT64_MAX);
	reader->left--;
	return *reader->bytes++;
}

static void get_cells(struct weir_reader *reader, const struct weir_shape *sent, struct weir_tally *tally)
{
	WEIR_AUTO_FREE uint64_t *packets =
		weir_must(reallocarray(NULL, weir_shape_cells(sent), sizeof(*packets)));
	struct weir_counts total = tally->total;
	struct weir_counts unit = weir_get_counts(reader, weir_counts_sum(total, (struct weir_counts){1, 1}));
	uint64_t ratio = weir_get_number(reader, UINT64_MAX);

	tally->slack = scaled(weir_excess(unit.packets, 1), weir_shape_width(sent) >> tally->shape.width_bits,
			      total.packets);
	for (size_t i = 0; i < weir_shape_cells(sent); i++)
		packets[i] = get_cell(reader);
	/* A new page that is read before it is written faults twice. */
	memset(tally->cells, 0, weir_shape_cells(&tally->shape) * sizeof(*tally->cells));
	for (size_t i = 0; i < weir_shape_cells(sent); i++) {
		uint64_t zigzag = get_cell(reader);
		uint64_t bytes = (packets[i] * ratio >> RATIO_BITS) + (zigzag >> 1 ^ -(zigzag & 1));
		struct weir_counts *cell = &tally->cells[weir_folded_cell(sent, &tally->shape, i)];

		cell->packets += scaled(packets[i], unit.packets, total.packets - cell->packets);
		cell->bytes += scaled(bytes, unit.bytes, total.bytes - cell->bytes);
	}
}

static uint64_t home_of(const struct weir_secret *secret, const struct weir_key *key)
{
	return weir_bucket_of(weir_hash(secret, key));
}

static int compare_homes(const void *a, const void *b, void *secret)
{
	return (int)home_of(secret, a) - (int)home_of(secret, b);
}

/* By bucket, as a tally lists them. */
static void put_candidates(struct weir_writer *writer, const struct weir_digest_part *part, size_t most)
{
	WEIR_AUTO_FREE struct weir_candidate *chosen = weir_calloc(most + 1, sizeof(*chosen));
	struct weir_secret secret = weir_secret_of(part->shape.seed);
	uint16_t sizes[WEIR_BUCKETS] = {0};
	size_t count = 0;

	WEIR_EACH(candidate, &part->heaviest)
		if (count < most && sizes[home_of(&secret, &candidate->key)]++ < WEIR_LEAST_ROOM)
			chosen[count++] = *candidate;
	qsort_r(chosen, count, sizeof(*chosen), compare_homes, &secret);
	weir_put_number(writer, count);
	for (size_t i = 0; i < count; i++) {
		struct weir_counts at_least = weir_counts_lesser(chosen[i].at_least, part->total);

		weir_put_key(writer, &chosen[i].key);
		weir_put_counts(writer, at_least);
		weir_put_counts(writer, weir_counts_since(weir_counts_lesser(chosen[i].at_most, part->total),
							  at_least));
	}
}

static int get_candidates(struct weir_reader *reader, size_t most, struct weir_tally *tally)
{
	struct weir_secret secret = weir_secret_of(tally->shape.seed);
	size_t count = weir_get_number(reader, most);
	uint32_t listed = 0, home = 0;

	WEIR_TRY(weir_tally_reserve(tally, count));
	for (; listed < count && !reader->failed; listed++) {
		struct weir_candidate *candidate = &tally->candidates[listed];

		*candidate = (struct weir_candidate){weir_get_key(reader)};
		candidate->at_least = weir_get_counts(reader, tally->total);
		candidate->at_most = weir_counts_sum(
			candidate->at_least,
			weir_get_counts(reader, weir_counts_since(tally->total, candidate->at_least)));

		uint64_t own = home_of(&secret, &candidate->key);

		while (home < own)
			tally->starts[++home] = listed;
		tally->starts[home + 1] = listed;
		reader->failed |= home != own || listed - tally->starts[home] == WEIR_LEAST_ROOM ||
				  weir_tally_find_in(tally, home, &candidate->key);
	}
	while (home < WEIR_BUCKETS)
		tally->starts[++home] = listed;
	return 0;
}

static void put_digest(struct weir_writer *writer, const struct weir_digest *digest, uint32_t coarseness)
{
	uint32_t halvings = weir_excess(coarseness, 2);

	weir_put_number(writer, digest->duration);
	weir_put_number(writer, digest->net_lengths[WEIR_IPV4]);
	weir_put_number(writer, digest->net_lengths[WEIR_IPV6]);
	weir_put_number(writer, digest->parts.count);
	WEIR_EACH(part, &digest->parts) {
		struct weir_shape shape =
			weir_shape_folded(part->shape, weir_shape_cells(&part->shape) >> halvings);

		weir_put_number(writer, shape.width_bits);
		weir_put_number(writer, shape.folded_bits);
		weir_put_number(writer, shape.depth);
		weir_put_u64(writer, shape.seed);
		weir_put_counts(writer, part->total);
		put_cells(writer, part, &shape, coarseness);
		put_candidates(writer, part,
			       WEIR_DIGEST_CANDIDATES / digest->parts.count >>
				       (coarseness - (halvings + 1) / 2));
	}
}

static int get_part(struct weir_reader *reader, size_t most_cells, size_t most_candidates,
		    struct weir_ledger *ledger)
{
	struct weir_shape sent = {weir_get_number(reader, WEIR_MAX_WIDTH_BITS)};

	sent.folded_bits = weir_get_number(reader, WEIR_MAX_WIDTH_BITS - sent.width_bits);
	sent.depth = weir_get_number(reader, WEIR_MAX_DEPTH);
	sent.seed = weir_get_u64(reader);
	reader->failed |= !sent.width_bits || !sent.depth || weir_shape_cells(&sent) > WEIR_DIGEST_CELLS;
	if (reader->failed)
		return 0;
	struct weir_tally *tally = weir_must(weir_ledger_append(ledger));
	struct weir_shape kept = weir_shape_folded(sent, most_cells);

	WEIR_TRY(weir_tally_init(tally, &kept));
	tally->total = weir_get_counts(reader, (struct weir_counts){WEIR_MOST_COUNTED, WEIR_MOST_COUNTED});
	get_cells(reader, &sent, tally);
	return get_candidates(reader, most_candidates, tally);
}

int weir_get_digest(struct weir_reader *reader, size_t most_cells, enum weir_view view,
		    struct weir_census *census)
{
	struct weir_ledger *ledger = &census->ledgers[view];

	ledger->duration = weir_get_number(reader, UINT64_MAX);
	census->net_lengths[WEIR_IPV4] = weir_get_number(reader, 32);
	census->net_lengths[WEIR_IPV6] = weir_get_number(reader, 128);

	size_t parts = weir_get_number(reader, WEIR_DIGEST_PARTS);

	for (size_t i = 0; i < parts && !reader->failed; i++)
		WEIR_TRY(get_part(reader, most_cells / parts, WEIR_DIGEST_CANDIDATES / parts, ledger));
	reader->failed |= !parts || reader->left;
	return 0;
}

int weir_digest_open(const char *name, struct weir_reader sealed, size_t most_cells, enum weir_view view,
		     struct weir_census *census)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};

	WEIR_TRY(weir_unseal(&format, name, sealed.bytes, sealed.left, &body));

	struct weir_reader reader = {body.bytes, body.size};

	WEIR_TRY(weir_get_digest(&reader, most_cells, view, census));
	return reader.failed ? weir_sealed_damaged(&format, name, "it does not decode") : 0;
}

int weir_digest_seal(const struct weir_digest *digest, size_t budget, uint32_t *coarseness,
		     struct weir_writer *sealed)
{
	for (*coarseness = weir_excess(*coarseness, 1); *coarseness <= COARSEST; ++*coarseness) {
		WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};

		put_digest(&body, digest, *coarseness);
		if (body.size > format.largest)
			continue;
		sealed->size = 0;
		WEIR_TRY(weir_seal(&format, &body, sealed));
		if (sealed->size <= budget)
			return 0;
	}
	return weir_fail(EMSGSIZE,
			 "%zu interfaces do not fit in a summary; raise ?upload= in the fleet's URL",
			 digest->parts.count);
}
