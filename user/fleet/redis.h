/* A blocking connection to a server that is not trusted: every wait and every reply is bounded. */
#pragma once

#include "base/address.h"
#include "base/clocks.h"
#include "base/codec.h"
#include "base/error.h"
#include "base/memory.h"
#include "fleet/clock.h"
#include "fleet/url.h"

/* Set `url`, and zero the rest. It connects when it is used, and again after any failure. */
struct weir_redis {
	const struct weir_url *url;
	struct redisContext *context;
	struct redisReply *reply;
	struct weir_prefix peer; /* The server's address when it was last reached over IP, or zero. */
	struct weir_clock clock; /* Against weir_monotonic_time(). */
};

struct weir_argument {
	const void *bytes;
	size_t size;
};

/* Zero it first. */
struct weir_arguments {
	struct weir_argument *items;
	size_t count, capacity;
	WEIR_VECTOR(char *) owned;
};

/* Borrows the bytes. */
void weir_arguments_add(struct weir_arguments *arguments, const void *bytes, size_t size);
void weir_arguments_addf(struct weir_arguments *arguments, const char *format, ...) WEIR_PRINTF(2);
void weir_arguments_free(struct weir_arguments *arguments);

/* Follows the URL's prefix in every key. A change to the keys or to what they hold needs a new one. */
#define WEIR_KEYS_VERSION ":1:"

/*
 * Makes Lua that returns a string, or nothing, into a script. It finds its arguments in ARGV from 2 on,
 * the start of each key in P, and the time in milliseconds in `now`.
 */
#define WEIR_SCRIPT(body)                                                                                    \
	"local call, P = redis.call, ARGV[1] "                                                               \
	"local time = call('TIME') "                                                                         \
	"local now = time[1] * 1000 + math.floor(time[2] / 1000) "                                           \
	"return struct.pack('<I8', time[1] * 1e6 + time[2]) .. ((function() " body " end)() or '')"

/* Each `reply` has at most `largest` bytes, and lasts until the connection is used again. */
int weir_redis_run(struct weir_redis *redis, const char *script, const struct weir_arguments *arguments,
		   size_t largest, struct weir_reader *reply);
/* Asks for the value of a key, which is given without its start. Many may be under way at once. */
int weir_redis_ask(struct weir_redis *redis, const char *key_format, ...) WEIR_PRINTF(2);
/* The next of those values. It is empty where there was no such key. */
int weir_redis_take(struct weir_redis *redis, size_t largest, struct weir_reader *reply);
/* The error for a reply that does not decode. */
int weir_redis_garbled(const struct weir_redis *redis);
void weir_redis_close(struct weir_redis *redis);
