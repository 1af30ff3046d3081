/* Serves one page, /metrics, and spends a bounded amount on clients that stall. */
#pragma once

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdint.h>

struct weir_http {
	int (*render)(void *state, struct evbuffer *page);
	void *state;
	struct evhttp *server;
	struct evconnlistener *listener;
	struct event *pause;
};

/* Refuses a name that surely has no address. */
int weir_http_check(const char *host);
/* Listens on the first address of `host`, and nowhere else. */
int weir_http_listen(struct weir_http *http, struct event_base *loop, const char *host, uint16_t port);
void weir_http_close(struct weir_http *http);
