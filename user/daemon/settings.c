#include "daemon/settings.h"

void weir_run_settings_free(struct weir_run_settings *settings)
{
	WEIR_EACH(name, &settings->interfaces)
		free(*name);
	free(settings->interfaces.items);
	weir_policy_free(&settings->policy);
	*settings = (struct weir_run_settings){0};
}
