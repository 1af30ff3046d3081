/* From a tally a CPU to one matrix and its heaviest keys. */
#include "fleet/digest.h"

#include <string.h>

#include "base/error.h"
#include "sketch/shortlist.h"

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

int weir_digest_add(struct weir_digest *digest, const struct weir_census *census, enum weir_view view,
		    const struct weir_ledger *ledger)
{
	struct weir_digest_part part = {weir_shape_folded(census->shape, WEIR_DIGEST_CELLS),
					weir_ledger_total(ledger)};

	if (digest->parts.count == WEIR_DIGEST_PARTS ||
	    (digest->parts.count && view == WEIR_VIEW_NET &&
	     memcmp(digest->net_lengths, census->net_lengths, sizeof(digest->net_lengths)) != 0))
		return 0;
	memcpy(digest->net_lengths, census->net_lengths, sizeof(digest->net_lengths));
	digest->duration = weir_max(digest->duration, ledger->duration);
	part.cells = weir_calloc(weir_shape_cells(&part.shape), sizeof(*part.cells));
	WEIR_EACH(tally, ledger)
		weir_cells_fold(&tally->shape, tally->cells, &part.shape, part.cells);
	part.heaviest.items = weir_calloc(WEIR_DIGEST_CANDIDATES, sizeof(*part.heaviest.items));

	int count = weir_ledger_heaviest(ledger, WEIR_DIGEST_CANDIDATES, part.heaviest.items);

	part.heaviest.count = count < 0 ? 0 : count;
	*WEIR_PUSH(&digest->parts) = part;
	return count < 0 ? count : 0;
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
