#include "policy/guards.h"

#include <glob.h>
#include <linux/nexthop.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <pthread.h>
#include <string.h>
#include <utmpx.h>

#include "base/error.h"
#include "dataplane/netlink.h"

/* Only the command that runs in a session sees its variables, so no later one could tell that it ended. */
#define SESSION_GUARD_LIFE (WEIR_SECOND * 3600 * 12)
#define WIDEST_IPV4 8
#define WIDEST_IPV6 16
#define LOGIN "an address that a user is logged in from"

static void add_guard(struct weir_book *guards, struct weir_key address, const char *role, uint64_t expires)
{
	struct weir_prefix given = weir_host_prefix(&address), host = weir_prefix_unmapped(&given);

	weir_book_add(guards, &(struct weir_decree){
				      .action = WEIR_ACTION_GUARD,
				      .origin = expires == WEIR_NEVER ? WEIR_ORIGIN_AUTO : WEIR_ORIGIN_MANUAL,
				      .selector = weir_selector_of_source(&host),
				      .expires = expires,
				      .comment = (char *)role,
			      });
}

/* The text may go on after the address: with a zone, a port or a comment. */
static void add_spelled(struct weir_book *guards, const char *text, const char *role, uint64_t expires)
{
	struct weir_label word;
	struct weir_key address;

	text += strspn(text, " \t");
	snprintf(word.text, sizeof(word.text), "%.*s", (int)strcspn(text, " \t\r\n%#;"), text);
	if (weir_scan_address(word.text, &address))
		add_guard(guards, address, role, expires);
}

static void add_raw(struct weir_book *guards, const void *bytes, size_t size, const char *role)
{
	if (size == sizeof(struct in_addr) || size == sizeof(struct in6_addr))
		add_guard(guards,
			  weir_address_of_bytes(size == sizeof(struct in_addr) ? AF_INET : AF_INET6, bytes),
			  role, WEIR_NEVER);
}

static int add_own_address(const struct nlmsghdr *message, void *guards)
{
	const struct nlattr *attributes[IFA_MAX + 1] = {0};

	weir_netlink_message_attributes(message, sizeof(struct ifaddrmsg), attributes,
					WEIR_LENGTH(attributes));
	/* On a point-to-point link the first is the peer's, which is a gateway. */
	for (int type = IFA_ADDRESS; type <= IFA_LOCAL; type++)
		if (attributes[type])
			add_raw(guards, mnl_attr_get_payload(attributes[type]),
				mnl_attr_get_payload_len(attributes[type]), "an address of this host");
	return MNL_CB_OK;
}

static void add_next_hop(struct weir_book *guards, const struct nlattr *const *attributes)
{
	for (int type = RTA_GATEWAY; type <= RTA_VIA; type += RTA_VIA - RTA_GATEWAY) {
		size_t skipped = type == RTA_VIA ? sizeof(struct rtvia) : 0;

		if (attributes[type])
			add_raw(guards, (const char *)mnl_attr_get_payload(attributes[type]) + skipped,
				mnl_attr_get_payload_len(attributes[type]) - skipped, "a gateway");
	}
}

static int add_gateways(const struct nlmsghdr *message, void *state)
{
	const struct nlattr *route[RTA_MAX + 1] = {0};
	struct weir_book *guards = state;

	weir_netlink_message_attributes(message, sizeof(struct rtmsg), route, WEIR_LENGTH(route));
	add_next_hop(guards, route);

	const struct rtnexthop *hop =
		route[RTA_MULTIPATH] ? mnl_attr_get_payload(route[RTA_MULTIPATH]) : NULL;

	for (int left = hop ? mnl_attr_get_payload_len(route[RTA_MULTIPATH]) : 0;
	     left > 0 && RTNH_OK(hop, left); left -= RTNH_ALIGN(hop->rtnh_len), hop = RTNH_NEXT(hop)) {
		const struct nlattr *attributes[RTA_MAX + 1] = {0};

		weir_netlink_attributes(RTNH_DATA(hop), hop->rtnh_len - sizeof(*hop), attributes,
					WEIR_LENGTH(attributes));
		add_next_hop(guards, attributes);
	}
	/* A router's million routes have few gateways. */
	if (guards->count == guards->capacity && guards->count >= 1024)
		weir_book_settle(guards, 0);
	return MNL_CB_OK;
}

