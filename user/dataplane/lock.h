/* Keeps the writers of one network namespace apart. The kernel frees a lock when its holder dies. */
#pragma once

#include <stdbool.h>

/* Waits for the right to change programs. Returns a descriptor to close, or -errno. */
int weir_lock_changes(void);
/* The same, but -EAGAIN if another has it. */
int weir_try_lock_changes(void);
/* The right to write an interface's automatic rules, or -EAGAIN. */
int weir_lock_convictions(int ifindex);
/* Whether another process has that right. */
bool weir_run_watches(int ifindex);
