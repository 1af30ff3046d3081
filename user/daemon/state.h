/* The directory in which `run` keeps each interface's rules. A thread of its own waits for the disk. */
#pragma once

#include "daemon/state_format.h"
#include "daemon/worker.h"

struct weir_state_file {
	char name[WEIR_NAME_SIZE]; /* Of the interface. */
	struct weir_writer body;   /* What the disk does not have yet. */
	uint64_t noted, written;   /* How many changes, of which the disk has so many. */
	bool empty;		   /* The body holds no rule. */
	bool failing;
};

struct weir_state {
	char *directory;
	struct weir_worker worker;
	pthread_mutex_t mutex; /* Guards the files. It is never held while the disk works. */
	WEIR_VECTOR(struct weir_state_file) files;
	_Atomic bool failing;
};

/* Refuses a path that cannot become a directory. It makes nothing. */
int weir_state_check(const char *directory);
/* `directory` has passed that check, or is NULL for the default. This starts no thread. */
int weir_state_init(struct weir_state *state, const char *directory);
int weir_state_start(struct weir_state *state);
/* Fills zeroed rules with the latest of the plane's interface. Where there are none, they stay zeroed. */
int weir_state_recall(struct weir_state *state, const struct weir_plane *plane, struct weir_saved *saved);
/* Has the plane's rules saved soon, and again and again until that works. */
int weir_state_note(struct weir_state *state, struct weir_plane *plane);
/* Tries once more to save what is left. */
void weir_state_free(struct weir_state *state);
