/* From a tally a CPU to one matrix and its heaviest keys. */
#include "fleet/digest.h"

#include <string.h>

#include "base/keymap.h"

/* A key below this part of its own CPU's traffic is not nominated by it. That leaves out a flood's strays. */
#define STRAY (1.0 / (16 * WEIR_DIGEST_CANDIDATES))

struct weir_shape weir_shape_folded(struct weir_shape shape, size_t most_cells)
{
	for (; weir_shape_cells(&shape) > most_cells && shape.width_bits > 1; shape.width_bits--)
		shape.folded_bits++;
	return shape;
}

void weir_cells_fold(const struct weir_shape *wide, const struct weir_counts *cells,
		     const struct weir_shape *narrow, struct weir_counts *sums)
{
	size_t width = weir_shape_width(narrow);

	for (size_t first = 0; first < weir_shape_cells(wide); first += width) {
		struct weir_counts *row = sums + weir_folded_cell(wide, narrow, first);

		for (size_t column = 0; column < width; column++)
			weir_counts_add(&row[column], cells[first + column]);
	}
}

static double weight_of(struct weir_counts counts, const struct weir_counts *total)
{
	return (double)counts.packets / (double)(total->packets + 1) +
	       (double)counts.bytes / (double)(total->bytes + 1);
}

static int compare_heaviest_first(const void *first, const void *second, void *total)
{
	double a = weight_of(((const struct weir_candidate *)first)->at_least, total);
	double b = weight_of(((const struct weir_candidate *)second)->at_least, total);

	return (a < b) - (a > b);
}

static void nominate(struct weir_digest_part *part, struct weir_keymap *places,
		     const struct weir_tally *tally)
{
	for (size_t i = 0; i < weir_tally_candidate_count(tally); i++) {
		const struct weir_candidate *candidate = &tally->candidates[i];

		if (weight_of(candidate->at_least, &tally->total) < STRAY)
			continue;
		uint32_t *place = weir_must(weir_keymap_insert(places, &candidate->key));

		if (!*place) {
			*WEIR_PUSH(&part->heaviest) = (struct weir_candidate){candidate->key};
			*place = part->heaviest.count;
		}
		weir_counts_add(&part->heaviest.items[*place - 1].at_least, candidate->at_least);
	}
}

/* The sum of each CPU's bounds is tighter than the bound of the summed matrix. */
static void bound(struct weir_digest_part *part, const struct weir_ledger *ledger)
{
	struct weir_secret secret = weir_secret_of(part->shape.seed);

	WEIR_EACH(candidate, &part->heaviest)
		*candidate = (struct weir_candidate){candidate->key};
	WEIR_EACH(tally, ledger) {
		WEIR_EACH(candidate, &part->heaviest) {
			struct weir_candidate own = weir_tally_bounds(tally, &candidate->key,
								      weir_hash(&secret, &candidate->key));

			weir_counts_add(&candidate->at_least, own.at_least);
			weir_counts_add(&candidate->at_most, own.at_most);
		}
	}
}

bool weir_digest_add(struct weir_digest *digest, const struct weir_census *census, enum weir_view view,
		     const struct weir_ledger *ledger)
{
	WEIR_CLEANUP(weir_keymap_free) struct weir_keymap places = {0};
	struct weir_digest_part part = {weir_shape_folded(census->shape, WEIR_DIGEST_CELLS)};

	if (digest->parts.count == WEIR_DIGEST_PARTS ||
	    (digest->parts.count && view == WEIR_VIEW_NET &&
	     memcmp(digest->net_lengths, census->net_lengths, sizeof(digest->net_lengths)) != 0))
		return false;
	memcpy(digest->net_lengths, census->net_lengths, sizeof(digest->net_lengths));
	digest->duration = weir_max(digest->duration, ledger->duration);
	part.cells = weir_calloc(weir_shape_cells(&part.shape), sizeof(*part.cells));
	part.heaviest.items = weir_grow(NULL, &part.heaviest.capacity, sizeof(*part.heaviest.items));
	WEIR_EACH(tally, ledger) {
		weir_cells_fold(&tally->shape, tally->cells, &part.shape, part.cells);
		weir_counts_add(&part.total, tally->total);
		nominate(&part, &places, tally);
	}
	qsort_r(part.heaviest.items, part.heaviest.count, sizeof(*part.heaviest.items),
		compare_heaviest_first, &part.total);
	part.heaviest.count = weir_min(part.heaviest.count, WEIR_DIGEST_CANDIDATES);
	bound(&part, ledger);
	*WEIR_PUSH(&digest->parts) = part;
	return true;
}

void weir_digest_free(struct weir_digest *digest)
{
	WEIR_EACH(part, &digest->parts) {
		free(part->cells);
		free(part->heaviest.items);
	}
	free(digest->parts.items);
	*digest = (struct weir_digest){0};
}
