/* Any file is either refused as bad input, by name, or gives rules that compile. */
#include <assert.h>
#include <string.h>
#include <sys/mman.h>

#include "base/error.h"
#include "daemon/config.h"
#include "engine/heap.h"
#include "policy/amend.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	WEIR_CLEANUP(weir_run_settings_free) struct weir_run_settings settings = {0};
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane = {0};
	WEIR_AUTO_CLOSE int fd = memfd_create("config", 0);
	char path[32];

	if (write(fd, bytes, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	/* A list's path could name any file of this machine. */
	if (weir_config_load(&(struct weir_config){path, .text_only = true}, &settings)) {
		assert(weir_error_is_bad_input() && strstr(weir_error_message(), path));
		return 0;
	}
	WEIR_EACH(rule, &settings.rules)
		assert(rule->configured && (rule->name || rule->selector.given));
	weir_heap_plane_init(&plane, "fuzz", 1, 0);

	int error = weir_amend(&(struct weir_planes){&plane, 1},
			       &(struct weir_amendment){weir_edit_add, &settings.rules});

	assert(!error);
	return 0;
}
