/* A conviction takes no system call, so a kill may fall between any two stores. This tries every one. */
#include <signal.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "policy/warden.h"
#include "support/check.h"
#include "support/heap.h"
#include "support/random.h"

/* All on one chain of the docket, in this order. */
enum role {
	FIRST,
	LEAVER,
	LAST,
	NEWCOMER,
	INNOCENT,
	ROLES,
};

struct stage {
	struct weir_planes planes;
	struct weir_policy policy;
	struct weir_key keys[ROLES];
};

static void stage_free(struct stage *stage)
{
	weir_planes_close(&stage->planes);
	weir_policy_free(&stage->policy);
}

static void ignore(void *state, const struct weir_event *event)
{
}

static void cast(struct stage *stage)
{
	const struct weir_docket *docket = WEIR_PLANE_ARRAY(stage->planes.items, docket);
	size_t found = 0;

	for (uint32_t word = 10U << 24; found < ROLES; word++) {
		stage->keys[found] = weir_key_of_word(word);
		found += weir_docket_head(docket, WEIR_VIEW_SRC, &stage->keys[found]) ==
			 weir_docket_head(docket, WEIR_VIEW_SRC, stage->keys);
	}
}

static bool convict(struct stage *stage, struct weir_court *court, enum role role)
{
	struct weir_conviction charge = {stage->keys[role], .view = WEIR_VIEW_SRC,
					 .origin = WEIR_ORIGIN_AUTO};

	return weir_court_convict(court, &charge, stage->planes.items->clock);
}

static bool is_dropped(struct stage *stage, enum role role)
{
	struct weir_packet packet = {
		stage->keys[role], address_named("198.51.100.1"), 64, 1, WEIR_IP_UDP << 24,
		WEIR_IP_UDP << 24};

	return heap_drops(&stage->planes, &packet, 0);
}

static void work(struct stage *stage, struct weir_court *court)
{
	uint64_t now = stage->planes.items->clock;

	convict(stage, court, NEWCOMER);
	weir_court_renew(court, court->cases.items, (struct weir_counts){1, 1}, now + 1);
	weir_conviction_withdraw(weir_docket_find(stage->planes.items, WEIR_VIEW_SRC, &stage->keys[LEAVER]));
	weir_court_find(court, WEIR_VIEW_SRC, &stage->keys[LEAVER], now);
}

/* Packets get their verdicts, and the next run adopts exactly the rules in force, and can add to them. */
static void check_remains(struct stage *stage)
{
	WEIR_CLEANUP(weir_court_close) struct weir_court heir = {&stage->policy, &stage->planes, ignore};
	uint64_t now = stage->planes.items->clock;
	bool dropped[ROLES];

	for (enum role role = 0; role < ROLES; role++)
		dropped[role] = is_dropped(stage, role);
	assert_true(dropped[FIRST] && dropped[LAST] && !dropped[INNOCENT]);
	weir_court_convene(&heir, now);
	for (enum role role = 0; role < ROLES; role++) {
		assert_int_equal(weir_court_find(&heir, WEIR_VIEW_SRC, &stage->keys[role], now) != NULL,
				 dropped[role]);
		assert_int_equal(is_dropped(stage, role), dropped[role]);
		assert_true(dropped[role] || convict(stage, &heir, role));
		assert_true(is_dropped(stage, role));
	}
	assert_int_equal(WEIR_PLANE_ARRAY(stage->planes.items, docket)->counts[WEIR_VIEW_SRC], ROLES);
}

/* The child is a copy of this process, so its arrays are at the same addresses. */
static size_t check_each_store(struct stage *stage, pid_t child)
{
	struct weir_plane *plane = stage->planes.items;
	struct iovec arrays[] = {
		{WEIR_PLANE_ARRAY(plane, docket), sizeof(struct weir_docket)},
		{WEIR_PLANE_ARRAY(plane, convicts),
		 plane->settings.conviction_stride * sizeof(struct weir_conviction)},
	};
	size_t size = arrays[0].iov_len + arrays[1].iov_len, stores = 0;
	WEIR_AUTO_FREE char *before = weir_calloc(size, 1);
	WEIR_AUTO_FREE char *after = weir_calloc(size, 1);
	int status;

	while (waitpid(child, &status, 0) == child && WIFSTOPPED(status)) {
		assert_int_equal(process_vm_readv(child, &(struct iovec){after, size}, 1, arrays, 2, 0),
				 size);
		if (memcmp(before, after, size) != 0) {
			memcpy(before, after, size);
			assert_int_equal(process_vm_readv(child, arrays, 2, arrays, 2, 0), size);
			check_remains(stage);
			stores++;
		}
		assert_int_equal(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL), 0);
	}
	assert_int_equal(status, 0);
	return stores;
}

static void a_kill_between_any_two_stores_leaves_a_sound_docket(void **state)
{
	WEIR_CLEANUP(stage_free) struct stage stage = {.policy = weir_policy_default()};
	WEIR_CLEANUP(weir_court_close) struct weir_court court = {&stage.policy, &stage.planes, ignore};

	stage.policy.enforce = true;
	stage.policy.action = WEIR_ACTION_BLOCK;
	stage.policy.max_rules = ROLES;
	assert_ok(weir_policy_parse(&stage.policy, WEIR_SETTING_LIMIT, "1kpps"));
	heap_open(&stage.planes, 1, &(struct weir_wishes){.views = 1U << WEIR_VIEW_SRC});
	assert_ok(weir_policy_equip(&stage.policy, stage.planes.items));
	cast(&stage);
	weir_court_convene(&court, stage.planes.items->clock);
	for (enum role role = FIRST; role <= LAST; role++)
		assert_true(convict(&stage, &court, role));

	pid_t child = fork();

	if (child == 0) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		raise(SIGSTOP);
		work(&stage, &court);
		syscall(SYS_exit_group, 0);
	}
	assert_true(check_each_store(&stage, child) > 8);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_kill_between_any_two_stores_leaves_a_sound_docket)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
