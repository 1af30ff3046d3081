#include "daemon/reporter.h"

#include <time.h>

#include "base/clocks.h"
#include "base/error.h"
#include "dataplane/dataplane.h"

#define SAMPLE_PERIOD WEIR_SECOND
/* With many CPUs or a wide sketch, samples get rarer so that they take this share of a core at most. */
#define TIME_SHARE 100
/* And the heaviest keys this share, however often they are scraped. */
#define RANKING_SHARE 200

static uint64_t thread_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * WEIR_SECOND + time.tv_nsec;
}

static struct weir_names copy_names(struct weir_reporter *reporter, const struct weir_names *names)
{
	WEIR_HOLD(&reporter->mutex);

	return weir_names_copy(names);
}

/* Afresh each time, so that they are never stale. One that has just gone is left out. */
static int open_planes(struct weir_reporter *reporter, struct weir_planes *planes)
{
	WEIR_CLEANUP(weir_names_free) struct weir_names names = copy_names(reporter, &reporter->held);

	WEIR_EACH(name, &names) {
		int error = weir_planes_open_one(planes, *name, WEIR_OPEN_ATTACHED);

		if (weir_is_shortage(error))
			return error;
	}
	return 0;
}

static void sample(struct weir_reporter *reporter)
{
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	uint64_t started = thread_time();

	if (open_planes(reporter, &planes) == 0 && weir_history_sample(&reporter->history, &planes))
		weir_note("the history starts over: %s", weir_error_message());
	reporter->cost = thread_time() - started;
	reporter->sampled = weir_monotonic_time();
	reporter->unranked = true;

	struct timeval period = weir_timeval(weir_max(SAMPLE_PERIOD, reporter->cost * TIME_SHARE));

	event_add(reporter->timer, &period);
}

static void on_timer(evutil_socket_t unused, short what, void *reporter)
{
	sample(reporter);
}

static void answer(void *state, enum weir_view view, uint64_t duration, struct weir_writer *writer)
{
	struct weir_reporter *reporter = state;

	sample(reporter);
	weir_history_write(&reporter->history, view, duration, writer);
}

static int rank(struct weir_reporter *reporter)
{
	if (weir_monotonic_time() - reporter->sampled >
	    weir_max(SAMPLE_PERIOD / 2, reporter->cost * TIME_SHARE))
		sample(reporter);
	if (!reporter->unranked)
		return 0;
	uint64_t started = thread_time();

	evbuffer_drain(reporter->top, evbuffer_get_length(reporter->top));
	WEIR_TRY(weir_metrics_of_top(&(struct weir_exposition){reporter->top}, &reporter->history));
	reporter->unranked = false;
	reporter->next_ranking = weir_monotonic_time() + (thread_time() - started) * RANKING_SHARE;
	return 0;
}

static int expose_top(struct weir_reporter *reporter, struct evbuffer *page)
{
	if (weir_monotonic_time() >= reporter->next_ranking)
		WEIR_TRY(rank(reporter));
	evbuffer_add(page, evbuffer_pullup(reporter->top, -1), evbuffer_get_length(reporter->top));
	return 0;
}

static int render(void *state, struct evbuffer *page)
{
	struct weir_reporter *reporter = state;
	WEIR_CLEANUP(weir_names_free) struct weir_names watched = copy_names(reporter, &reporter->watched);
	WEIR_CLEANUP(weir_planes_close) struct weir_planes planes = {0};
	struct weir_exposition out = {page};

	WEIR_TRY(open_planes(reporter, &planes));
	weir_metrics_of_run(&out, reporter->vitals);
	WEIR_TRY(weir_metrics_of_traffic(&out, &watched, &planes));
	WEIR_TRY(weir_metrics_of_rules(&out, &reporter->cache, &planes));
	return reporter->history.reach ? expose_top(reporter, page) : 0;
}

int weir_reporter_init(struct weir_reporter *reporter, const struct weir_run_settings *settings,
		       const struct weir_vitals *vitals)
{
	*reporter = (struct weir_reporter){
		.vitals = vitals,
		.mutex = PTHREAD_MUTEX_INITIALIZER,
		.history = {settings->history},
		.server = {answer, reporter},
		.http = {render, reporter},
		.top = weir_must(evbuffer_new()),
	};
	weir_worker_init(&reporter->worker);
	reporter->timer = evtimer_new(reporter->worker.loop, on_timer, reporter);
	weir_worker_keep(&reporter->worker, reporter->timer, 0);
	if (settings->history && weir_history_serve(&reporter->server, reporter->worker.loop))
		weir_note("%s", weir_error_message());
	return settings->metrics_host ? weir_http_listen(&reporter->http, reporter->worker.loop,
							 settings->metrics_host, settings->metrics_port)
				      : 0;
}

void weir_reporter_watch(struct weir_reporter *reporter, const struct weir_names *watched,
			 const struct weir_planes *planes)
{
	WEIR_HOLD(&reporter->mutex);
	size_t before = reporter->held.count;

	weir_names_free(&reporter->watched);
	weir_names_free(&reporter->held);
	reporter->watched = weir_names_copy(watched);
	WEIR_EACH(plane, planes)
		*WEIR_PUSH(&reporter->held) = weir_strdup(plane->name);
	/* A new interface's history starts at once. */
	if (planes->count > before && reporter->worker.running && reporter->history.reach)
		event_active(reporter->timer, EV_TIMEOUT, 0);
}

int weir_reporter_start(struct weir_reporter *reporter)
{
	if (reporter->history.reach)
		sample(reporter);
	return weir_worker_start(&reporter->worker, "weir-reporter");
}

void weir_reporter_free(struct weir_reporter *reporter)
{
	weir_worker_stop(&reporter->worker);
	weir_http_close(&reporter->http);
	weir_history_server_close(&reporter->server);
	weir_worker_free(&reporter->worker);
	weir_history_free(&reporter->history);
	weir_metrics_cache_free(&reporter->cache);
	weir_names_free(&reporter->watched);
	weir_names_free(&reporter->held);
	if (reporter->top)
		evbuffer_free(reporter->top);
}
