#include "cli/check_host.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/units.h"
#include "base/view.h"
#include "dataplane/trial.h"
#include "engine/heap.h"
#include "policy/warden.h"

#define OLDEST_KERNEL "6.1"

/* A plane on the heap has the kernel's arrays, and takes no memory until a packet comes. */
static int find_memory(struct weir_findings *findings, const struct weir_wishes *wishes,
		       const struct weir_policy *policy)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane = {0};
	int cpus = weir_possible_cpus();
	double bytes = 0;

	WEIR_TRY(cpus);
	weir_heap_plane_init(&plane, "", cpus, 0);
	WEIR_TRY(weir_plane_configure(&plane, wishes));
	if (policy->limits.count)
		WEIR_TRY(weir_policy_equip(policy, &plane));
	for (enum weir_array array = 0; array < WEIR_ARRAY_COUNT; array++)
		bytes += (double)weir_array_entry_size(array) * plane.stores[array].entries *
			 plane.stores[array].copies;
	weir_find(findings, WEIR_OK, "memory", "%s an interface, for %s in %u x %u on %d possible CPUs",
		  weir_format_metric(bytes, "B").text,
		  weir_format_views(plane.settings.features & WEIR_ALL_VIEWS).text,
		  1U << plane.settings.width_bits, plane.settings.depth, cpus);
	return 0;
}

static void find_kernel(struct weir_findings *findings, int error)
{
	struct utsname host;

	uname(&host);
	if (!error)
		weir_find(findings, WEIR_OK, "kernel", "Linux %s accepts the program", host.release);
	else if (error != -EPERM)
		weir_find(findings, WEIR_ERROR, "kernel", "Linux %s: %s", host.release, weir_error_message());
	else if (strverscmp(host.release, OLDEST_KERNEL) >= 0)
		weir_find(findings, WEIR_OK, "kernel", "Linux %s is recent enough", host.release);
	else
		weir_find(findings, WEIR_ERROR, "kernel",
			  "Linux %s is older than " OLDEST_KERNEL
			  "; upgrade, or check as root if it has backports",
			  host.release);
	if (!weir_kernel_has_jit())
		weir_find(findings, WEIR_WARNING, "kernel",
			  "BPF is interpreted, which is several times slower; `sysctl "
			  "net.core.bpf_jit_enable=1`");
}

/* A user who is not root will attach with sudo, so only a root without the means is an error. */
static void find_privileges(struct weir_findings *findings, const char *lacking, int error)
{
	if (lacking && geteuid() != 0)
		weir_find(findings, WEIR_WARNING, "privileges",
			  "this user may not attach, nor try the program; use sudo for both");
	else if (lacking)
		weir_find(findings, WEIR_ERROR, "privileges",
			  "root lacks %s here; grant that to the container or the service", lacking);
	else if (error == -EPERM)
		weir_find(findings, WEIR_ERROR, "privileges",
			  "the kernel denies BPF to this process; run weir outside any user namespace, "
			  "and let its seccomp or security profile allow bpf(2)");
	else
		weir_find(findings, WEIR_OK, "privileges", "enough to attach");
}

bool weir_check_host(struct weir_findings *findings, const struct weir_wishes *wishes,
		     const struct weir_policy *policy)
{
	const char *lacking = weir_lacking_capabilities();
	bool fits = find_memory(findings, wishes, policy) == 0;

	if (!fits)
		weir_find(findings, WEIR_ERROR, "memory", "%s", weir_error_message());

	int error = lacking ? -EPERM : weir_trial_load(fits ? wishes : &(struct weir_wishes){0});

	find_kernel(findings, error);
	find_privileges(findings, lacking, error);
	return !error;
}
