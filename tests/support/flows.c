#include "support/flows.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/service.h"
#include "base/units.h"
#include "support/frames.h"
#include "support/random.h"

#define MOST_PACKETS 100000000

static int parse_port(char *text, uint32_t *service, bool *any)
{
	char *suffix = strstr(text, "/any");

	*any = suffix;
	if (suffix)
		*suffix = '\0';
	return weir_parse_service(text, service);
}

static int parse_pair(struct flow *flow, const char *name, char *value)
{
	static const char *const numbers[] = {"rotate", "zipf", "size", "count", "pps"};
	uint64_t *const places[] = {&flow->rotate, &flow->zipf, &flow->packet.length, &flow->count,
				    &flow->pps};
	int number = weir_find_name(numbers, WEIR_LENGTH(numbers), name);

	if (number >= 0)
		return weir_parse_integer(value, name, 1, MOST_PACKETS, places[number]);
	if (strcmp(name, "src") == 0)
		return weir_parse_prefix(value, &flow->sources);
	if (strcmp(name, "dst") == 0)
		return weir_parse_address(value, &flow->packet.destination);
	if (strcmp(name, "sport") == 0)
		return parse_port(value, &flow->packet.sport, &flow->any_sport);
	if (strcmp(name, "dport") == 0)
		return parse_port(value, &flow->packet.dport, &flow->any_dport);
	if (strcmp(name, "start") == 0)
		return weir_parse_duration(value, &flow->start);
	if (strcmp(name, "flags") != 0)
		return weir_bad_input("a flow has no \"%s\"", name);
	for (char *plus; (plus = strchr(value, '+'));)
		*plus = ',';
	return weir_parse_tcp_flags(value, &flow->packet.tcp_flags);
}

int flow_parse(struct flow *flow, const char *text)
{
	WEIR_AUTO_FREE char *copy = weir_strdup(text);

	*flow = (struct flow){.count = 1};
	for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
		const char *name = strsep(&value, "=");

		WEIR_TRY(value ? parse_pair(flow, name, value)
			       : weir_bad_input("\"%s\" lacks a value", name));
	}
	return 0;
}

static uint64_t next_time(const struct flow *flow)
{
	return flow->start + flow->sent * WEIR_SECOND / (flow->pps ? flow->pps : flow->count);
}

struct flow *flows_next(struct flow *flows, size_t count, uint64_t *random, struct weir_packet *packet,
			uint64_t *time)
{
	struct flow *first = NULL;

	for (struct flow *flow = flows; flow < flows + count; flow++)
		if (flow->sent < flow->count && (!first || next_time(flow) < next_time(first)))
			first = flow;
	if (!first)
		return NULL;
	*time = next_time(first);
	*packet = first->packet;
	if (first->rotate)
		packet->source = address_after(&first->sources.address, first->sent % first->rotate);
	else if (first->zipf)
		packet->source = address_after(&first->sources.address, random_zipf(random, first->zipf, 1));
	else
		packet->source = random_address(random, &first->sources);
	if (first->any_sport)
		packet->sport |= WEIR_SERVICE_PORT | (1024 + random_below(random, 64512));
	if (first->any_dport)
		packet->dport |= WEIR_SERVICE_PORT | (1024 + random_below(random, 64512));
	first->sent++;
	return first;
}
