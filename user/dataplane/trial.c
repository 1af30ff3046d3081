#include "dataplane/trial.h"

#include <bpf/libbpf.h>
#include <linux/capability.h>
#include <sys/syscall.h>

#include "base/error.h"
#include "dataplane/kernel.h"

int weir_possible_cpus(void)
{
	weir_kernel_init();

	int cpus = libbpf_num_possible_cpus();

	return cpus < 0 ? weir_fail(-cpus, "cannot count the CPUs; mount /sys") : cpus;
}

bool weir_kernel_has_jit(void)
{
	WEIR_AUTO_FCLOSE FILE *file = fopen("/proc/sys/net/core/bpf_jit_enable", "re");

	return !file || fgetc(file) != '0';
}

/* CAP_SYS_ADMIN opens a program by its id, and the kernel lets it stand for CAP_BPF and CAP_PERFMON. */
const char *weir_lacking_capabilities(void)
{
	static const char *const names[] = {"CAP_SYS_ADMIN and CAP_NET_ADMIN", "CAP_NET_ADMIN",
					    "CAP_SYS_ADMIN", NULL};
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};

	syscall(SYS_capget, &header, sets);
	return names[(sets->effective >> CAP_SYS_ADMIN & 1) | (sets->effective >> CAP_NET_ADMIN & 1) << 1];
}

int weir_trial_load(const struct weir_wishes *wishes)
{
	WEIR_CLEANUP(weir_plane_close)
	struct weir_plane plane = {.backend = &weir_kernel_backend, .program_fd = -1};
	int cpus = weir_possible_cpus();

	WEIR_TRY(cpus);
	plane.cpus = cpus;
	WEIR_TRY(weir_kernel_clock_init());
	WEIR_TRY(weir_plane_configure(&plane, wishes));
	plane.program_fd = weir_kernel_load(&plane);
	return plane.program_fd < 0 ? plane.program_fd : 0;
}
