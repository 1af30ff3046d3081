/* The metrics of the process, of the traffic and of its heaviest keys. */
#include "daemon/metrics.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/view.h"
#include "daemon/hooks.h"
#include "daemon/slices.h"
#include "dataplane/netdev.h"
#include "engine/reading.h"
#include "sketch/report.h"

#define TOP_KEYS 10
#define TOP_WINDOW (10 * WEIR_SECOND)
/* Each --last cuts a slice, and each slice takes memory to rank. */
#define TOP_SLICES 12

static void expose_gaps(struct weir_exposition *out, const struct weir_vitals *vitals)
{
	uint64_t count = 0;

	weir_expose_family(out, "weir_tick_interval_seconds", "histogram",
			   "Time from one round of decisions to the next.");
	out->family = "weir_tick_interval_seconds_bucket";
	for (size_t i = 0; i < WEIR_GAP_BUCKETS; i++) {
		struct weir_label bound = {"+Inf"};

		if (i + 1 < WEIR_GAP_BUCKETS)
			snprintf(bound.text, sizeof(bound.text), "%g", (double)WEIR_GAP_BOUNDS[i] / 1000);
		count += vitals->gaps[i];
		weir_expose_count(out, WEIR_LABELS("le", bound.text), count);
	}
	out->family = "weir_tick_interval_seconds_sum";
	weir_expose_real(out, NULL, (double)vitals->gap_sum / WEIR_SECOND);
	out->family = "weir_tick_interval_seconds_count";
	weir_expose_count(out, NULL, count);
}

void weir_metrics_of_run(struct weir_exposition *out, const struct weir_vitals *vitals)
{
	static const char *const results[WEIR_HOOK_RESULTS] = {"ok", "failed", "timeout", "skipped"};

	weir_expose_family(out, "weir_build_info", "gauge", "Always 1, with the version of weir.");
	weir_expose_count(out, WEIR_LABELS("version", WEIR_VERSION), 1);
	weir_expose_gauge(out, "weir_enforcing",
			  "1 if automatic rules drop packets, 0 if they are only reported.",
			  vitals->enforcing);
	weir_expose_gauge(out, "weir_auto_rules", "Keys under an automatic rule, enforced or not.",
			  vitals->cases);
	weir_expose_gauge(out, "weir_auto_rules_capacity", "The cap on automatic rules.", vitals->max_rules);
	weir_expose_gauge(out, "weir_config_last_reload_successful", "0 if the last reload was refused.",
			  !vitals->reload_failed);
	weir_expose_gauge(out, "weir_state_last_save_successful", "0 while some rules cannot be saved.",
			  !*vitals->state_failing);
	weir_expose_family(out, "weir_events_total", "counter", "Events of the automatic limits.");
	for (enum weir_event_kind kind = 0; kind < WEIR_EVENT_KINDS; kind++)
		weir_expose_count(out, WEIR_LABELS("event", weir_event_name(kind)), vitals->events[kind]);
	weir_expose_family(out, "weir_hooks_total", "counter",
			   "Events given to the hook, by what became of them.");
	for (size_t result = 0; result < WEIR_HOOK_RESULTS; result++)
		weir_expose_count(out, WEIR_LABELS("result", results[result]), vitals->hook_results[result]);
	expose_gaps(out, vitals);
}

static void expose_attached(struct weir_exposition *out, const struct weir_names *watched,
			    const struct weir_planes *planes)
{
	weir_expose_family(out, "weir_attached", "gauge",
			   "0 for an interface that run should watch and cannot.");
	WEIR_EACH(name, watched) {
		struct weir_netdev netdev = {0};
		bool attached = false;

		weir_netdev_find(*name, &netdev);
		WEIR_EACH(plane, planes)
			attached |= plane->ifindex == netdev.index;
		weir_expose_count(out, WEIR_LABELS("interface", *name), attached);
	}
	weir_expose_family(out, "weir_interface_info", "gauge", "Always 1, with the XDP mode.");
	WEIR_EACH(plane, planes)
		weir_expose_count(
			out, WEIR_LABELS("interface", plane->name, "mode", weir_mode_name(plane->mode)), 1);
}

int weir_metrics_of_traffic(struct weir_exposition *out, const struct weir_names *watched,
			    struct weir_planes *planes)
{
	static const struct {
		const char *name, *help;
		size_t offset;
	} counters[] = {
		{"weir_packets_total", "Frames received, dropped or not.",
		 offsetof(struct weir_census, frames.packets)},
		{"weir_bytes_total", "Bytes of those frames.", offsetof(struct weir_census, frames.bytes)},
		{"weir_not_ip_packets_total", "Frames that are not IP.",
		 offsetof(struct weir_census, not_ip)},
		{"weir_malformed_packets_total", "Frames with a broken header.",
		 offsetof(struct weir_census, malformed)},
	};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot totals = {0};

