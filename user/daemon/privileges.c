#include "daemon/privileges.h"

#include <fcntl.h>
#include <sys/capability.h>
#include <sys/prctl.h>

#include "base/error.h"
#include "fleet/url.h"

#define BIT(capability) (1ULL << (capability))
/* Only CAP_SYS_ADMIN opens a program by its id, and it includes CAP_BPF and CAP_PERFMON. */
#define NEEDED (BIT(CAP_SYS_ADMIN) | BIT(CAP_NET_ADMIN))
#define CAPABILITIES 64

static void free_capabilities(cap_t *capabilities)
{
	cap_free(*capabilities);
}

/* Each set is cut down to what the thread has. Clearing the inheritable set clears the ambient one too. */
static int restrict_to(uint64_t permitted, uint64_t effective)
{
	WEIR_CLEANUP(free_capabilities) cap_t held = weir_must(cap_get_proc());
	WEIR_CLEANUP(free_capabilities) cap_t kept = weir_must(cap_init());

	for (cap_value_t capability = 0; capability < CAPABILITIES; capability++) {
		cap_flag_value_t has = CAP_CLEAR;

		if (!(permitted & BIT(capability)) || cap_get_flag(held, capability, CAP_PERMITTED, &has))
			continue;
		cap_set_flag(kept, CAP_PERMITTED, 1, &capability, has);
		if (effective & BIT(capability))
			cap_set_flag(kept, CAP_EFFECTIVE, 1, &capability, has);
	}
	return cap_set_proc(kept) ? weir_fail_errno("cannot give up capabilities") : 0;
}

static bool is_denied(const char *path, int mode)
{
	return path && faccessat(AT_FDCWD, path, mode, AT_EACCESS) && errno == EACCES;
}

/* A socket that Redis has yet to make will be Redis's own. */
static bool may_be_denied_fleet(const struct weir_run_settings *settings)
{
	struct weir_url url;

	return settings->fleet && !weir_url_parse(&url, settings->fleet, NULL) && *url.socket &&
	       faccessat(AT_FDCWD, url.socket, W_OK, AT_EACCESS);
}

/* Without a capability, root is kept out of other users' files like anyone else. */
static uint64_t needed_for_files(const struct weir_run_settings *settings)
{
	bool reads = is_denied(settings->fleet_password_file, R_OK);

	WEIR_EACH(path, &settings->files)
		reads |= is_denied(*path, R_OK);
	if (is_denied(settings->state, R_OK | W_OK | X_OK) || may_be_denied_fleet(settings))
		return BIT(CAP_DAC_OVERRIDE);
	return reads ? BIT(CAP_DAC_READ_SEARCH) : 0;
}

int weir_privileges_reduce(const struct weir_run_settings *settings)
{
	/* Otherwise root would get every capability back by running a program. */
	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
		return weir_fail_errno("cannot give up privileges");
	WEIR_TRY(restrict_to(UINT64_MAX, NEEDED));

	uint64_t kept = NEEDED | needed_for_files(settings);

	return restrict_to(kept, kept);
}

int weir_privileges_drop(void)
{
	return restrict_to(0, 0);
}
