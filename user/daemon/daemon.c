#include "daemon/daemon.h"

#include <malloc.h>
#include <signal.h>

#include "base/clocks.h"
#include "base/units.h"
#include "base/view.h"
#include "daemon/privileges.h"

static void put_event(struct weir_daemon *daemon, json_t *event, bool hooked)
{
	WEIR_AUTO_FREE char *line = weir_json_line(event);

	weir_outlet_put(&daemon->events, line);
	if (hooked)
		weir_hooks_put(&daemon->hooks, line);
}

void weir_daemon_emit(struct weir_daemon *daemon, json_t *event)
{
	put_event(daemon, event, true);
}

void weir_daemon_emit_all(struct weir_daemon *daemon, json_t *events)
{
	for (size_t i = 0; i < json_array_size(events); i++)
		weir_daemon_emit(daemon, json_incref(json_array_get(events, i)));
}

static void on_event(void *state, const struct weir_event *event)
{
	struct weir_daemon *daemon = state;

	daemon->vitals.events[event->kind]++;
	weir_daemon_emit(daemon, weir_event_json(event, weir_wall_time()));
}

static void on_tick(evutil_socket_t unused, short what, void *state)
{
	struct weir_daemon *daemon = state;

	weir_warden_tick(&daemon->warden);

	json_t *event = daemon->node ? weir_node_tick(daemon->node) : NULL;

	if (event)
		weir_daemon_emit(daemon, event);
	weir_vitals_tick(&daemon->vitals, daemon->warden.court.cases.count, weir_monotonic_time());
}

static void on_stop(evutil_socket_t signal, short what, void *daemon)
{
	event_base_loopbreak(((struct weir_daemon *)daemon)->loop);
}

static void on_reload(evutil_socket_t signal, short what, void *daemon)
{
	weir_daemon_reload(daemon);
}

static void every(struct weir_daemon *daemon, uint64_t period, event_callback_fn callback, void *state)
{
	weir_worker_every(&daemon->main, period, callback, state);
}

static void on_signal(struct weir_daemon *daemon, int signal, event_callback_fn callback, void *state)
{
	weir_worker_keep(&daemon->main, evsignal_new(daemon->loop, signal, callback, state), 0);
}

/* A tick reviews a case only once a second, and no later run would know of one that has ended. */
static void report_last_releases(struct weir_warden *warden)
{
	struct weir_court *court = &warden->court;

	for (size_t i = court->cases.count; i-- > 0;) {
		struct weir_conviction conviction = court->cases.items[i].conviction;

		weir_court_find(court, conviction.view, &conviction.key, warden->last_tick);
	}
}

/* For choosing a limit. */
static void report_peaks(struct weir_daemon *daemon)
{
	json_t *peaks = json_array();

	WEIR_EACH_VIEW(view) {
		const struct weir_peak *peak = &daemon->warden.peaks[view];

		if (!peak->counts.packets || !daemon->planes.count)
			continue;
		const uint32_t *lengths = daemon->planes.items->settings.net_lengths;

		json_array_append_new(peaks, weir_peak_json(peak, view, lengths));
		weir_note("peak of %s: %s from %s, %s from %s", weir_view_name(view),
			  weir_format_metric((double)peak->counts.packets, "pps").text,
			  weir_format_key(&peak->packets_key, view, lengths).text,
			  weir_format_metric(8 * (double)peak->counts.bytes, "bps").text,
			  weir_format_key(&peak->bytes_key, view, lengths).text);
	}
	put_event(daemon,
		  json_pack("{ss ss so}", "event", "stop", "time", weir_format_time(weir_wall_time()).text,
			    "peaks", peaks),
		  false);
}

/* The rules are saved before anything that may be stuck is waited for. From here on a signal kills. */
static void daemon_free(struct weir_daemon *daemon)
{
	WEIR_AUTO_FREE char *error = weir_strdup(weir_error_message());
	bool bad_input = weir_error_is_bad_input();

	daemon->stopping = true;
	weir_worker_stop(&daemon->main);
	weir_steward_stop(&daemon->steward);
	weir_state_free(&daemon->state);
	weir_node_close(daemon->node);
	weir_warden_free(&daemon->warden);
	weir_planes_close(&daemon->planes);
	weir_reporter_free(&daemon->reporter);
	weir_outlet_close(&daemon->events);
	weir_hooks_free(&daemon->hooks);
	weir_worker_free(&daemon->reader);
	weir_steward_free(&daemon->steward);
	weir_worker_free(&daemon->main);
	weir_run_settings_free(&daemon->settings);
	/* Closing down sets errors of its own, which must not hide why the start has failed. */
	weir_error_set(bad_input, 0, "%s", error);
}

