#include "fleet/mailbox.h"

void weir_mailbox_await(struct weir_mailbox *mailbox, uint64_t time, bool for_testimony)
{
	struct timespec until = {(time_t)(time / WEIR_SECOND), (long)(time % WEIR_SECOND)};

	pthread_mutex_lock(&mailbox->mutex);
	while (!mailbox->closing && !(for_testimony && mailbox->testimony.round))
		if (pthread_cond_clockwait(&mailbox->changed, &mailbox->mutex, CLOCK_MONOTONIC, &until))
			break;
}

void weir_mailbox_report(struct weir_mailbox *mailbox, enum weir_errand errand, int error)
{
	pthread_mutex_lock(&mailbox->mutex);
	if (error && !mailbox->failing)
		snprintf(mailbox->failure, sizeof(mailbox->failure), "%s", weir_error_message());
	/* The other connection may be broken too, and not know it yet. */
	mailbox->failing = error ? (1U << WEIR_ERRANDS) - 1 : mailbox->failing & ~(1U << errand);
	pthread_mutex_unlock(&mailbox->mutex);
}
