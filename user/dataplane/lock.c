#include "dataplane/lock.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"
#include "dataplane/kernel.h"

/* Only root can open it, so no user can hold weir up. It stays empty: each lock is on a byte past its end. */
#define LOCK_PATH "/run/weir.lock"

static int lock_byte(int number, int command)
{
	struct stat namespace;

	if (stat("/proc/self/ns/net", &namespace))
		return weir_fail_errno("cannot tell the network namespace without /proc");
	WEIR_AUTO_CLOSE int fd = open(LOCK_PATH, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
	struct flock byte = {
		.l_type = F_WRLCK, .l_start = (off_t)(uint32_t) namespace.st_ino << 31 | number, .l_len = 1};

	if (fd < 0)
		return errno == EACCES ? weir_kernel_failure("open " LOCK_PATH)
				       : weir_fail_errno("cannot open " LOCK_PATH);
	if (fcntl(fd, command, &byte))
		return weir_fail_errno("cannot lock " LOCK_PATH);
	if (command == F_OFD_GETLK && byte.l_type != F_UNLCK)
		return -EAGAIN;

	int locked = fd;

	fd = -1; /* NOLINT(*DeadStores): the cleanup reads it. */
	return locked;
}

int weir_lock_changes(void)
{
	return lock_byte(0, F_OFD_SETLKW);
}

int weir_try_lock_changes(void)
{
	return lock_byte(0, F_OFD_SETLK);
}

int weir_lock_convictions(int ifindex)
{
	return lock_byte(ifindex, F_OFD_SETLK);
}

bool weir_run_watches(int ifindex)
{
	WEIR_AUTO_CLOSE int probe = lock_byte(ifindex, F_OFD_GETLK);

	return probe == -EAGAIN;
}
