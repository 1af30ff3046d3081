/* A heap plane beside an exact count of the same packets, by source. */
#pragma once

#include "base/keymap.h"
#include "engine/heap.h"
#include "sketch/report.h"

struct truth {
	struct weir_key key;
	struct weir_counts total, interval;
};

struct trial {
	struct weir_plane plane;
	uint64_t random;
	uint64_t gap; /* The time between packets. */
	WEIR_VECTOR(struct truth) truths;
	struct weir_keymap positions;
	struct weir_snapshot opening;
};

void trial_init(struct trial *trial, uint32_t cpus, struct weir_shape shape);
void trial_free(struct trial *trial);
/* On a random CPU. */
void trial_send(struct trial *trial, struct weir_key source, uint32_t length);
/* The same, but left out of the exact count, which a flood would fill. */
void trial_send_stray(struct trial *trial, struct weir_key source, uint32_t length);
/* Starts an interval. */
void trial_open(struct trial *trial);

/* Each reports the interval, or else the total. The first estimates all of `truths`, in order. */
void trial_estimate(struct trial *trial, bool interval, struct weir_report *report);
void trial_rank(struct trial *trial, bool interval, const struct weir_ranking *ranking,
		struct weir_report *report);
/* The share of the ranking's places that went to a key that has a right to one. */
double trial_recall(struct trial *trial, bool interval, const struct weir_ranking *ranking);
