/* Tells a service manager how `run` is doing, as sd_notify(3) describes. */
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

struct weir_notifier {
	struct sockaddr_un address;
	socklen_t size; /* Zero where nobody listens. */
};

/* Takes NOTIFY_SOCKET out of the environment, so call it before any thread starts. */
void weir_notifier_init(struct weir_notifier *notifier);
/* Neither waits. */
void weir_notify(const struct weir_notifier *notifier, const char *message);
void weir_notify_reloading(const struct weir_notifier *notifier);
