/*
 * A convicted sender's own rule stops it, so its packets so far are no reason for a wider rule that hits
 * others too. A wider key is pardoned for few senders, or a flood could keep changing its address.
 */
#pragma once

#include "policy/window.h"

#define WEIR_MOST_PARDONS 4
#define WEIR_PARDON_ACCOUNTS 1024

/* The times just after the latest convictions, newest first. One more than can be pardoned. */
struct weir_offences {
	uint64_t times[WEIR_MOST_PARDONS + 1];
};

/* Zero it first. */
struct weir_pardons {
	struct weir_offences anywhere; /* Nothing tells which ports and destinations a sender has used. */
	struct weir_pardon_account {
		struct weir_offences within; /* Of a network's sources. */
		uint64_t spent_until;
	} accounts[WEIR_PARDON_ACCOUNTS]; /* By a hash of the wider key. */
};

/* `net` is the network of a convicted source, or NULL where a network was convicted. */
void weir_pardons_note(struct weir_pardons *pardons, const struct weir_key *net, uint64_t now);
/* For a suspect that is about to be charged. It sets `clean_from`, if the key has enough pardons left. */
void weir_pardons_grant(struct weir_pardons *pardons, const struct weir_window *window, enum weir_view view,
			struct weir_suspect *suspect, uint64_t now);
