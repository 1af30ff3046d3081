/* The thread that carries testimonies to Redis, and the sums back. */
#include "base/clocks.h"
#include "fleet/mailbox.h"

static void deliver(struct weir_mailbox *mailbox, const struct weir_clock *clock, struct weir_sums *sums)
{
	pthread_mutex_lock(&mailbox->mutex);
	mailbox->clock = *clock;
	mailbox->sums.nodes = sums->nodes;
	/* Sums that the warden has not come for are too old by now. */
	weir_dossier_free(&mailbox->sums.told);
	mailbox->sums.told = sums->told;
	sums->told = (struct weir_dossier){0};
	pthread_mutex_unlock(&mailbox->mutex);
}

void *weir_courier_run(void *state)
{
	struct weir_mailbox *mailbox = state;
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&mailbox->url};
	struct weir_sums sums = {0};

	for (uint64_t due = 0;;) {
		weir_mailbox_await(mailbox, due, true);

		struct weir_testimony testimony = mailbox->testimony;
		bool closing = mailbox->closing;

		mailbox->testimony = (struct weir_testimony){0};
		pthread_mutex_unlock(&mailbox->mutex);

		int error = closing ? 0 : weir_evidence_exchange(&redis, mailbox->name, &testimony, &sums);

		weir_dossier_free(&testimony.claims);
		if (!error)
			deliver(mailbox, &redis.clock, &sums);
		weir_dossier_free(&sums.told);
		if (closing)
			return NULL;
		weir_mailbox_report(mailbox, WEIR_ERRAND_EVIDENCE, error);
		/* A node that has missed a round must still hear the sums. */
		due = weir_monotonic_time() + WEIR_ROUND * 5 / 4;
	}
}