/* With nexthop_compat_mode off, a route that uses such an object does not show its gateway. */
static int add_next_hop_object(const struct nlmsghdr *message, void *guards)
{
	const struct nlattr *attributes[NHA_MAX + 1] = {0};

	weir_netlink_message_attributes(message, sizeof(struct nhmsg), attributes, WEIR_LENGTH(attributes));
	if (attributes[NHA_GATEWAY])
		add_raw(guards, mnl_attr_get_payload(attributes[NHA_GATEWAY]),
			mnl_attr_get_payload_len(attributes[NHA_GATEWAY]), "a gateway");
	return MNL_CB_OK;
}

/* Adds the address that follows `label` at the start of a line, in each regular file of a pattern. */
static void add_from_files(struct weir_book *guards, const char *pattern, const char *label, const char *role)
{
	glob_t found = {0};
	char line[512];

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		/* logind keeps a FIFO beside each session, which a reader would wait on. */
		WEIR_AUTO_FCLOSE FILE *file =
			strstr(found.gl_pathv[i], ".ref") ? NULL : fopen(found.gl_pathv[i], "re");

		while (file && fgets(line, sizeof(line), file))
			if (strncmp(line, label, strlen(label)) == 0)
				add_spelled(guards, line + strlen(label), role, WEIR_NEVER);
	}
	globfree(&found);
}

static void add_logins(struct weir_book *guards, uint64_t now)
{
	static const char *const variables[] = {"SSH_CONNECTION", "SSH_CLIENT"};
	/* The process has one place in utmp, and one buffer. */
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	setutxent();
	for (const struct utmpx *entry; (entry = getutxent());) {
		const int32_t *address = entry->ut_addr_v6;
		struct weir_label host;

		if (entry->ut_type != USER_PROCESS)
			continue;
		snprintf(host.text, sizeof(host.text), "%.60s", entry->ut_host);
		add_spelled(guards, host.text, LOGIN, WEIR_NEVER);
		if (address[0])
			add_raw(guards, address, address[1] || address[2] || address[3] ? 16 : 4, LOGIN);
	}
	endutxent();
	pthread_mutex_unlock(&mutex);
	/* Newer systems have no utmp, and a session without a terminal is not in it. */
	add_from_files(guards, "/run/systemd/sessions/*", "REMOTE_HOST=", LOGIN);
	for (size_t i = 0; i < WEIR_LENGTH(variables); i++) {
		const char *value = getenv(variables[i]);

		if (value)
			add_spelled(guards, value, LOGIN, now + SESSION_GUARD_LIFE);
	}
}

static int dump(uint16_t type, size_t header_size, mnl_cb_t each, struct weir_book *guards)
{
	static const struct rtmsg every_family;
	int error;

	do
		error = weir_netlink_ask(type, true, &every_family, header_size, each, guards);
	while (error == -EINTR);
	return error;
}

int weir_guards_find(struct weir_book *guards, uint64_t now)
{
	add_logins(guards, now);
	/* Behind systemd-resolved's stub, the real resolvers are in the second file. */
	add_from_files(guards, "{/etc,/run/systemd/resolve}/resolv.conf", "nameserver", "a resolver");
	WEIR_TRY(dump(RTM_GETADDR, sizeof(struct ifaddrmsg), add_own_address, guards));
	WEIR_TRY(dump(RTM_GETROUTE, sizeof(struct rtmsg), add_gateways, guards));
	WEIR_TRY(dump(RTM_GETNEXTHOP, sizeof(struct nhmsg), add_next_hop_object, guards));
	return weir_book_settle(guards, now);
}

static bool is_too_wide(const struct weir_prefix *prefix)
{
	return prefix->length < (prefix->address.family == WEIR_IPV4 ? WIDEST_IPV4 : WIDEST_IPV6);
}

int weir_guards_check(const struct weir_book *guards, const struct weir_decree *decree)
{
	const struct weir_selector *selector = &decree->selector;
	bool by_source = weir_selector_has(selector, WEIR_FIELD_SOURCE);
	const struct weir_prefix *extent = by_source ? &selector->source : &selector->destination;

	/* What has no source of its own needs no refusal: the packet path spares the guards. */
	if (decree->forced || decree->action == WEIR_ACTION_ALLOW ||
	    !(by_source || selector->given == 1U << WEIR_FIELD_DESTINATION))
		return 0;
	if (is_too_wide(extent))
		return weir_bad_input("%s is wider than /%d; add --force if you mean that",
				      weir_format_prefix(extent).text,
				      extent->address.family == WEIR_IPV4 ? WIDEST_IPV4 : WIDEST_IPV6);
	WEIR_EACH(guard, guards)
		if (by_source && weir_prefix_contains(extent, &guard->selector.source.address))
			return weir_bad_input("%s covers %s, %s; add --force to drop it too",
					      weir_format_prefix(extent).text,
					      weir_format_address(&guard->selector.source.address).text,
					      guard->comment);
	return 0;
}