/* All that can be refused comes before the first change to an interface. No thread runs yet. */
static int prepare(struct weir_daemon *daemon, struct weir_handover *first)
{
	struct weir_run_settings *settings = &daemon->settings;

	weir_notifier_init(&daemon->notifier);
	WEIR_TRY(weir_config_load(daemon->config, settings));
	if (settings->fleet)
		WEIR_TRY(weir_node_open(&daemon->node, settings->fleet, settings->fleet_password_file,
					settings->node));
	WEIR_TRY(weir_reporter_init(&daemon->reporter, settings, &daemon->vitals));
	WEIR_TRY(weir_state_init(&daemon->state, settings->state));
	WEIR_TRY(weir_privileges_reduce(settings));
	daemon->vitals.hook_results = daemon->hooks.results;
	daemon->vitals.state_failing = &daemon->state.failing;
	daemon->steward = (struct weir_steward){
		.state = &daemon->state, .deliver = weir_daemon_deliver, .receiver = daemon};
	return weir_steward_begin(&daemon->steward, settings, first);
}

static int start(struct weir_daemon *daemon)
{
	WEIR_CLEANUP(weir_handover_free) struct weir_handover first = {0};

	WEIR_TRY(prepare(daemon, &first));
	on_signal(daemon, SIGINT, on_stop, daemon);
	on_signal(daemon, SIGTERM, on_stop, daemon);
	WEIR_TRY(weir_outlet_divert_stderr());
	WEIR_TRY(weir_outlet_open(&daemon->events, STDOUT_FILENO));
	WEIR_TRY(weir_hooks_start(&daemon->hooks));
	weir_hooks_configure(&daemon->hooks, &daemon->settings.hook);
	weir_daemon_receive(daemon, &first);
	WEIR_TRY(weir_reporter_start(&daemon->reporter));
	WEIR_TRY(weir_state_start(&daemon->state));
	WEIR_TRY(weir_worker_start(&daemon->reader, "weir-reader"));
	WEIR_TRY(weir_worker_start(&daemon->steward.worker, "weir-steward"));
	weir_warden_init(&daemon->warden, &daemon->settings.policy, &daemon->planes, on_event, daemon);
	put_event(daemon, json_pack("{ss}", "event", "ready"), false);
	/* Only now, since "ready" comes first and adopting has events of its own. */
	weir_daemon_emit_all(daemon, first.events);
	weir_warden_update(&daemon->warden, NULL);
	every(daemon, WEIR_TICK, on_tick, daemon);
	return daemon->node ? weir_node_start(daemon->node, &daemon->warden) : 0;
}

int weir_daemon_run(const struct weir_config *config)
{
	WEIR_CLEANUP(daemon_free) struct weir_daemon daemon = {config};

	/* Left to itself, malloc() raises both after one large list, and keeps that much for each thread. */
	mallopt(M_MMAP_THRESHOLD, 1 << 20);
	mallopt(M_TRIM_THRESHOLD, 8 << 20);
	weir_worker_init(&daemon.main);
	weir_worker_init(&daemon.reader);
	daemon.loop = daemon.main.loop;
	/* The limits must outlive a reader of stdout that goes away, and a limit on the size of files. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* A parent may have left this ignored, and a hook's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	on_signal(&daemon, SIGHUP, on_reload, &daemon);
	WEIR_TRY(start(&daemon));
	weir_notify(&daemon.notifier, "READY=1");
	event_base_dispatch(daemon.loop);
	weir_notify(&daemon.notifier, "STOPPING=1");
	weir_warden_tick(&daemon.warden);
	report_last_releases(&daemon.warden);
	report_peaks(&daemon);
	return 0;
}
