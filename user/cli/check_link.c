#include "cli/check_link.h"

#include <linux/if_bonding.h>
#include <net/if_arp.h>
#include <string.h>

#include "base/text.h"

/* A 4 KB page, less XDP's headroom, the kernel's tail, a link header with one tag, and the FCS. */
#define MTU_OF_ONE_BUFFER 3498

/* Drivers with native XDP in Linux 6.1, for kernels that cannot be asked. */
static const char *const native_drivers[] = {
	"atlantic",	 "bnxt_en",    "bonding",   "cpsw",	 "cpsw-switch", "ena",	     "fsl_dpa",
	"fsl_dpaa2_eth", "fsl_enetc",  "funeth",    "hv_netvsc", "i40e",	"ice",	     "igb",
	"igc",		 "ixgbe",      "ixgbevf",   "mana",	 "mlx4_en",	"mlx5_core", "mtk_soc_eth",
	"mvneta",	 "mvpp2",      "netsec",    "nfp",	 "nfp_netvf",	"nicvf",     "qede",
	"rvu-nicpf",	 "sfc",	       "sfc_siena", "st_gmac",	 "st_mac100",	"st_xgmac",  "tun",
	"veth",		 "virtio_net", "vif",
};
/* These take half of their queues for XDP. */
static const char *const halving_drivers[] = {"ena", "gve"};
/* These change programs without touching their queues. */
static const char *const steady_drivers[] = {"tun", "veth"};

struct subject {
	struct weir_findings *findings;
	const struct weir_survey *survey;
	const struct weir_profile *profile;
	const char *name, *driver;
	bool native;		/* The mode that an attach would likely end in. */
	enum weir_level hurdle; /* Of whatever stands in the way of native mode. */
};

#define DRIVEN_BY(subject, drivers) (weir_find_name(drivers, WEIR_LENGTH(drivers), (subject)->driver) >= 0)

static bool is_bond(const struct weir_profile *profile)
{
	return profile && strcmp(profile->kind, "bond") == 0;
}

static bool bond_can_be_native(const struct weir_profile *bond)
{
	if (bond->bond_mode == BOND_MODE_8023AD || bond->bond_mode == BOND_MODE_XOR)
		return bond->bond_hash != BOND_XMIT_POLICY_VLAN_SRCMAC;
	return bond->bond_mode == BOND_MODE_ROUNDROBIN || bond->bond_mode == BOND_MODE_ACTIVEBACKUP;
}

static bool driver_can_be_native(const struct subject *subject)
{
	const struct weir_profile *profile = subject->profile;

	if (profile->native != WEIR_UNTOLD)
		return profile->native == WEIR_YES;
	/* A tap has native XDP, and a tun of the same driver has none. */
	return profile->netdev.type == ARPHRD_ETHER && DRIVEN_BY(subject, native_drivers) &&
	       (!is_bond(profile) || bond_can_be_native(profile));
}

static void check_costly_mode(struct subject *subject, enum weir_mode wished)
{
	subject->native = wished == WEIR_MODE_NATIVE || subject->profile->netdev.mode == WEIR_MODE_NATIVE;
	weir_find(subject->findings, WEIR_WARNING, "mode", "%s: %s; %s", subject->driver,
		  weir_profile_cost_of_swaps(subject->profile),
		  subject->native
			  ? "--mode generic avoids that, and is slower"
			  : "weir chooses generic mode, which is slower, unless you give --mode native");
}

static void check_mode(struct subject *subject, enum weir_mode wished)
{
	const struct weir_profile *profile = subject->profile;
	const struct weir_profile *lower = weir_survey_find(subject->survey, profile->netdev.lower);
	char remedy[128] = "generic mode counts and drops the same, more slowly, and turns GRO off";

	subject->native = wished != WEIR_MODE_GENERIC && driver_can_be_native(subject);
	if (lower && lower != profile)
		snprintf(remedy, sizeof(remedy), "attach to %s, the link beneath it", lower->netdev.name);
	else if (strcmp(profile->kind, "bridge") == 0)
		strcpy(remedy, "attach to its ports, which also see what it only forwards");
	else if (is_bond(profile))
		strcpy(remedy, "attach to its members");
	else if (wished == WEIR_MODE_NATIVE)
		strcpy(remedy, "use --mode generic");

	if (subject->native && weir_profile_cost_of_swaps(profile))
		check_costly_mode(subject, wished);
	else if (subject->native)
		weir_find(subject->findings, WEIR_OK, "mode", "%s has native XDP%s", subject->driver,
			  profile->native == WEIR_UNTOLD ? " in most builds" : "");
	else if (wished == WEIR_MODE_GENERIC)
		weir_find(subject->findings, WEIR_OK, "mode", "generic, as chosen, on %s", subject->driver);
	else if (profile->native == WEIR_UNTOLD)
		weir_find(subject->findings, WEIR_WARNING, "mode",
			  "%s is not known to have native XDP here; %s", subject->driver, remedy);
	else
		weir_find(subject->findings, subject->hurdle, "mode", "%s has no native XDP here; %s",
			  subject->driver, remedy);
}

