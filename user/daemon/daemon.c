#include "daemon/daemon.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>

#include "base/units.h"
#include "base/view.h"

/* A swap by another command keeps the counts and the convictions, so only a reset waits for this. */
#define FOLLOW_PERIOD (100 * WEIR_MILLISECOND)

void weir_daemon_emit(struct weir_daemon *daemon, json_t *event)
{
	WEIR_AUTO_FREE char *line = weir_json_line(event);

	weir_outlet_put(&daemon->events, line);
}

void weir_daemon_complain(struct weir_daemon *daemon, const char *format, ...)
{
	char context[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context, sizeof(context), format, arguments);
	va_end(arguments);
	weir_error_context("%s", context);
	if (daemon->complaint && strcmp(daemon->complaint, weir_error_message()) == 0)
		return;
	free(daemon->complaint);
	daemon->complaint = weir_strdup(weir_error_message());
	weir_note("%s", daemon->complaint);
}

static void on_event(void *daemon, const struct weir_event *event)
{
	weir_daemon_emit(daemon, weir_event_json(event, weir_wall_time()));
}

static void on_tick(evutil_socket_t unused, short what, void *daemon)
{
	weir_warden_tick(&((struct weir_daemon *)daemon)->warden);
}

static void on_follow(evutil_socket_t unused, short what, void *daemon)
{
	weir_daemon_follow(daemon);
}

static void on_stop(evutil_socket_t signal, short what, void *daemon)
{
	event_base_loopbreak(((struct weir_daemon *)daemon)->loop);
}

static void keep(struct weir_daemon *daemon, struct event *watcher, const struct timeval *period)
{
	*WEIR_PUSH(&daemon->watchers) = weir_must(watcher);
	event_add(watcher, period);
}

void weir_daemon_every(struct weir_daemon *daemon, uint64_t period, event_callback_fn callback, void *state)
{
	keep(daemon, event_new(daemon->loop, -1, EV_PERSIST, callback, state),
	     &(struct timeval){(time_t)(period / WEIR_SECOND), (long)(period % WEIR_SECOND / 1000)});
}

void weir_daemon_on_signal(struct weir_daemon *daemon, int signal, event_callback_fn callback, void *state)
{
	keep(daemon, evsignal_new(daemon->loop, signal, callback, state), NULL);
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
	weir_daemon_emit(daemon, json_pack("{ss ss so}", "event", "stop", "time",
					   weir_format_time(weir_wall_time()).text, "peaks", peaks));
}

static void daemon_free(struct weir_daemon *daemon)
{
	weir_warden_free(&daemon->warden);
	weir_daemon_leave_interfaces(daemon);
	weir_outlet_close(&daemon->events);
	WEIR_EACH(watcher, &daemon->watchers)
		event_free(*watcher);
	free(daemon->watchers.items);
	if (daemon->loop)
		event_base_free(daemon->loop);
	weir_run_settings_free(&daemon->settings);
	free(daemon->complaint);
}

int weir_daemon_run(const struct weir_config *config)
{
	WEIR_CLEANUP(daemon_free)
	struct weir_daemon daemon = {.loop = event_base_new()};

	WEIR_TRY(weir_config_load(config, &daemon.settings));
	if (!daemon.loop)
		return weir_fail_errno("cannot start the event loop");
	/* The limits must outlive a reader of stdout that goes away. */
	signal(SIGPIPE, SIG_IGN);
	weir_daemon_on_signal(&daemon, SIGINT, on_stop, &daemon);
	weir_daemon_on_signal(&daemon, SIGTERM, on_stop, &daemon);
	WEIR_TRY(weir_daemon_take_interfaces(&daemon));
	WEIR_TRY(weir_outlet_open(&daemon.events, STDOUT_FILENO));
	weir_warden_init(&daemon.warden, &daemon.settings.policy, &daemon.planes, on_event, &daemon);
	weir_daemon_emit(&daemon, json_pack("{ss}", "event", "ready"));
	/* Only now, since "ready" comes first and adopting has events of its own. */
	weir_warden_update(&daemon.warden, NULL);
	weir_daemon_every(&daemon, WEIR_TICK, on_tick, &daemon);
	weir_daemon_every(&daemon, FOLLOW_PERIOD, on_follow, &daemon);
	event_base_dispatch(daemon.loop);
	weir_warden_tick(&daemon.warden);
	report_peaks(&daemon);
	return 0;
}
