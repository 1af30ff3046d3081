#include "daemon/http.h"

#include <event2/bufferevent.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netdb.h>
#include <string.h>

#include "base/error.h"
#include "daemon/worker.h"

#define LONGEST_REQUEST 8192
#define IDLE_SECONDS 10
/* A connection has one or two of the loop's events, and each counts twice with its timeout. */
#define MOST_EVENTS 512

static void on_metrics(struct evhttp_request *request, void *state)
{
	struct evbuffer *page = evhttp_request_get_output_buffer(request);
	struct weir_http *http = state;
	int error = http->render(http->state, page);

	if (error) {
		evbuffer_drain(page, evbuffer_get_length(page));
		evbuffer_add_printf(page, "%s\n", weir_error_message());
	}
	/* libevent 2.1 sends whatever body there is. */
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(page, evbuffer_get_length(page));
	evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
			  "text/plain; version=0.0.4; charset=utf-8");
	evhttp_send_reply(request, error ? HTTP_INTERNAL : HTTP_OK, NULL, NULL);
}

static bool is_crowded(struct event_base *loop)
{
	return event_base_get_num_events(loop, EVENT_BASE_COUNT_ADDED) > MOST_EVENTS;
}

static void pause_listening(struct weir_http *http)
{
	evconnlistener_disable(http->listener);
	event_add(http->pause, &(struct timeval){.tv_usec = 100000});
}

static void on_pause_over(evutil_socket_t unused, short what, void *state)
{
	struct weir_http *http = state;

	if (is_crowded(event_get_base(http->pause)))
		pause_listening(http);
	else
		evconnlistener_enable(http->listener);
}

/* libevent 2.1 caps neither the connections, nor what a client may send while it does not read. */
static struct bufferevent *on_client(struct event_base *loop, void *http)
{
	struct bufferevent *client = weir_must(bufferevent_socket_new(loop, -1, 0));

	bufferevent_setwatermark(client, EV_READ, 0, (size_t)2 * LONGEST_REQUEST);
	if (is_crowded(loop))
		pause_listening(http);
	return client;
}

static void free_addresses(struct addrinfo **addresses)
{
	if (*addresses)
		freeaddrinfo(*addresses);
}

/* -EAGAIN where the name servers do not answer. */
static int resolve(const char *host, uint16_t port, struct addrinfo **found)
{
	char service[8];

	snprintf(service, sizeof(service), "%u", port);
	int code = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, found);

	if (!code)
		return 0;
	int error = weir_bad_input("cannot find %s (%s); give --metrics an address of this host", host,
				   gai_strerror(code));

	return code == EAI_AGAIN ? -EAGAIN : error;
}

int weir_http_check(const char *host)
{
	WEIR_CLEANUP(free_addresses) struct addrinfo *found = NULL;
	int error = resolve(host, 0, &found);

	/* A flood may cut the name servers off, just when a reload is needed. */
	return error == -EAGAIN ? 0 : error;
}

int weir_http_listen(struct weir_http *http, struct event_base *loop, const char *host, uint16_t port)
{
	WEIR_CLEANUP(free_addresses) struct addrinfo *found = NULL;

	WEIR_TRY(resolve(host, port, &found));

	unsigned flags = LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE |
			 (found->ai_family == AF_INET6 ? LEV_OPT_BIND_IPV6ONLY : 0);

	http->listener =
		evconnlistener_new_bind(loop, NULL, NULL, flags, -1, found->ai_addr, (int)found->ai_addrlen);
	if (!http->listener)
		return weir_fail(EADDRNOTAVAIL,
				 "cannot listen on %s, port %u (%s); choose another with --metrics", host,
				 port, strerror(errno));
	evconnlistener_set_error_cb(http->listener, weir_worker_on_accept_error);
	http->pause = weir_must(evtimer_new(loop, on_pause_over, http));
	http->server = weir_must(evhttp_new(loop));
	evhttp_set_allowed_methods(http->server, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
	evhttp_set_max_headers_size(http->server, LONGEST_REQUEST);
	evhttp_set_max_body_size(http->server, 0);
	evhttp_set_timeout(http->server, IDLE_SECONDS);
	evhttp_set_bevcb(http->server, on_client, http);
	evhttp_set_cb(http->server, "/metrics", on_metrics, http);
	weir_must(evhttp_bind_listener(http->server, http->listener));
	return 0;
}

void weir_http_close(struct weir_http *http)
{
	if (http->server) {
		event_free(http->pause);
		evhttp_free(http->server);
	}
	*http = (struct weir_http){0};
}
