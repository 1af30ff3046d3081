#include "daemon/history_socket.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <fcntl.h>
#include <string.h>
#include <sys/un.h>

#include "base/error.h"
#include "base/file.h"
#include "daemon/slices.h"
#include "daemon/worker.h"
#include "engine/reading.h"
#include "sketch/report.h"

/* A namespace may have a run for each interface. Each takes the first name that is free. */
#define NAMES 64
/* Raise the version with any change to the question or the answer. */
#define NAME_FORMAT "weir/history/v1/%d"
#define PATIENCE ((struct timeval){.tv_sec = 30})

/* The answer is the size of the slices, and the slices. */
struct question {
	uint64_t view, duration;
};

static socklen_t name_socket(struct sockaddr_un *address, int number)
{
	*address = (struct sockaddr_un){AF_UNIX};
	return offsetof(struct sockaddr_un, sun_path) + 1 +
	       snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, NAME_FORMAT, number);
}

/* An abstract name has no permissions, so each end checks the other. */
static bool is_from_root(int fd)
{
	struct ucred peer;

	return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof(peer)}) == 0 &&
	       peer.uid == 0;
}

static void on_end(struct bufferevent *client, short what, void *unused)
{
	bufferevent_free(client);
}

static void on_sent(struct bufferevent *client, void *unused)
{
	bufferevent_free(client);
}

static void on_question(struct bufferevent *client, void *state)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer slices = {0};
	struct weir_history_server *server = state;
	struct question question;

	bufferevent_read(client, &question, sizeof(question));
	if (question.view < WEIR_VIEWS)
		server->answer(server->state, question.view, question.duration, &slices);

	uint64_t size = slices.failed ? UINT64_MAX : slices.size;

	bufferevent_disable(client, EV_READ);
	bufferevent_setcb(client, NULL, on_sent, on_end, NULL);
	bufferevent_write(client, &size, sizeof(size));
	if (slices.size)
		bufferevent_write(client, slices.bytes, slices.size);
}

static void on_client(struct evconnlistener *listener, int fd, struct sockaddr *from, int size, void *server)
{
	if (!is_from_root(fd)) {
		close(fd);
		return;
	}
	struct bufferevent *client = weir_must(
		bufferevent_socket_new(evconnlistener_get_base(listener), fd, BEV_OPT_CLOSE_ON_FREE));

	bufferevent_setcb(client, on_question, NULL, on_end, server);
	bufferevent_setwatermark(client, EV_READ, sizeof(struct question), sizeof(struct question));
	bufferevent_set_timeouts(client, &PATIENCE, &PATIENCE);
	bufferevent_set_max_single_write(client, 1 << 20);
	bufferevent_enable(client, EV_READ);
}

int weir_history_serve(struct weir_history_server *server, struct event_base *loop)
{
	for (int number = 0; !server->listener && number < NAMES; number++) {
		struct sockaddr_un address;
		socklen_t size = name_socket(&address, number);

		server->listener = evconnlistener_new_bind(loop, on_client, server,
							   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC, -1,
							   (struct sockaddr *)&address, (int)size);
	}
	if (!server->listener)
		return weir_fail_errno("cannot open a socket for --last");
	evconnlistener_set_error_cb(server->listener, weir_worker_on_accept_error);
	return 0;
}

void weir_history_server_close(struct weir_history_server *server)
{
	if (server->listener)
		evconnlistener_free(server->listener);
	server->listener = NULL;
}

static int ask_one(int number, const struct question *question, struct weir_writer *slices)
{
	WEIR_AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct sockaddr_un address;
	socklen_t address_size = name_socket(&address, number);
	size_t before = slices->size;
	uint64_t size;

	if (fd < 0)
		return weir_fail_errno("cannot open a socket");
	if (connect(fd, (struct sockaddr *)&address, address_size) || !is_from_root(fd))
		return 0;
	if (fcntl(fd, F_SETFL, 0) || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &PATIENCE, sizeof(PATIENCE)) ||
	    send(fd, question, sizeof(*question), MSG_NOSIGNAL) != sizeof(*question) ||
	    recv(fd, &size, sizeof(size), MSG_WAITALL) != sizeof(size) ||
	    weir_file_read(fd, "run", SIZE_MAX, slices) || slices->size - before != size)
		return weir_fail(EIO, "`weir run` does not answer; check that it is not stopped");
	return 0;
}

static bool has_plane(const struct weir_planes *planes, const char *name)
{
	WEIR_EACH(plane, planes)
		if (strcmp(plane->name, name) == 0)
			return true;
	return false;
}

static int check_tracked(struct weir_planes *planes, enum weir_view view)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot totals = {0};
	struct weir_report trial;

	WEIR_TRY(weir_planes_read(planes, 0, &totals));
	return weir_report_init(&trial, &totals, view);
}

int weir_history_ask(struct weir_planes *planes, enum weir_view view, uint64_t duration,
		     struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer slices = {0};

	WEIR_TRY(check_tracked(planes, view));
	for (int number = 0; number < NAMES; number++)
		WEIR_TRY(ask_one(number, &(struct question){view, duration}, &slices));
	WEIR_TRY(weir_slices_read(&slices, snapshot));
	for (size_t i = snapshot->count; i-- > 0;) {
		if (!has_plane(planes, snapshot->items[i].name)) {
			weir_census_free(&snapshot->items[i]);
			snapshot->items[i] = snapshot->items[--snapshot->count];
		}
	}
	WEIR_EACH(plane, planes) {
		bool found = false;

		WEIR_EACH(census, snapshot)
			found |= strcmp(census->name, plane->name) == 0;
		if (!found)
			return weir_fail(
				ENOENT,
				"--last needs a `weir run` that keeps the history of %s; start one with "
				"`weir run %s`",
				plane->name, plane->name);
	}
	return 0;
}
