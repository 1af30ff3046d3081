/* Reads capture files, one after another, on one clock. */
#pragma once

#include "capture/link.h"

/* A capture does not record its link's. It matters only where aggregates are split into segments. */
#define WEIR_CAPTURE_MTU 1500

struct weir_captures {
	char *const *paths;
	size_t count;
	const char *filter; /* In tcpdump's language, or NULL. */
	uint64_t interval;  /* Only this much from the start is read. Zero reads all. */
};

/* Returns 0 or an error, which ends the reading. The record is valid only during the call. */
typedef int weir_record_visitor(void *context, const struct weir_record *record);

/* A capture that is cut off gives what it holds, with a warning. */
int weir_captures_read(const struct weir_captures *captures, weir_record_visitor *visit, void *context);
