#include "dataplane/kernel.h"

#include <bpf/libbpf.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"

static _Thread_local char reason[256];

void weir_kernel_keep_reason(const char *text)
{
	snprintf(reason, sizeof(reason), "%s", text);
}

WEIR_PRINTF_LIST(2)
static int keep_reason(enum libbpf_print_level level, const char *format, va_list arguments)
{
	static const char marker[] = "Kernel error message: ";
	char text[sizeof(reason)];

	if (getenv("WEIR_DEBUG"))
		return level == LIBBPF_DEBUG ? 0 : vfprintf(stderr, format, arguments);
	vsnprintf(text, sizeof(text), format, arguments);

	char *found = strstr(text, marker);

	if (found)
		weir_kernel_keep_reason(weir_trim(found + strlen(marker)));
	return 0;
}

void weir_kernel_init(void)
{
	reason[0] = '\0';
	libbpf_set_print(keep_reason);
}

const char *weir_kernel_reason(void)
{
	return reason;
}

int weir_kernel_failure(const char *what)
{
	if (errno == EPERM || errno == EACCES)
		return weir_fail(EPERM, "no permission to %s; run weir as root, for example with sudo", what);
	return weir_fail_errno("cannot %s", what);
}
