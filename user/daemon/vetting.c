#include "daemon/vetting.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "daemon/hooks.h"
#include "daemon/http.h"
#include "daemon/state.h"
#include "fleet/node.h"
#include "fleet/summary.h"
#include "fleet/url.h"

bool weir_path_is_stream(const char *path)
{
	struct stat status;

	return strcmp(path, "-") == 0 ||
	       (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static int vet_fleet(const struct weir_run_settings *settings, const char **blamed)
{
	const char *password_file = settings->fleet_password_file;
	char name[WEIR_LONGEST_NODE_NAME + 1];
	struct weir_url url;

	*blamed = "node";
	if (settings->node || settings->fleet)
		WEIR_TRY(weir_node_choose_name(name, settings->node));
	if (!settings->fleet)
		return 0;
	*blamed = "fleet";
	WEIR_TRY(weir_url_parse(&url, settings->fleet, NULL));
	*blamed = "fleet-password-file";
	/* A pipe's one reading is the node's. */
	return password_file && !weir_path_is_stream(password_file)
		       ? weir_url_parse(&url, settings->fleet, password_file)
		       : 0;
}

int weir_run_settings_vet(const struct weir_run_settings *settings, const char **blamed)
{
	*blamed = "on-event";
	WEIR_TRY(weir_hook_check(&settings->hook));
	*blamed = "state";
	WEIR_TRY(settings->state ? weir_state_check(settings->state) : 0);
	*blamed = "metrics";
	WEIR_TRY(settings->metrics_host ? weir_http_check(settings->metrics_host) : 0);
	return vet_fleet(settings, blamed);
}
