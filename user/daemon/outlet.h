/* Lines to a descriptor whose reader may stall. A thread does the waiting. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "base/codec.h"

struct weir_outlet {
	int fd;
	pthread_t thread;
	pthread_mutex_t mutex;
	pthread_cond_t changed;
	struct weir_writer waiting;
	uint64_t lost; /* Lines, since that was last said. */
	bool open, closing;
};

int weir_outlet_open(struct weir_outlet *outlet, int fd);
/* Never waits. When too much has piled up the line is lost, and a "lost" event later says so. */
void weir_outlet_put(struct weir_outlet *outlet, const char *line);
/* Gives the reader a moment to take the rest. */
void weir_outlet_close(struct weir_outlet *outlet);

/* From now until the process exits, nothing that is written to `stderr` waits. */
int weir_outlet_divert_stderr(void);
