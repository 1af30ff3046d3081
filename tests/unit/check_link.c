/* What `weir check` makes of hardware that a test host cannot have. */
#include "cli/check_link.h"
#include "support/check.h"

#include <linux/if_bonding.h>
#include <net/if_arp.h>
#include <string.h>

#define CPUS 8
#define ABSENT (-1)

static struct weir_profile nic(const char *driver)
{
	struct weir_profile profile = {{"eth0", 2, .type = ARPHRD_ETHER},
				       .mtu = 1500,
				       .up = true,
				       .native = WEIR_YES,
				       .multi_buffer = WEIR_NO};

	snprintf(profile.driver, sizeof(profile.driver), "%s", driver);
	return profile;
}

/* The level of the first profile's finding that has the words, in its message or its remedy. */
static int level_among(struct weir_profile *profiles, size_t count, enum weir_mode wished, const char *words)
{
	WEIR_CLEANUP(weir_findings_free) struct weir_findings findings = {0};

	weir_check_link(&findings, &(struct weir_survey){profiles, count}, profiles, wished, CPUS);
	WEIR_EACH(finding, &findings)
		assert_true(finding->level == WEIR_OK || finding->remedy);
	WEIR_EACH(finding, &findings)
		if (strstr(finding->message, words) || (finding->remedy && strstr(finding->remedy, words)))
			return (int)finding->level;
	return ABSENT;
}

static int level_of(struct weir_profile profile, const char *words)
{
	return level_among(&profile, 1, WEIR_MODE_UNSET, words);
}

static void only_a_first_native_attach_may_bounce(void **state)
{
	struct weir_profile profile = nic("ixgbe");

	assert_int_equal(level_of(profile, "may bounce"), WEIR_WARNING);
	assert_int_equal(level_among(&profile, 1, WEIR_MODE_GENERIC, "may bounce"), ABSENT);
	profile.netdev.program_id = 7;
	assert_int_equal(level_of(profile, "may bounce"), ABSENT);
}

static void some_drivers_pay_for_every_program(void **state)
{
	struct weir_profile profile = nic("bnxt_en");

	assert_int_equal(level_of(profile, "chooses generic"), WEIR_WARNING);
	assert_int_equal(level_of(profile, "may bounce"), ABSENT);
	assert_int_equal(level_among(&profile, 1, WEIR_MODE_NATIVE, "generic avoids"), WEIR_WARNING);
	profile.netdev.program_id = 7;
	profile.netdev.mode = WEIR_MODE_NATIVE;
	assert_int_equal(level_of(profile, "generic avoids"), WEIR_WARNING);
	assert_int_equal(level_among(&profile, 1, WEIR_MODE_GENERIC, "every change of the rules"), ABSENT);
	profile.netdev.mode = WEIR_MODE_GENERIC;
	assert_int_equal(level_of(profile, "every change of the rules"), ABSENT);
	assert_int_equal(level_of(nic("bonding"), "leak"), WEIR_WARNING);
	assert_int_equal(level_of(nic("ice"), "every change of the rules"), ABSENT);
}

static void a_jumbo_mtu_needs_multi_buffer(void **state)
{
	struct weir_profile profile = nic("ena");

	profile.mtu = 9001;
	assert_int_equal(level_of(profile, "ip link set eth0 mtu"), WEIR_WARNING);
	assert_int_equal(level_among(&profile, 1, WEIR_MODE_GENERIC, "9001"), WEIR_OK);
	profile.multi_buffer = WEIR_YES;
	assert_int_equal(level_of(profile, "9001"), WEIR_OK);
}

static void queues_are_spread_or_left_free(void **state)
{
	struct weir_profile profile = nic("ena");

	profile.combined_queues = true;
	profile.queues = profile.most_queues = 8;
	assert_int_equal(level_of(profile, "ethtool -L eth0 combined 4"), WEIR_WARNING);
	assert_int_equal(level_among(&profile, 1, WEIR_MODE_NATIVE, "combined 4"), WEIR_ERROR);
	profile.queues = 4;
	assert_int_equal(level_of(profile, "ethtool -L"), ABSENT);
	strcpy(profile.driver, "virtio_net");
	profile.queues = 1;
	profile.most_queues = 64;
	assert_int_equal(level_of(profile, "ethtool -L eth0 combined 8"), WEIR_WARNING);
}

static void merging_offloads_are_named(void **state)
{
	struct weir_profile profile = nic("mlx5_core");

	profile.offloads = 1 << WEIR_OFFLOAD_LRO | 1 << WEIR_OFFLOAD_HARDWARE_GRO;
	profile.switchable_offloads = 1 << WEIR_OFFLOAD_LRO;
	assert_int_equal(level_of(profile, "ethtool -K eth0 rx-lro off"), WEIR_WARNING);
	assert_int_equal(level_of(profile, "rx-gro-hw merges"), WEIR_WARNING);
	assert_int_equal(level_of(profile, "rx-gro-hw off"), ABSENT);
}

static void an_old_kernel_goes_by_the_driver(void **state)
{
	struct weir_profile known = nic("i40e"), unknown = nic("e1000e"), bond = nic("bonding");

	known.native = unknown.native = bond.native = WEIR_UNTOLD;
	assert_int_equal(level_of(known, "has native XDP"), WEIR_OK);
	assert_int_equal(level_among(&unknown, 1, WEIR_MODE_NATIVE, "not known"), WEIR_WARNING);
	strcpy(bond.kind, "bond");
	bond.bond_mode = BOND_MODE_8023AD;
	assert_int_equal(level_of(bond, "unless you give --mode native"), WEIR_WARNING);
	bond.bond_hash = BOND_XMIT_POLICY_VLAN_SRCMAC;
	assert_int_equal(level_of(bond, "attach to its members"), WEIR_WARNING);
	bond.bond_hash = BOND_XMIT_POLICY_LAYER2;
	bond.bond_mode = BOND_MODE_ALB;
	assert_int_equal(level_of(bond, "attach to its members"), WEIR_WARNING);
}

static void a_bond_and_its_members_know_of_each_other(void **state)
{
	struct weir_profile member = nic("ice"), bond = nic("bonding");

	bond.netdev = (struct weir_netdev){"bond0", 3, .type = ARPHRD_ETHER};
	strcpy(bond.kind, "bond");
	member.netdev.master = 3;
	assert_int_equal(level_among((struct weir_profile[]){member, bond}, 2, 0, "attach to every member"),
			 WEIR_WARNING);
	bond.netdev.program_id = 7;
	assert_int_equal(level_among((struct weir_profile[]){member, bond}, 2, 0, "beneath bond0"),
			 WEIR_ERROR);
	bond.netdev.program_id = 0;
	member.netdev.program_id = 7;
	assert_int_equal(level_among((struct weir_profile[]){bond, member}, 2, 0, "eth0 beneath it"),
			 WEIR_ERROR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_a_first_native_attach_may_bounce),
		cmocka_unit_test(some_drivers_pay_for_every_program),
		cmocka_unit_test(a_jumbo_mtu_needs_multi_buffer),
		cmocka_unit_test(queues_are_spread_or_left_free),
		cmocka_unit_test(merging_offloads_are_named),
		cmocka_unit_test(an_old_kernel_goes_by_the_driver),
		cmocka_unit_test(a_bond_and_its_members_know_of_each_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
