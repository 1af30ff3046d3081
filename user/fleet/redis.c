#include "fleet/redis.h"

#include <ctype.h>
#include <hiredis.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <string.h>

#include "base/clocks.h"

#define PATIENCE_SECONDS 2
#define PATIENCE ((struct timeval){PATIENCE_SECONDS})
/* A large message may take a microsecond a byte on top. */
#define PATIENCE_A_BYTE 1000
/* For an error, or for the head of a reply. */
#define SHORT_REPLY 1024

void weir_arguments_add(struct weir_arguments *arguments, const void *bytes, size_t size)
{
	*WEIR_PUSH(arguments) = (struct weir_argument){size ? bytes : "", size};
}

void weir_arguments_addf(struct weir_arguments *arguments, const char *format, ...)
{
	va_list values;
	char *text;

	va_start(values, format);
	int length = vasprintf(&text, format, values);

	va_end(values);
	*WEIR_PUSH(&arguments->owned) = weir_must(length < 0 ? NULL : text);
	weir_arguments_add(arguments, text, length);
}

void weir_arguments_free(struct weir_arguments *arguments)
{
	WEIR_EACH(text, &arguments->owned)
		free(*text);
	free(arguments->owned.items);
	free(arguments->items);
}

void weir_redis_close(struct weir_redis *redis)
{
	redisFree(redis->context);
	freeReplyObject(redis->reply);
	redis->context = NULL;
	redis->reply = NULL;
}

static int give_up(struct weir_redis *redis, const char *what, const char *cause)
{
	/* A server that does not know AUTH quotes its arguments. */
	bool tells = *redis->url->password && strstr(cause, "with args");
	int error = weir_fail(EIO, "Redis at %s %s: %.200s", redis->url->shown, what,
			      tells ? "unknown command" : cause);

	weir_redis_close(redis);
	return error;
}

int weir_redis_garbled(const struct weir_redis *redis)
{
	return weir_fail(EBADMSG, "Redis at %s holds data that weir did not write; choose another ?prefix=",
			 redis->url->shown);
}

static int await(struct weir_redis *redis, short event, uint64_t deadline)
{
	struct pollfd watched = {redis->context->fd, event};
	int ready;

	do {
		uint64_t left = weir_excess(deadline, weir_monotonic_time());

		ready = poll(&watched, 1, (int)(left / WEIR_MILLISECOND));
	} while (ready < 0 && errno == EINTR);
	return ready > 0 ? 0 : give_up(redis, "does not answer", "timed out");
}

/* hiredis calls write(), and a server that has gone must not end the program. */
static int write_some(redisContext *context, int *done)
{
	sigset_t broken_pipe, before;

	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);

	int status = redisBufferWrite(context, done);

	if (status != REDIS_OK)
		sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return status;
}

/* Not redisGetReply(), which takes a reply of any size, and times out only on a server that is silent. */
static int receive(struct weir_redis *redis, size_t largest)
{
	redisContext *context = redis->context;
	const redisReader *reader = context->reader;
	uint64_t deadline = weir_monotonic_time() + PATIENCE_SECONDS * WEIR_SECOND +
			    sdslen(context->obuf) * PATIENCE_A_BYTE;

	freeReplyObject(redis->reply);
	redis->reply = NULL;
	for (int done = !sdslen(context->obuf); !done;) {
		WEIR_TRY(await(redis, POLLOUT, deadline));
		if (write_some(context, &done) != REDIS_OK)
			return give_up(redis, "is gone", context->errstr);
	}
	for (;;) {
		/* weir asks for no array, and hiredis would allocate whatever the head of one claims. */
		if (reader->pos < reader->len && !strchr("$+-", reader->buf[reader->pos]) && reader->ridx < 0)
			return give_up(redis, "is not understood", "check that it is Redis, and without TLS");
		if (redisGetReplyFromReader(context, (void **)&redis->reply) != REDIS_OK)
			return give_up(redis, "is not understood", context->errstr);
		size_t size = redis->reply ? redis->reply->len : reader->len - reader->pos;

		if (size > largest + SHORT_REPLY)
			return give_up(redis, "is not understood", "a reply is too large");
		if (redis->reply)
			return redis->reply->type == REDIS_REPLY_ERROR
				       ? give_up(redis, "refuses", redis->reply->str)
				       : 0;
		WEIR_TRY(await(redis, POLLIN, deadline + size * PATIENCE_A_BYTE));
		if (redisBufferRead(context) != REDIS_OK)
			return give_up(redis, "is gone", context->errstr);
	}
}

static int queued(struct weir_redis *redis, int status)
{
	return status == REDIS_OK ? 0 : give_up(redis, "cannot be asked", redis->context->errstr);
}

