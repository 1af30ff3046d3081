/* What `weir check` has found, each thing with its remedy. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

enum weir_level {
	WEIR_OK,
	WEIR_WARNING, /* An attach would work, at some cost. */
	WEIR_ERROR,   /* It would fail. */
};

struct weir_finding {
	const char *interface; /* NULL for the host. */
	const char *topic;
	enum weir_level level;
	char *message, *remedy; /* The remedy may be NULL. */
};

struct weir_findings {
	struct weir_finding *items;
	size_t count, capacity;
	const char *interface; /* What the next findings are about. It must outlive them. */
};

/* The text is "cause; remedy", as in an error, or the cause alone. */
void weir_find(struct weir_findings *findings, enum weir_level level, const char *topic, const char *format,
	       ...) WEIR_PRINTF(4);
void weir_findings_print(const struct weir_findings *findings);
void weir_findings_print_json(const struct weir_findings *findings, bool ok);
void weir_findings_free(struct weir_findings *findings);
