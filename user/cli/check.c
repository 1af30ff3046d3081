#include <net/if_arp.h>

#include "cli/check_host.h"
#include "cli/check_link.h"
#include "cli/commands.h"
#include "cli/config_options.h"
#include "dataplane/dataplane.h"

struct inspection {
	struct weir_survey survey;
	struct weir_findings findings;
	struct weir_run_settings settings;
	bool privileged;
};

static void inspection_free(struct inspection *inspection)
{
	weir_findings_free(&inspection->findings);
	weir_survey_free(&inspection->survey);
	weir_run_settings_free(&inspection->settings);
}

/* Opening an interface as attach does gives the very refusals that attach would. */
static void check_program(struct inspection *inspection, const struct weir_netdev *netdev)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	struct weir_findings *findings = &inspection->findings;
	int error = weir_planes_open_one(&planes, netdev->name, WEIR_OPEN_OR_NEW);

	if (error == -EEXIST)
		weir_find(findings, WEIR_ERROR, "program",
			  "%s: stop its owner, or take it off with `ip link set dev %s xdp%s off`",
			  weir_error_message(), netdev->name,
			  netdev->mode == WEIR_MODE_GENERIC ? "generic" : "");
	else if (error == -EPROTO || error == -EINVAL || (error && inspection->privileged))
		weir_find(findings, WEIR_ERROR, "program", "%s", weir_error_message());
	else if (!netdev->program_id)
		weir_find(findings, WEIR_OK, "program", "none is attached");
	else if (error)
		weir_find(findings, WEIR_WARNING, "program",
			  "it runs the XDP program with id %u; check as root to learn whether that is weir",
			  netdev->program_id);
	else
		weir_find(findings, WEIR_OK, "program", "weir is attached, in %s mode",
			  weir_mode_name(netdev->mode));
}

static void check_interface(struct inspection *inspection, struct weir_profile *profile)
{
	inspection->findings.interface = profile->netdev.name;
	weir_profile_ask_driver(profile);
	check_program(inspection, &profile->netdev);
	weir_check_link(&inspection->findings, &inspection->survey, profile, inspection->settings.wishes.mode,
			sysconf(_SC_NPROCESSORS_ONLN));
}

static int check_named(struct inspection *inspection, const char *name)
{
	struct weir_netdev netdev;
	int error = weir_netdev_find(name, &netdev);
	struct weir_profile *profile = error ? NULL : weir_survey_find(&inspection->survey, netdev.index);

	if (profile)
		check_interface(inspection, profile);
	if (error != -ENODEV || !inspection->settings.patient)
		return error;
	inspection->findings.interface = name;
	weir_find(&inspection->findings, WEIR_WARNING, "link",
		  "there is no such interface, so run would wait for it; `ip link` lists those that exist");
	return 0;
}

static int check_interfaces(struct inspection *inspection)
{
	const struct weir_names *names = &inspection->settings.interfaces;

	WEIR_TRY(weir_survey_take(&inspection->survey));
	WEIR_EACH(name, names)
		WEIR_TRY(check_named(inspection, *name));
	WEIR_EACH(profile, &inspection->survey)
		if (!names->count && profile->netdev.type != ARPHRD_LOOPBACK)
			check_interface(inspection, profile);
	return 0;
}

static void describe_config(struct inspection *inspection)
{
	const struct weir_run_settings *settings = &inspection->settings;

	weir_find(&inspection->findings, WEIR_OK, "config",
		  "valid, with limits: %zu (%s), rules and lists: %zu", settings->policy.limits.count,
		  settings->policy.enforce ? "enforced" : "only observed", settings->rules.count);
}

/* An interface that nobody asked about fails nothing. */
static const struct weir_finding *first_error(const struct weir_findings *findings, bool named)
{
	WEIR_EACH(finding, findings)
		if (finding->level == WEIR_ERROR && (named || !finding->interface))
			return finding;
	return NULL;
}

int weir_command_check(const struct weir_command_line *line)
{
	WEIR_CLEANUP(inspection_free) struct inspection inspection = {0};
	WEIR_CLEANUP(weir_config_options_free) struct weir_config config = {0};
	const struct argp *groups[] = {&weir_mode_option, &weir_track_options, &weir_size_options,
				       &weir_interface_option, NULL};
	struct weir_run_settings *settings = &inspection.settings;
	bool json = false;
	struct weir_syntax syntax = {
		"[IFACE...]",
		"It changes nothing, and fails only where an attach with the same options would. "
		"Without IFACE it looks at every interface, and only the host's errors count.",
		{{&weir_json_option, &json}},
	};

	WEIR_TRY(weir_parse_config_options(line, syntax, groups, &config));
	WEIR_TRY(weir_config_load(&config, settings));
	if (config.path)
		describe_config(&inspection);
	inspection.privileged = weir_check_host(&inspection.findings, &settings->wishes, &settings->policy);
	WEIR_TRY(check_interfaces(&inspection));

	const struct weir_finding *error = first_error(&inspection.findings, settings->interfaces.count);

	if (json)
		weir_findings_print_json(&inspection.findings, !error);
	else
		weir_findings_print(&inspection.findings);
	fflush(stdout);
	return error ? weir_fail(EINVAL, "attach would fail: %s%s%s", error->message,
				 error->remedy ? "; " : "", error->remedy ? error->remedy : "")
		     : 0;
}
