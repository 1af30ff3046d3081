/* Runs a command, and strikes it at one step: with SIGKILL, or with the error of a resource that ran out. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/filter.h>
#include <linux/rtnetlink.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "weir/compiler.h"

#define USAGE                                                                                                \
	"usage: strike kill|memory|disk|silence STEP COMMAND...\n"                                           \
	"The steps of all threads count from 1, while there is a file ./armed. The call that is struck is "  \
	"named in ./struck."

enum fault {
	KILL = 1,
	MEMORY = 2,
	DISK = 4,
	SILENCE = 8, /* A kill, whose only steps are writes to stdout. */
};

static bool changes_bpf(const struct seccomp_notif *call)
{
	uint64_t command = call->data.args[0];

	return command == BPF_MAP_CREATE || command == BPF_MAP_UPDATE_ELEM || command == BPF_MAP_FREEZE ||
	       command == BPF_PROG_LOAD || command == BPF_PROG_BIND_MAP;
}

static bool changes_link(const struct seccomp_notif *call)
{
	struct nlmsghdr header = {0};

	process_vm_readv((pid_t)call->pid, &(struct iovec){&header, sizeof(header)}, 1,
			 &(struct iovec){(void *)call->data.args[1], sizeof(header)}, 1, 0);
	return header.nlmsg_type == RTM_SETLINK;
}

static bool maps_array(const struct seccomp_notif *call)
{
	return call->data.args[3] & MAP_SHARED;
}

static bool creates_file(const struct seccomp_notif *call)
{
	return call->data.args[2] & O_CREAT || (call->data.args[2] & O_TMPFILE) == O_TMPFILE;
}

/* Not what wakes another thread, and no message. */
static bool writes_file(const struct seccomp_notif *call)
{
	char path[64], target[2] = "";

	snprintf(path, sizeof(path), "/proc/%u/fd/%llu", call->pid, call->data.args[0]);
	return call->data.args[0] > STDERR_FILENO && readlink(path, target, 1) == 1 && *target == '/';
}

static bool writes_result(const struct seccomp_notif *call)
{
	return call->data.args[0] == STDOUT_FILENO;
}

#define CALL(name) #name, SYS_##name

/* A kill comes before its call, so the state after one step is what the next one finds. */
static const struct step {
	const char *name;
	int number;
	enum fault faults;
	bool (*counts)(const struct seccomp_notif *call);
} steps[] = {
	{CALL(bpf), KILL | MEMORY, changes_bpf},
	{CALL(mmap), KILL | MEMORY, maps_array},
	{CALL(sendto), KILL | MEMORY, changes_link},
	{CALL(openat), KILL | DISK, creates_file},
	{CALL(write), KILL | DISK, writes_file},
	{CALL(write), KILL | SILENCE, writes_result},
	{CALL(fsync), KILL | DISK},
	{CALL(linkat), KILL | DISK},
	{CALL(renameat), KILL | DISK},
	{CALL(unlinkat), KILL},
	{CALL(exit_group), KILL},
};

static int trap_steps(void)
{
	struct sock_filter filter[2 * WEIR_LENGTH(steps) + 2] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
	struct sock_filter *next = filter + 1;

	for (size_t i = 0; i < WEIR_LENGTH(steps); i++) {
		*next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, steps[i].number, 0, 1);
		*next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
	}
	*next = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
			    &(struct sock_fprog){WEIR_LENGTH(filter), filter});
}

static const struct step *step_of(const struct seccomp_notif *call, enum fault fault)
{
	for (const struct step *step = steps; step < steps + WEIR_LENGTH(steps); step++)
		if (step->number == call->data.nr && step->faults & fault &&
		    (!step->counts || step->counts(call)))
			return step;
	return NULL;
}

static void record(const struct step *step)
{
	FILE *file = fopen("struck", "we");

	if (!file || fprintf(file, "%s\n", step->name) < 0 || fclose(file))
		err(1, "struck");
}

static void supervise(int listener, pid_t victim, enum fault fault, long countdown)
{
	for (;;) {
		struct seccomp_notif call = {0};

		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
			continue;
		struct seccomp_notif_resp answer = {call.id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
		const struct step *step = step_of(&call, fault);

		if (step && access("armed", F_OK) == 0 && --countdown == 0) {
			record(step);
			if (fault & (KILL | SILENCE))
				kill(victim, SIGKILL);
			answer = (struct seccomp_notif_resp){call.id,
							     .error = fault == DISK ? -ENOSPC : -ENOMEM};
		}
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
	}
}

static enum fault fault_named(const char *name)
{
	static const char *const names[] = {"kill", "memory", "disk", "silence"};

	for (size_t i = 0; i < WEIR_LENGTH(names); i++)
		if (strcmp(name, names[i]) == 0)
			return 1 << i;
	return 0;
}

/* The command keeps this process, so its caller can signal it and wait for it. The supervisor is a child. */
int main(int argc, char **argv)
{
	enum fault fault = argc < 4 ? 0 : fault_named(argv[1]);
	siginfo_t handed;
	sigset_t handover;

	if (!fault)
		errx(2, USAGE);
	sigemptyset(&handover);
	sigaddset(&handover, SIGUSR1);
	sigprocmask(SIG_BLOCK, &handover, NULL);
	/* The two share their descriptors until the exec. */
	pid_t supervisor = (pid_t)syscall(SYS_clone, CLONE_FILES | SIGCHLD, 0, 0, 0, 0);

	if (supervisor == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigwaitinfo(&handover, &handed);
		supervise(handed.si_int, getppid(), fault, strtol(argv[2], NULL, 10));
	}
	int listener = supervisor < 0 ? -1 : trap_steps();

	if (listener < 0 || sigqueue(supervisor, SIGUSR1, (union sigval){listener}))
		err(1, "cannot supervise");
	sigprocmask(SIG_UNBLOCK, &handover, NULL);
	execvp(argv[3], argv + 3);
	err(1, "%s", argv[3]);
}
