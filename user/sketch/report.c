#include "sketch/report.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/view.h"
#include "sketch/merge.h"

static int refuse_untracked(const struct weir_census *census, enum weir_view view)
{
	if (census->mode == WEIR_MODE_OFFLINE || view == WEIR_VIEW_TEXT)
		return weir_bad_input("%s has no %s view; choose from %s with --view", census->name,
				      weir_view_name(view), weir_format_views(census->tracked).text);
	return weir_bad_input("%s does not track the %s view; add it with `weir attach %s --track %s`",
			      census->name, weir_view_name(view), census->name,
			      weir_format_views(census->tracked | 1U << view).text);
}

int weir_report_init(struct weir_report *report, const struct weir_snapshot *snapshot, enum weir_view view)
{
	double error = 0, slack = 0;

	*report = (struct weir_report){.view = view};
	WEIR_EACH(census, snapshot) {
		const struct weir_ledger *ledger = &census->ledgers[view];

		if (!(census->tracked >> view & 1))
			return refuse_untracked(census, view);
		if (view == WEIR_VIEW_NET && census != snapshot->items &&
		    memcmp(report->net_lengths, census->net_lengths, sizeof(report->net_lengths)) != 0)
			return weir_bad_input(
				"%s and %s count networks of different lengths; look at one at a time",
				snapshot->items->name, census->name);
		memcpy(report->net_lengths, census->net_lengths, sizeof(report->net_lengths));
		report->duration = weir_max(report->duration, ledger->duration);
		report->delta = fmax(report->delta, exp(-(double)census->shape.depth));
		WEIR_EACH(tally, ledger) {
			WEIR_TRY(weir_counts_add_checked(&report->total, tally->total));
			error += (double)tally->total.packets / (double)weir_shape_width(&tally->shape);
			slack += (double)tally->slack;
		}
	}
	if (view == WEIR_VIEW_TEXT)
		report->distinct = weir_min(weir_snapshot_distinct(snapshot), report->total.packets);
	report->error_packets = (uint64_t)fmin(ceil(M_E * error) + slack, 0x1p63);
	return 0;
}

void weir_report_free(struct weir_report *report)
{
	free(report->items);
	*report = (struct weir_report){0};
}
