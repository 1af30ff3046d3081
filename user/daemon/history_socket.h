/* How a command asks `run` for history: over an abstract Unix socket, private to the network namespace. */
#pragma once

#include <event2/event.h>

#include "base/codec.h"
#include "engine/plane.h"

struct weir_history_server {
	/* Writes slices, as weir_history_write() does. */
	void (*answer)(void *state, enum weir_view view, uint64_t duration, struct weir_writer *writer);
	void *state;
	struct evconnlistener *listener;
};

/* Serves root alone. */
int weir_history_serve(struct weir_history_server *server, struct event_base *loop);
void weir_history_server_close(struct weir_history_server *server);

/* Fills a snapshot with what a view of these planes has counted over the last `duration`. */
int weir_history_ask(struct weir_planes *planes, enum weir_view view, uint64_t duration,
		     struct weir_snapshot *snapshot);