static void check_neighbours(const struct subject *subject)
{
	const struct weir_profile *profile = subject->profile;

	WEIR_EACH(other, subject->survey) {
		const char *name = other->netdev.name;
		bool above = weir_netdev_feeds(&profile->netdev, &other->netdev);

		if (above && other->netdev.program_id)
			weir_find(subject->findings, WEIR_ERROR, "stacking",
				  "the kernel takes no program beneath %s, which runs one; "
				  "use weir on %s, or take that program off",
				  name, name);
		else if (above && is_bond(other))
			weir_find(subject->findings, WEIR_WARNING, "bond",
				  "it sees only its share of what %s receives; attach to every member", name);
		else if (weir_netdev_feeds(&other->netdev, &profile->netdev) && other->netdev.program_id)
			weir_find(subject->findings, profile->netdev.program_id ? WEIR_WARNING : WEIR_ERROR,
				  "stacking",
				  "%s beneath it runs an XDP program, which cannot be changed while there is "
				  "one here; keep only one of the two",
				  name);
	}
}

static void check_mtu(const struct subject *subject)
{
	const struct weir_profile *profile = subject->profile;

	if (!subject->native || profile->mtu <= MTU_OF_ONE_BUFFER || profile->multi_buffer == WEIR_YES)
		weir_find(subject->findings, WEIR_OK, "mtu", "%u", profile->mtu);
	else
		weir_find(subject->findings, WEIR_WARNING, "mtu",
			  "%u needs multi-buffer XDP for native mode, which %s %s; "
			  "`ip link set %s mtu 3000` fits one buffer, or use --mode generic",
			  profile->mtu, subject->driver,
			  profile->multi_buffer == WEIR_NO ? "lacks" : "may lack", subject->name);
}

static void check_queues(const struct subject *subject, uint32_t online_cpus)
{
	const struct weir_profile *profile = subject->profile;
	const char *kind = profile->combined_queues ? "combined" : "rx";
	bool halves = subject->native && DRIVEN_BY(subject, halving_drivers);
	uint32_t usable = profile->most_queues / (halves ? 2 : 1), useful = weir_min(usable, online_cpus);

	if (halves && profile->queues > usable)
		weir_find(subject->findings, subject->hurdle, "queues",
			  "%s needs half of its %u queues free for native mode; `ethtool -L %s %s %u`",
			  subject->driver, profile->most_queues, subject->name, kind, usable ? usable : 1);
	else if (profile->queues == 1 && useful > 1 && !DRIVEN_BY(subject, steady_drivers))
		weir_find(subject->findings, WEIR_WARNING, "queues",
			  "with one receive queue, one CPU takes a whole flood; `ethtool -L %s %s %u`",
			  subject->name, kind, useful);
	else if (profile->queues)
		weir_find(subject->findings, WEIR_OK, "queues", "%u for receiving, on %u CPUs",
			  profile->queues, online_cpus);
}

static void check_offloads(const struct subject *subject)
{
	const struct weir_profile *profile = subject->profile;

	for (enum weir_offload offload = 0; offload < WEIR_OFFLOADS; offload++) {
		bool merges = offload == WEIR_OFFLOAD_LRO || offload == WEIR_OFFLOAD_HARDWARE_GRO;
		const char *name = weir_offload_name(offload);
		char remedy[96] = "";

		if (!(profile->offloads >> offload & 1))
			continue;
		if (profile->switchable_offloads >> offload & 1)
			snprintf(remedy, sizeof(remedy), "; `ethtool -K %s %s off`", subject->name, name);
		if (merges)
			weir_find(subject->findings, WEIR_WARNING, "offloads",
				  "%s merges packets before XDP: attaching turns it off, or loses native "
				  "mode%s",
				  name, *remedy ? remedy : "; use --mode generic if attach refuses");
		else
			weir_find(subject->findings, WEIR_OK, "offloads",
				  "%s hides tags, so a tagged frame counts 4 bytes short%s", name, remedy);
	}
}

static void check_link_state(const struct subject *subject)
{
	if (!subject->profile->up)
		weir_find(subject->findings, WEIR_WARNING, "link",
			  "it is down, so weir would see nothing; `ip link set %s up`", subject->name);
	else if (subject->profile->netdev.program_id)
		weir_find(subject->findings, WEIR_OK, "link", "up");
	else if (subject->native && !DRIVEN_BY(subject, steady_drivers))
		weir_find(subject->findings, WEIR_WARNING, "link",
			  "the first attach and the detach may bounce the link for seconds; "
			  "choose a quiet time, and keep another way into the host");
	else
		weir_find(subject->findings, WEIR_OK, "link",
			  "up, and attaching will not bounce it, as native mode on a NIC may");
}

void weir_check_link(struct weir_findings *findings, const struct weir_survey *survey,
		     const struct weir_profile *profile, enum weir_mode wished, uint32_t online_cpus)
{
	struct subject subject = {
		findings,
		survey,
		profile,
		profile->netdev.name,
		*profile->driver ? profile->driver : "its driver",
		.hurdle = wished == WEIR_MODE_NATIVE ? WEIR_ERROR : WEIR_WARNING,
	};

	/* An attach keeps the mode that it finds. */
	check_mode(&subject,
		   !wished && profile->netdev.mode == WEIR_MODE_GENERIC ? WEIR_MODE_GENERIC : wished);
	check_neighbours(&subject);
	check_mtu(&subject);
	check_queues(&subject, online_cpus);
	check_offloads(&subject);
	check_link_state(&subject);
}
