/* The life of a conviction on a set of planes: entered, renewed while the excess lasts, released. */
#pragma once

#include "base/keymap.h"
#include "policy/docket.h"
#include "policy/event.h"
#include "policy/limits.h"

struct weir_case {
	struct weir_conviction conviction;
	struct weir_counts offered; /* By the time `reviewed`. */
	struct weir_counts load;    /* A second's worth, between the last two reviews. */
	uint64_t reviewed, announced;
	/* Until then this host passes only its part of the conviction's rate, which a fleet shares. */
	uint64_t rationed_until;
	struct weir_rate ration;
	const char *ending; /* Only while the court convenes. */
};

typedef void weir_event_sink(void *state, const struct weir_event *event);

struct weir_court {
	const struct weir_policy *policy;
	struct weir_planes *planes;
	weir_event_sink *sink;
	void *state;
	WEIR_VECTOR(struct weir_clerk) clerks; /* One a plane. */
	WEIR_VECTOR(struct weir_case) cases;
	struct weir_keymap places[WEIR_VIEWS]; /* One more than the index in `cases`. */
	uint64_t counters; /* Changes when a plane comes or goes, and its usage counters with it. */
	bool said_full;
};

/* After the planes or the policy changed: adopts what each plane has, and gives each what it lacks. */
void weir_court_convene(struct weir_court *court, uint64_t now);
/* The key's case, or NULL. One that has lapsed or was withdrawn is released on the way. */
struct weir_case *weir_court_find(struct weir_court *court, enum weir_view view, const struct weir_key *key,
				  uint64_t now);
/*
 * Of `charge` it takes the key, the view, the origin, the rate, the evidence, the normal and the
 * onset. The policy gives the rest. Returns false where the cap is reached.
 */
bool weir_court_convict(struct weir_court *court, const struct weir_conviction *charge, uint64_t now);
void weir_court_renew(struct weir_court *court, struct weir_case *item, struct weir_counts evidence,
		      uint64_t now);
/* Has a limit pass only `ration`, for the policy's duration. Renewal still takes the whole rate. */
void weir_court_ration(struct weir_court *court, struct weir_case *item, struct weir_rate ration,
		       uint64_t now);
/* Summed over the planes. */
struct weir_usage weir_court_usage(struct weir_court *court, const struct weir_conviction *conviction);
/* Renews and releases what is due. */
void weir_court_review(struct weir_court *court, uint64_t now);
/* Enforced rules stay until they expire. */
void weir_court_close(struct weir_court *court);
