#include "daemon/notify.h"

#include <inttypes.h>
#include <string.h>

#include "base/clocks.h"
#include "base/error.h"
#include "base/memory.h"

void weir_notifier_init(struct weir_notifier *notifier)
{
	const char *name = getenv("NOTIFY_SOCKET");

	*notifier = (struct weir_notifier){{AF_UNIX}};
	if (name && (*name == '/' || *name == '@') && strlen(name) < sizeof(notifier->address.sun_path)) {
		memcpy(notifier->address.sun_path, name, strlen(name));
		notifier->size = offsetof(struct sockaddr_un, sun_path) + strlen(name);
		if (*name == '@')
			notifier->address.sun_path[0] = '\0';
	}
	unsetenv("NOTIFY_SOCKET");
}

void weir_notify(const struct weir_notifier *notifier, const char *message)
{
	if (!notifier->size)
		return;
	WEIR_AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	if (fd < 0 || sendto(fd, message, strlen(message), 0, (const struct sockaddr *)&notifier->address,
			     notifier->size) < 0)
		weir_note("cannot notify the service manager: %s", strerror(errno));
}

void weir_notify_reloading(const struct weir_notifier *notifier)
{
	struct weir_label message;

	snprintf(message.text, sizeof(message.text), "RELOADING=1\nMONOTONIC_USEC=%" PRIu64,
		 weir_monotonic_time() / 1000);
	weir_notify(notifier, message.text);
}
