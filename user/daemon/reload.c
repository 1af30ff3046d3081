/* A reload goes from the reader to the steward to the main loop. It ends in a handover, good or bad. */
#include "base/clocks.h"
#include "daemon/daemon.h"
#include "daemon/vetting.h"

static int read_settings(const struct weir_daemon *daemon, struct weir_run_settings *settings)
{
	const char *path = daemon->config->path;

	/* A pipe would now read as an empty file, and take every rule away. */
	if (weir_path_is_stream(path))
		return weir_bad_input("%s is not a regular file, and cannot be read again; restart run",
				      path);
	WEIR_TRY(weir_config_load(daemon->config, settings));

	WEIR_CLEANUP(weir_names_free)
	struct weir_names fixed = weir_run_settings_need_restart(&daemon->settings, settings);

	WEIR_EACH(name, &fixed)
		weir_note("the new value of %s takes effect only after a restart", *name);
	return 0;
}

static void on_read(evutil_socket_t unused, short what, void *state)
{
	struct weir_daemon *daemon = state;
	struct weir_run_settings *settings = weir_calloc(1, sizeof(*settings));

	if (read_settings(daemon, settings) == 0) {
		weir_steward_propose(&daemon->steward, settings);
		return;
	}
	struct weir_handover *handover = weir_calloc(1, sizeof(*handover));

	*handover = (struct weir_handover){.refusal = weir_strdup(weir_error_message()), .receiver = daemon};
	weir_run_settings_free(settings);
	free(settings);
	weir_daemon_deliver(handover);
}

void weir_daemon_reload(struct weir_daemon *daemon)
{
	weir_notify_reloading(&daemon->notifier);
	if (!daemon->config->path) {
		weir_note("there is nothing to reload, since run was started without -c");
		weir_notify(&daemon->notifier, "READY=1");
		return;
	}
	daemon->reload_again = daemon->reloading;
	daemon->reloading = true;
	if (!daemon->reload_again)
		weir_worker_post(&daemon->reader, on_read, daemon);
}

static void end_reload(struct weir_daemon *daemon, const char *refusal)
{
	json_t *event = json_pack("{ss ss}", "event", refusal ? "reload_failed" : "reload", "time",
				  weir_format_time(weir_wall_time()).text);

	if (refusal) {
		weir_note("the old configuration stays in force: %s", refusal);
		json_object_set_new(event, "error", weir_json_text(refusal));
	}
	daemon->vitals.reload_failed = refusal != NULL;
	weir_daemon_emit(daemon, event);
	daemon->reloading = false;
	if (daemon->reload_again)
		weir_daemon_reload(daemon);
	else
		weir_notify(&daemon->notifier,
			    refusal ? "READY=1\nSTATUS=The last reload failed" : "READY=1\nSTATUS=");
}

void weir_daemon_receive(struct weir_daemon *daemon, struct weir_handover *handover)
{
	struct weir_planes old = daemon->planes;

	daemon->planes = handover->planes;
	handover->planes = old;
	if (handover->reloaded) {
		weir_policy_free(&daemon->settings.policy);
		daemon->settings.policy = weir_policy_copy(&handover->policy);
		weir_hooks_configure(&daemon->hooks, &handover->hook);
	}
	daemon->vitals.enforcing = daemon->settings.policy.enforce;
	daemon->vitals.max_rules = daemon->settings.policy.max_rules;
	weir_reporter_watch(&daemon->reporter, &handover->watched, &daemon->planes);
}

static void on_spent(evutil_socket_t unused, short what, void *handover)
{
	weir_handover_free(handover);
	free(handover);
}

static void on_handover(evutil_socket_t unused, short what, void *state)
{
	struct weir_handover *handover = state;
	struct weir_daemon *daemon = handover->receiver;

	if (daemon->stopping) {
		on_spent(-1, 0, handover);
		return;
	}
	if (!handover->refusal) {
		weir_daemon_receive(daemon, handover);
		weir_warden_update(&daemon->warden, handover->reloaded ? &handover->policy : NULL);
		weir_daemon_emit_all(daemon, handover->events);
	}
	if (handover->reloaded || handover->refusal)
		end_reload(daemon, handover->refusal);
	/* Unmapping the old planes takes time. */
	weir_worker_post(&daemon->steward.worker, on_spent, handover);
}

void weir_daemon_deliver(struct weir_handover *handover)
{
	weir_worker_post(&((struct weir_daemon *)handover->receiver)->main, on_handover, handover);
}
