#include "dataplane/survey.h"

#include <linux/if_link.h>
#include <linux/rtnetlink.h>
#include <string.h>

#include "base/error.h"
#include "dataplane/netlink.h"

static uint32_t number_of(const struct nlattr *attribute)
{
	if (!attribute)
		return 0;
	return mnl_attr_get_payload_len(attribute) == 1 ? mnl_attr_get_u8(attribute)
							: mnl_attr_get_u32(attribute);
}

static void unpack(const struct nlattr *nest, const struct nlattr **table, size_t count)
{
	if (nest)
		weir_netlink_attributes(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), table,
					count);
}

static int fill_profile(const struct nlmsghdr *message, void *survey)
{
	const struct ifinfomsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *link[IFLA_MAX + 1] = {0}, *info[IFLA_INFO_MAX + 1] = {0};
	const struct nlattr *bond[IFLA_BOND_MAX + 1] = {0};
	struct weir_profile *profile = weir_survey_find(survey, header->ifi_index);

	if (!profile)
		return MNL_CB_OK;
	weir_netlink_message_attributes(message, sizeof(*header), link, WEIR_LENGTH(link));
	unpack(link[IFLA_LINKINFO], info, WEIR_LENGTH(info));
	if (info[IFLA_INFO_KIND])
		snprintf(profile->kind, sizeof(profile->kind), "%s", mnl_attr_get_str(info[IFLA_INFO_KIND]));
	if (strcmp(profile->kind, "bond") == 0)
		unpack(info[IFLA_INFO_DATA], bond, WEIR_LENGTH(bond));
	profile->up = header->ifi_flags & IFF_UP;
	profile->mtu = number_of(link[IFLA_MTU]);
	/* What the kernel gives for a veth is its peer. */
	if (strcmp(profile->kind, "veth") == 0)
		profile->netdev.lower = 0;
	profile->bond_mode = number_of(bond[IFLA_BOND_MODE]);
	profile->bond_hash = number_of(bond[IFLA_BOND_XMIT_HASH_POLICY]);
	return MNL_CB_OK;
}

int weir_survey_take(struct weir_survey *survey)
{
	WEIR_CLEANUP(weir_netdevs_free) struct weir_netdevs netdevs = {0};
	int error;

	WEIR_TRY(weir_netdevs_list(&netdevs));
	WEIR_EACH(netdev, &netdevs)
		*WEIR_PUSH(survey) = (struct weir_profile){*netdev};
	do
		error = weir_netlink_ask_links(0, NULL, fill_profile, survey);
	while (error == -EINTR);
	return error;
}

struct weir_profile *weir_survey_find(const struct weir_survey *survey, int index)
{
	WEIR_EACH(profile, survey)
		if (profile->netdev.index == index)
			return profile;
	return NULL;
}

void weir_survey_free(struct weir_survey *survey)
{
	free(survey->items);
	*survey = (struct weir_survey){0};
}
