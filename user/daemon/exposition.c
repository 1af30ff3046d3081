#include "daemon/exposition.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

void weir_expose_family(struct weir_exposition *out, const char *name, const char *type, const char *help)
{
	out->family = name;
	evbuffer_add_printf(out->text, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

/* Prometheus refuses a whole scrape for one value that is not UTF-8. */
static void put_value(struct evbuffer *text, const char *value)
{
	WEIR_AUTO_FREE char *clean = weir_calloc(WEIR_ESCAPED_SIZE(strlen(value)), 1);

	for (const char *at = weir_escape(value, strlen(value), WEIR_FOR_TERMINAL, clean); *at; at++) {
		if (*at == '"' || *at == '\\')
			evbuffer_add(text, "\\", 1);
		evbuffer_add(text, at, 1);
	}
}

static void put_series(struct weir_exposition *out, const char *const *labels)
{
	evbuffer_add_printf(out->text, "%s", out->family);
	for (size_t i = 0; labels && labels[i]; i += 2) {
		evbuffer_add_printf(out->text, "%c%s=\"", i ? ',' : '{', labels[i]);
		put_value(out->text, labels[i + 1]);
		evbuffer_add_printf(out->text, labels[i + 2] ? "\"" : "\"}");
	}
}

void weir_expose_count(struct weir_exposition *out, const char *const *labels, uint64_t count)
{
	put_series(out, labels);
	evbuffer_add_printf(out->text, " %" PRIu64 "\n", count);
}

void weir_expose_real(struct weir_exposition *out, const char *const *labels, double value)
{
	put_series(out, labels);
	evbuffer_add_printf(out->text, " %.12g\n", value);
}

void weir_expose_gauge(struct weir_exposition *out, const char *name, const char *help, uint64_t count)
{
	weir_expose_family(out, name, "gauge", help);
	weir_expose_count(out, NULL, count);
}
