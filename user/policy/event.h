/* What the automatic limits report. */
#pragma once

#include "base/json.h"
#include "base/text.h"
#include "weir/rules.h"

enum weir_event_kind {
	WEIR_EVENT_TRIGGER,
	WEIR_EVENT_RENEW,
	WEIR_EVENT_RELEASE,
	WEIR_EVENT_ADOPT, /* The rule was there before this run. */
	WEIR_EVENT_FULL,  /* The key is over its limit, and the cap on rules is reached. */
	WEIR_EVENT_KINDS,
};

struct weir_event {
	enum weir_event_kind kind;
	uint64_t time;				  /* On the planes' clock. */
	const struct weir_conviction *conviction; /* With the latest evidence. */
	uint64_t dropped;
	const char *reason; /* Of a release: "expired", "removed" or "unconfigured". */
};

/* The busiest second of one view, by packets and by bytes. */
struct weir_peak {
	struct weir_key packets_key, bytes_key;
	struct weir_counts counts;
};

const char *weir_event_name(enum weir_event_kind kind);
struct weir_label weir_conviction_key(const struct weir_conviction *conviction);
/* The limit, the evidence and any learned normal, as fields to join to an object. */
json_t *weir_conviction_json(const struct weir_conviction *conviction);
json_t *weir_event_json(const struct weir_event *event, uint64_t wall_time);
json_t *weir_peak_json(const struct weir_peak *peak, enum weir_view view,
		       const uint32_t net_lengths[WEIR_FAMILIES]);
