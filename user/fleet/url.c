#include "fleet/url.h"

#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/text.h"

#define DEFAULT_PORT 6379
#define KILOBYTE 1000
#define DEFAULT_UPLOAD 100
#define LEAST_UPLOAD 30
#define MOST_UPLOAD 1000

/* Percent-decodes. */
static int copy_part(char *to, size_t size, const char *text, const char *what)
{
	for (const char *end = to + size - 1; *text; to++) {
		if (to == end)
			return weir_bad_input("the fleet URL's %s is longer than %zu bytes; shorten it", what,
					      size - 1);
		if (*text != '%') {
			*to = *text++;
			continue;
		}
		if (!isxdigit((unsigned char)text[1]) || !isxdigit((unsigned char)text[2]) ||
		    !(*to = (char)strtoul((char[]){text[1], text[2], 0}, NULL, 16)))
			return weir_bad_input("the fleet URL's %s has a stray %%; write %%25 for it", what);
		text += 3;
	}
	*to = '\0';
	return 0;
}

#define COPY_PART(url, field, text) copy_part((url)->field, sizeof((url)->field), text, #field)

static int parse_number(const char *text, const char *what, uint32_t least, uint32_t most, uint32_t *value)
{
	unsigned long number = strtoul(text, NULL, 10);

	if (!weir_is_number(text) || number < least || number > most)
		return weir_bad_input("the fleet URL's %s must be a number from %u to %u", what, least, most);
	*value = number;
	return 0;
}

static int parse_query(struct weir_url *url, char *query)
{
	for (char *value; (value = strsep(&query, "&"));) {
		const char *name = strsep(&value, "=");

		if (value && strcmp(name, "prefix") == 0)
			WEIR_TRY(COPY_PART(url, prefix, value));
		else if (value && strcmp(name, "db") == 0)
			WEIR_TRY(parse_number(value, "database", 0, INT32_MAX, &url->database));
		else if (value && strcmp(name, "upload") == 0)
			WEIR_TRY(parse_number(value, "upload", LEAST_UPLOAD, MOST_UPLOAD, &url->upload));
		else if (*name)
			return weir_bad_input("after its \"?\" a fleet URL takes only prefix=TEXT, db=NUMBER "
					      "and upload=KB");
	}
	return 0;
}

static int parse_host(struct weir_url *url, char *text)
{
	char *path = text, *port = strsep(&path, "/"), *host;

	if (*port == '[') {
		host = strsep(&port, "]") + 1;
		if (!port || (*port && *port != ':'))
			return weir_bad_input("write an IPv6 address as in redis://[2001:db8::1]:6379");
		port = *port ? port + 1 : NULL;
	} else {
		host = strsep(&port, ":");
		if (port && strchr(port, ':'))
			return weir_bad_input("write an IPv6 address as in redis://[2001:db8::1]:6379");
	}
	WEIR_TRY(COPY_PART(url, host, host));
	if (!*url->host)
		return weir_bad_input("the fleet URL has no host; give redis://HOST:PORT or unix:///PATH");
	if (port)
		WEIR_TRY(parse_number(port, "port", 1, UINT16_MAX, &url->port));
	snprintf(url->shown, sizeof(url->shown), strchr(url->host, ':') ? "[%s]:%u" : "%s:%u", url->host,
		 url->port);
	return path && *path ? parse_number(path, "database", 0, INT32_MAX, &url->database) : 0;
}

static int parse_socket(struct weir_url *url, const char *path)
{
	WEIR_TRY(COPY_PART(url, socket, path));
	snprintf(url->shown, sizeof(url->shown), "%s", url->socket);
	return *url->socket ? 0 : weir_bad_input("the fleet URL has no socket; give unix:///PATH");
}

/* The "@" that ends the user and the password. It is the last, since people leave a password unencoded. */
static char *end_of_login(char *rest)
{
	return *rest == '/' ? NULL : strrchr(rest, '@');
}

static int parse_login(struct weir_url *url, char *password, bool password_follows)
{
	const char *user = strsep(&password, ":");

	/* redis-cli takes a lone word for the password. */
	if (!password && !password_follows)
		return COPY_PART(url, password, user);
	WEIR_TRY(COPY_PART(url, user, user));
	return COPY_PART(url, password, password ? password : "");
}

static int read_password(struct weir_url *url, const char *path)
{
	WEIR_CLEANUP(weir_lines_close) struct weir_lines lines = {0};
	size_t length = 0;
	char *line;

	if (*url->password)
		return weir_bad_input("the fleet has a password in its URL and one in a file; give only one");
	WEIR_TRY(weir_lines_open(&lines, path));
	lines.carriage_returns = true;
	WEIR_TRY(weir_lines_next(&lines, &line, &length));
	if (!length || length >= sizeof(url->password) || strlen(line) != length)
		return weir_bad_input("the first line of %s must be the password, of 1 to %zu bytes",
				      lines.input.name, sizeof(url->password) - 1);
	memcpy(url->password, line, length + 1);
	return 0;
}

int weir_url_parse(struct weir_url *url, const char *text, const char *password_file)
{
	enum scheme {
		REDIS,
		VALKEY,
		UNIX,
		REDIS_UNIX,
		REDISS,
		VALKEYS
	};
	static const char *const schemes[] = {"redis", "valkey", "unix", "redis+unix", "rediss", "valkeys"};
	WEIR_AUTO_FREE char *copy = weir_strdup(text);
	char *rest = strstr(copy, "://");

	*url = (struct weir_url){.prefix = "weir", .port = DEFAULT_PORT, .upload = DEFAULT_UPLOAD};
	if (rest)
		*rest = '\0';
	int scheme = rest ? weir_find_name(schemes, sizeof(schemes) / sizeof(*schemes), copy) : -1;

	if (scheme < 0)
		return weir_bad_input("a fleet's URL is redis://HOST:PORT or unix:///PATH");
	if (scheme >= REDISS)
		return weir_bad_input(
			"weir does not speak TLS itself; run stunnel as a client on this host, and "
			"give its socket as unix:///PATH");
	rest += strlen("://");

	char *at = end_of_login(rest), *query = at ? at + 1 : rest, *place = strsep(&query, "?");

	if (at) {
		*at = '\0';
		WEIR_TRY(parse_login(url, rest, password_file));
	}
	WEIR_TRY(scheme >= UNIX ? parse_socket(url, place) : parse_host(url, place));
	WEIR_TRY(parse_query(url, query));
	url->upload *= KILOBYTE;
	return password_file ? read_password(url, password_file) : 0;
}

void weir_url_conceal(char *text)
{
	char *scheme_end = strstr(text, "://"), *rest = scheme_end ? scheme_end + strlen("://") : text;
	const char *at = end_of_login(rest);

	if (at)
		memset(rest, 'x', at - rest);
}
