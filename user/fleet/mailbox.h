/* What a node's threads share. */
#pragma once

#include <pthread.h>

#include "base/clocks.h"
#include "fleet/enact.h"
#include "fleet/evidence.h"
#include "fleet/summary.h"

/* Of a node's upload, what the scripts, the keys' names and TCP take in a second. */
#define WEIR_UPLOAD_OVERHEAD 14000

enum weir_errand {
	WEIR_ERRAND_EVIDENCE,
	WEIR_ERRAND_SUMMARY,
	WEIR_ERRANDS,
};

/* What `run` is doing now. */
struct weir_orders {
	char interfaces[WEIR_DIGEST_PARTS][WEIR_NAME_SIZE];
	size_t count;
	struct weir_terms terms;
};

struct weir_mailbox {
	/* These never change. */
	struct weir_url url;
	char name[WEIR_LONGEST_NODE_NAME + 1];

	/* It is never held across anything that waits. */
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	bool closing;
	struct weir_orders orders;
	struct weir_testimony testimony; /* Its round is zero once it is taken. */
	struct weir_sums sums;
	struct weir_clock clock;
	uint32_t failing; /* The errands that have not succeeded since the last failure of any. */
	char failure[512];
};

/* Returns with the mutex held: at that weir_monotonic_time(), on closing, or for a testimony if asked. */
void weir_mailbox_await(struct weir_mailbox *mailbox, uint64_t time, bool for_testimony);
/* `error` is the result of the errand's exchange with Redis. */
void weir_mailbox_report(struct weir_mailbox *mailbox, enum weir_errand errand, int error);

/* The threads. Each takes the mailbox. */
void *weir_courier_run(void *state);
void *weir_herald_run(void *state);

/* A third of the upload is for evidence, five times a second, and the rest for the summary. */
static inline size_t weir_evidence_budget(const struct weir_url *url)
{
	return (url->upload - WEIR_UPLOAD_OVERHEAD) / 3;
}

static inline size_t weir_summary_budget(const struct weir_url *url)
{
	return 2 * weir_evidence_budget(url);
}
