#include "policy/event.h"

#include "base/clocks.h"
#include "base/units.h"
#include "base/view.h"
#include "policy/book.h"

const char *weir_event_name(enum weir_event_kind kind)
{
	static const char *const names[] = {"trigger", "renew", "release", "adopt", "full"};

	return names[kind];
}

struct weir_label weir_conviction_key(const struct weir_conviction *conviction)
{
	const uint32_t net_lengths[] = {conviction->net_length, conviction->net_length};

	return weir_format_key(&conviction->key, conviction->view, net_lengths);
}

static void set_count(json_t *object, const char *name, uint64_t count)
{
	json_object_set_new(object, name, json_integer(weir_json_count(count)));
}

json_t *weir_conviction_json(const struct weir_conviction *conviction)
{
	json_t *fields = json_object();

	set_count(fields, "pps_at_least", conviction->evidence.packets);
	set_count(fields, "bps_at_least", conviction->evidence.bytes * 8);
	json_object_set_new(fields, "limit", json_string(weir_format_rate(conviction->rate).text));
	if (conviction->learned) {
		set_count(fields, "normal_pps", conviction->normal.packets);
		set_count(fields, "normal_bps", conviction->normal.bits);
	}
	return fields;
}

json_t *weir_event_json(const struct weir_event *event, uint64_t wall_time)
{
	const struct weir_conviction *conviction = event->conviction;
	json_t *object = json_pack("{ss ss ss ss ss sb ss}", "event", weir_event_name(event->kind), "time",
				   weir_format_time(wall_time).text, "view", weir_view_name(conviction->view),
				   "key", weir_conviction_key(conviction).text, "action",
				   weir_action_name(conviction->action), "enforced",
				   conviction->enforced && event->kind != WEIR_EVENT_FULL, "origin",
				   weir_origin_name(conviction->origin));

	json_object_update_new(object, weir_conviction_json(conviction));
	set_count(object, "dropped", event->dropped);
	if (event->reason)
		json_object_set_new(object, "reason", json_string(event->reason));
	return object;
}

json_t *weir_peak_json(const struct weir_peak *peak, enum weir_view view,
		       const uint32_t net_lengths[WEIR_FAMILIES])
{
	return json_pack("{ss ss sI ss sI}", "view", weir_view_name(view), "key",
			 weir_format_key(&peak->packets_key, view, net_lengths).text, "pps_at_least",
			 weir_json_count(peak->counts.packets), "bps_key",
			 weir_format_key(&peak->bytes_key, view, net_lengths).text, "bps_at_least",
			 weir_json_count(peak->counts.bytes * 8));
}
