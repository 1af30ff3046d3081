/* Prometheus's text format, version 0.0.4. */
#pragma once

#include <event2/buffer.h>
#include <stdint.h>

struct weir_exposition {
	struct evbuffer *text;
	const char *family;
};

/* Names and values in turn. A value may hold any bytes. */
#define WEIR_LABELS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The samples that follow belong to it. */
void weir_expose_family(struct weir_exposition *out, const char *name, const char *type, const char *help);
/* `labels` may be NULL. */
void weir_expose_count(struct weir_exposition *out, const char *const *labels, uint64_t count);
void weir_expose_real(struct weir_exposition *out, const char *const *labels, double value);
/* A family with one sample, which has no label. */
void weir_expose_gauge(struct weir_exposition *out, const char *name, const char *help, uint64_t count);
