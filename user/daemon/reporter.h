/* The thread that keeps the history, and answers scrapes and `--last`. It opens planes of its own. */
#pragma once

#include "daemon/history_socket.h"
#include "daemon/http.h"
#include "daemon/metrics.h"
#include "daemon/worker.h"

struct weir_reporter {
	struct weir_worker worker;
	const struct weir_vitals *vitals;
	pthread_mutex_t mutex;		 /* Guards the next line. */
	struct weir_names watched, held; /* The interfaces that should have a plane, and those that do. */

	struct weir_history history;
	struct event *timer;
	uint64_t sampled, cost; /* When the last sample was taken, and its CPU time. */
	struct weir_history_server server;
	struct weir_http http;
	struct weir_metrics_cache cache;
	struct evbuffer *top; /* The metrics of the heaviest keys, as they were last ranked. */
	uint64_t next_ranking;
	bool unranked; /* There has been a sample since. */
};

/* Opens the sockets, and starts no thread. */
int weir_reporter_init(struct weir_reporter *reporter, const struct weir_run_settings *settings,
		       const struct weir_vitals *vitals);
/* From any thread. It takes only the names of the planes. */
void weir_reporter_watch(struct weir_reporter *reporter, const struct weir_names *watched,
			 const struct weir_planes *planes);
/* History starts before this returns. */
int weir_reporter_start(struct weir_reporter *reporter);
void weir_reporter_free(struct weir_reporter *reporter);
