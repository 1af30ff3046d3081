/* Asks an interface's driver what it can do: through ethtool, and the netdev family of generic netlink. */
#include <linux/ethtool.h>
#include <linux/genetlink.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/ioctl.h>

#include "base/text.h"
#include "dataplane/netlink.h"
#include "dataplane/survey.h"

/* From linux/netdev.h, which is newer than the oldest headers that weir builds with. */
#define NETDEV_FAMILY "netdev"
#define NETDEV_GET_DEVICE 1
#define NETDEV_IFINDEX 1
#define NETDEV_XDP_FEATURES 3
#define XDP_FEATURE_BASIC 1
#define XDP_FEATURE_MULTI_BUFFER 32

#define FEATURES_A_BLOCK 32

static const char *const offload_names[] = {
	[WEIR_OFFLOAD_LRO] = "rx-lro",
	[WEIR_OFFLOAD_HARDWARE_GRO] = "rx-gro-hw",
	[WEIR_OFFLOAD_VLAN] = "rx-vlan-hw-parse",
	[WEIR_OFFLOAD_OUTER_VLAN] = "rx-vlan-stag-hw-parse",
};

const char *weir_offload_name(enum weir_offload offload)
{
	return offload_names[offload];
}

/* From each driver's XDP_SETUP_PROG in Linux 6.1 and 6.12. The kernel cannot be asked. */
const char *weir_profile_cost_of_swaps(const struct weir_profile *profile)
{
	static const char *const restarting[] = {"am65-cpsw-nuss", "bnxt_en",	"fec",	"fsl_dpa",
						 "fsl_dpaa2_eth",  "fsl_enetc", "gve",	"igc",
						 "netsec",	   "nicvf",	"qede", "rvu-nicpf"};

	if (weir_find_name(restarting, WEIR_LENGTH(restarting), profile->driver) >= 0)
		return "in native mode its driver restarts the queues for every change of the rules, which "
		       "loses packets";
	if (strcmp(profile->driver, "bonding") == 0)
		return "in native mode a bond leaks some megabytes for every change of the rules, and its "
		       "members do not";
	return NULL;
}

static bool ethtool(const struct weir_profile *profile, void *command)
{
	WEIR_AUTO_CLOSE int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = {.ifr_data = command};

	memcpy(request.ifr_name, profile->netdev.name, sizeof(request.ifr_name));
	return ioctl(fd, SIOCETHTOOL, &request) == 0;
}

/* A feature's bit differs between kernels. Its name does not. */
static void ask_offloads(struct weir_profile *profile)
{
	WEIR_AUTO_FREE struct ethtool_sset_info *set = weir_calloc(sizeof(*set) + sizeof(*set->data), 1);

	*set = (struct ethtool_sset_info){ETHTOOL_GSSET_INFO, .sset_mask = 1 << ETH_SS_FEATURES};
	if (!ethtool(profile, set))
		return;
	size_t count = set->data[0], blocks = (count + FEATURES_A_BLOCK - 1) / FEATURES_A_BLOCK;
	WEIR_AUTO_FREE struct ethtool_gstrings *names =
		weir_calloc(sizeof(*names) + count * ETH_GSTRING_LEN, 1);
	WEIR_AUTO_FREE struct ethtool_gfeatures *state =
		weir_calloc(sizeof(*state) + blocks * sizeof(*state->features), 1);

	*names = (struct ethtool_gstrings){ETHTOOL_GSTRINGS, ETH_SS_FEATURES, count};
	*state = (struct ethtool_gfeatures){ETHTOOL_GFEATURES, blocks};
	if (!ethtool(profile, names) || !ethtool(profile, state))
		return;
	for (size_t bit = 0; bit < count; bit++) {
		const struct ethtool_get_features_block *block = &state->features[bit / FEATURES_A_BLOCK];

		for (enum weir_offload offload = 0; offload < WEIR_OFFLOADS; offload++) {
			if (strncmp((char *)names->data + bit * ETH_GSTRING_LEN, offload_names[offload],
				    ETH_GSTRING_LEN) != 0)
				continue;
			profile->offloads |= (block->active >> bit % FEATURES_A_BLOCK & 1) << offload;
			profile->switchable_offloads |= (block->available >> bit % FEATURES_A_BLOCK & 1)
							<< offload;
		}
	}
}

struct question {
	uint16_t wanted;
	uint64_t answer;
	bool answered;
};

static int keep_answer(const struct nlmsghdr *message, void *state)
{
	struct question *question = state;
	const struct nlattr *table[NETDEV_XDP_FEATURES + 1] = {0};

	weir_netlink_message_attributes(message, GENL_HDRLEN, table, WEIR_LENGTH(table));

	const struct nlattr *found = table[question->wanted];

	question->answered = found;
	if (found)
		question->answer = mnl_attr_get_payload_len(found) == sizeof(uint16_t)
					   ? mnl_attr_get_u16(found)
					   : mnl_attr_get_u64(found);
	return MNL_CB_OK;
}

/* A request with one attribute, of whose answer one number matters. */
static bool ask_generic(uint16_t family, uint8_t command, uint16_t type, const void *value, size_t size,
			struct question *question)
{
	struct {
		struct genlmsghdr header;
		struct nlattr attribute;
		char value[GENL_NAMSIZ];
	} request = {{command, 1}, {NLA_HDRLEN + size, type}};

	memcpy(request.value, value, size);
	return weir_netlink_ask_bus(NETLINK_GENERIC, family, false, &request, GENL_HDRLEN + NLA_HDRLEN + size,
				    keep_answer, question) == 0 &&
	       question->answered;
}

static void ask_xdp_features(struct weir_profile *profile)
{
	struct question family = {CTRL_ATTR_FAMILY_ID}, features = {NETDEV_XDP_FEATURES};

	if (!ask_generic(GENL_ID_CTRL, CTRL_CMD_GETFAMILY, CTRL_ATTR_FAMILY_NAME, NETDEV_FAMILY,
			 sizeof(NETDEV_FAMILY), &family) ||
	    !ask_generic(family.answer, NETDEV_GET_DEVICE, NETDEV_IFINDEX, &profile->netdev.index,
			 sizeof(profile->netdev.index), &features))
		return;
	profile->native = features.answer & XDP_FEATURE_BASIC ? WEIR_YES : WEIR_NO;
	profile->multi_buffer = features.answer & XDP_FEATURE_MULTI_BUFFER ? WEIR_YES : WEIR_NO;
}

void weir_profile_ask_driver(struct weir_profile *profile)
{
	struct ethtool_drvinfo info = {ETHTOOL_GDRVINFO};
	struct ethtool_channels channels = {ETHTOOL_GCHANNELS};

	if (ethtool(profile, &info))
		snprintf(profile->driver, sizeof(profile->driver), "%s", info.driver);
	if (ethtool(profile, &channels)) {
		profile->combined_queues = channels.combined_count;
		profile->queues = channels.combined_count + channels.rx_count;
		profile->most_queues = channels.combined_count ? channels.max_combined : channels.max_rx;
	}
	ask_offloads(profile);
	ask_xdp_features(profile);
}