static void note_peer(struct weir_redis *redis)
{
	union {
		struct sockaddr any;
		struct sockaddr_in ipv4;
		struct sockaddr_in6 ipv6;
	} peer = {0};

	if (*redis->url->socket || getpeername(redis->context->fd, &peer.any, &(socklen_t){sizeof(peer)}))
		return;
	struct weir_key address = weir_address_of_bytes(
		peer.any.sa_family,
		peer.any.sa_family == AF_INET ? (void *)&peer.ipv4.sin_addr : &peer.ipv6.sin6_addr);

	redis->peer = weir_host_prefix(&address);
}

/* hiredis would try only a name's first IPv4 address. The lookup takes as long as resolv.conf allows. */
static int connect_to_host(struct weir_redis *redis)
{
	struct addrinfo *found;
	int code =
		getaddrinfo(redis->url->host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);

	if (code)
		return give_up(redis, "cannot be reached", gai_strerror(code));
	for (const struct addrinfo *at = found;; at = at->ai_next) {
		char address[NI_MAXHOST] = "";

		getnameinfo(at->ai_addr, at->ai_addrlen, address, sizeof(address), NULL, 0, NI_NUMERICHOST);
		redisFree(redis->context);
		redis->context = weir_must(redisConnectWithTimeout(address, (int)redis->url->port, PATIENCE));
		if (!redis->context->err || !at->ai_next)
			break;
	}
	freeaddrinfo(found);
	return 0;
}

static int log_in(struct weir_redis *redis)
{
	const char *user = redis->url->user, *password = redis->url->password;

	WEIR_TRY(queued(
		redis, redisAppendCommand(redis->context, "AUTH %s %s", *user ? user : "default", password)));

	int error = receive(redis, 0);

	if (error && *password && strstr(weir_error_message(), "WRONGPASS") &&
	    (isblank((unsigned char)*password) || isblank((unsigned char)password[strlen(password) - 1])))
		weir_error_context("the password starts or ends with a blank, which counts");
	return error;
}

static int connect_if_needed(struct weir_redis *redis)
{
	const struct weir_url *url = redis->url;

	if (redis->context)
		return 0;
	if (*url->socket)
		redis->context = weir_must(redisConnectUnixWithTimeout(url->socket, PATIENCE));
	else
		WEIR_TRY(connect_to_host(redis));
	if (redis->context->err || redisSetTimeout(redis->context, PATIENCE) != REDIS_OK)
		return give_up(redis, "cannot be reached", redis->context->errstr);
	note_peer(redis);
	if (*url->user || *url->password)
		WEIR_TRY(log_in(redis));
	if (!url->database)
		return 0;
	WEIR_TRY(queued(redis, redisAppendCommand(redis->context, "SELECT %u", url->database)));
	return receive(redis, 0);
}

int weir_redis_take(struct weir_redis *redis, size_t largest, struct weir_reader *reply)
{
	WEIR_TRY(receive(redis, largest));
	*reply = (struct weir_reader){(const uint8_t *)redis->reply->str, redis->reply->len};
	return 0;
}

int weir_redis_ask(struct weir_redis *redis, const char *key_format, ...)
{
	char key[512];
	va_list values;

	va_start(values, key_format);
	vsnprintf(key, sizeof(key), key_format, values);
	va_end(values);
	WEIR_TRY(connect_if_needed(redis));
	return queued(redis, redisAppendCommand(redis->context, "GET %s" WEIR_KEYS_VERSION "%s",
						redis->url->prefix, key));
}

int weir_redis_run(struct weir_redis *redis, const char *script, const struct weir_arguments *arguments,
		   size_t largest, struct weir_reader *reply)
{
	char start[sizeof(redis->url->prefix) + sizeof(WEIR_KEYS_VERSION)];
	/* The whole script each time, so that a server that restarts has nothing to be told again. */
	const char *const head[] = {"EVAL", script, "0", start};
	size_t count = WEIR_LENGTH(head) + (arguments ? arguments->count : 0);
	WEIR_AUTO_FREE const char **words = weir_calloc(count, sizeof(*words));
	WEIR_AUTO_FREE size_t *sizes = weir_calloc(count, sizeof(*sizes));

	snprintf(start, sizeof(start), "%s" WEIR_KEYS_VERSION, redis->url->prefix);
	for (size_t i = 0; i < count; i++) {
		words[i] = i < WEIR_LENGTH(head) ? head[i] : arguments->items[i - WEIR_LENGTH(head)].bytes;
		sizes[i] = i < WEIR_LENGTH(head) ? strlen(head[i])
						 : arguments->items[i - WEIR_LENGTH(head)].size;
	}
	WEIR_TRY(connect_if_needed(redis));
	WEIR_TRY(queued(redis, redisAppendCommandArgv(redis->context, (int)count, words, sizes)));

	uint64_t sent = weir_monotonic_time();

	WEIR_TRY(weir_redis_take(redis, largest, reply));

	uint64_t microseconds = weir_get_u64(reply);

	if (microseconds < WEIR_SECOND || microseconds > INT64_MAX / 2000)
		return give_up(redis, "is not understood", "its clock is not set");
	weir_clock_observe(&redis->clock, sent, microseconds * 1000, weir_monotonic_time());
	return 0;
}