	WEIR_TRY(weir_planes_read(planes, 0, &totals));
	expose_attached(out, watched, planes);
	for (size_t i = 0; i < WEIR_LENGTH(counters); i++) {
		weir_expose_family(out, counters[i].name, "counter", counters[i].help);
		WEIR_EACH(census, &totals)
			weir_expose_count(out, WEIR_LABELS("interface", census->name),
					  *(const uint64_t *)((const char *)census + counters[i].offset));
	}
	weir_expose_family(out, "weir_dropped_packets_total", "counter",
			   "Packets dropped, by their rule's origin.");
	WEIR_EACH(census, &totals)
		for (enum weir_origin origin = 0; origin < WEIR_ORIGINS; origin++)
			weir_expose_count(
				out,
				WEIR_LABELS("interface", census->name, "origin", weir_origin_name(origin)),
				census->dropped[origin]);
	weir_expose_family(out, "weir_distinct_sources", "gauge", "Estimated sources since attach or reset.");
	WEIR_EACH(census, &totals)
		weir_expose_count(out, WEIR_LABELS("interface", census->name),
				  weir_distinct_estimate(&census->distinct));
	weir_expose_family(out, "weir_sketch_epsilon", "gauge",
			   "The error bound, as a share of all packets.");
	WEIR_EACH(census, &totals)
		weir_expose_real(out, WEIR_LABELS("interface", census->name),
				 M_E / (double)weir_shape_width(&census->shape));
	weir_expose_family(out, "weir_sketch_delta", "gauge",
			   "The chance that a key's error is over the bound.");
	WEIR_EACH(census, &totals)
		weir_expose_real(out, WEIR_LABELS("interface", census->name),
				 exp(-(double)census->shape.depth));
	return 0;
}

struct reports {
	struct weir_report items[WEIR_VIEWS];
};

static void reports_free(struct reports *reports)
{
	WEIR_EACH_VIEW(view)
		weir_report_free(&reports->items[view]);
}

static uint64_t top_window(const struct weir_history *history)
{
	if (history->slices.count < TOP_SLICES)
		return TOP_WINDOW;
	const struct weir_slice *end = history->slices.items + history->slices.count;

	return weir_min(TOP_WINDOW, end[-1].end - end[-TOP_SLICES].start);
}

static int rank_view(const struct weir_history *history, enum weir_view view, struct weir_report *report)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer slices = {0};

	weir_history_write(history, view, top_window(history), &slices);
	WEIR_TRY(weir_slices_read(&slices, &snapshot));
	/* Interfaces whose networks differ in length have no ranking in common. */
	if (weir_report_init(report, &snapshot, view)) {
		*report = (struct weir_report){0};
		return 0;
	}
	return weir_report_rank(report, &snapshot, &(struct weir_ranking){TOP_KEYS});
}

static double per_second(uint64_t count, const struct weir_report *report)
{
	return (double)count * WEIR_SECOND / (double)weir_max(report->duration, 1);
}

static void expose_keys(struct weir_exposition *out, const struct weir_report *report, bool bytes)
{
	static const char *const bounds[] = {"at_least", "likely", "at_most"};

	WEIR_EACH(estimate, report) {
		const struct weir_counts counts[] = {estimate->at_least, estimate->likely, estimate->at_most};
		struct weir_label key = weir_format_key(&estimate->key, report->view, report->net_lengths);

		for (size_t i = 0; i < WEIR_LENGTH(bounds); i++)
			weir_expose_real(out,
					 WEIR_LABELS("view", weir_view_name(report->view), "key", key.text,
						     "bound", bounds[i]),
					 per_second(weir_counts_measure(counts[i], bytes), report));
	}
}

int weir_metrics_of_top(struct weir_exposition *out, const struct weir_history *history)
{
	WEIR_CLEANUP(reports_free) struct reports reports = {0};

	WEIR_EACH_VIEW(view)
		WEIR_TRY(rank_view(history, view, &reports.items[view]));
	weir_expose_family(out, "weir_top_packets_per_second", "gauge",
			   "The ten keys of each view with the most packets, over the last ten seconds.");
	WEIR_EACH_VIEW(view)
		expose_keys(out, &reports.items[view], false);
	weir_expose_family(out, "weir_top_bytes_per_second", "gauge", "The bytes of the same keys.");
	WEIR_EACH_VIEW(view)
		expose_keys(out, &reports.items[view], true);
	weir_expose_family(out, "weir_error_packets_per_second", "gauge",
			   "The error bound over the same time.");
	WEIR_EACH_VIEW(view)
		if (reports.items[view].duration)
			weir_expose_real(out, WEIR_LABELS("view", weir_view_name(view)),
					 per_second(reports.items[view].error_packets, &reports.items[view]));
	return 0;
}
