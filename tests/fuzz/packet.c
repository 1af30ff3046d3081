/* Any frame: the path stays inside it, and its shortcuts give the keys and the verdict of the full parser. */
#include "support/planes.h"

#include "engine/host.h"

#include "trip.h"

static const char *const rules[][1 + WEIR_FIELDS] = {
	{"block", "128.0.0.0/1"},
	{"block", "8000::/1"},
	{"allow", NULL, NULL, "udp/53"},
	{"block", NULL, NULL, NULL, NULL, "syn"},
};

static bool should_drop(const struct weir_packet *packet)
{
	return !packet->neighbourly && packet->sport != (WEIR_IP_UDP << 24 | WEIR_SERVICE_PORT | 53) &&
	       (packet->source.high >> 63 || packet->tcp_flags == (WEIR_TCP_PRESENT | WEIR_TCP_SYN) ||
		packet->tcp_flags == WEIR_TCP_HIDDEN);
}

static struct weir_counts first_cell(weir_env *env, const struct weir_packet *packet, enum weir_view view)
{
	struct weir_key key = weir_view_key(env, packet, view);
	struct weir_columns columns =
		weir_columns_of(weir_hash(&WEIR_SETTINGS(env)->secret, &key), WEIR_DEFAULT_WIDTH_BITS);
	uint32_t column = weir_columns_next(&columns);

	return weir_cell_value(WEIR_VIEW_ENTRY(env, cms, view, 0)->words[column],
			       &WEIR_VIEW_ENTRY(env, big, view, 0)->cells[column]);
}

/* The first byte chooses the link, and the second the MTU and how much of the frame was not captured. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct weir_plane plane;
	struct weir_counts before[WEIR_VIEWS];
	struct weir_packet packet;

	if (!plane.backend) {
		plane_on_heap(&plane, 1, &(struct weir_wishes){.views = WEIR_ALL_VIEWS, .seeded = true});
		plane_set_rules(&plane, rules, WEIR_LENGTH(rules));
	}
	if (size < 2)
		return 0;
	struct weir_frame frame = {data + 2, size - 2, size - 2 + (size_t)data[1] / 16 * 4000,
				   .mtu = data[1] % 16 * 100};
	weir_env env = {&plane, &frame};

	plane.settings.features &= ~(uint64_t)(WEIR_RAW_IP | WEIR_AGGREGATES);
	plane.settings.features |= (data[0] & 1 ? WEIR_RAW_IP : 0) | (data[0] & 2 ? WEIR_AGGREGATES : 0);
	bool parsed = weir_plane_parse(&plane, &frame, &packet) == WEIR_PARSED;

	WEIR_EACH_VIEW(view)
		before[view] = first_cell(&env, &packet, view);
	if (weir_heap_plane_drops(&plane, &frame) != (parsed && should_drop(&packet)))
		abort();
	WEIR_EACH_VIEW(view) {
		struct weir_counts added = weir_counts_since(first_cell(&env, &packet, view), before[view]);

		if (added.packets != (parsed ? packet.segments : 0) ||
		    added.bytes != (parsed ? frame.length : 0))
			abort();
	}
	return 0;
}
