/* The scripts against a real redis-server, and the connection against a stand-in that misbehaves. */
#include <hiredis.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/units.h"
#include "fleet/evidence.h"
#include "support/check.h"

static char folder[] = "/tmp/weir-test-XXXXXX";
static struct weir_url url = {.prefix = "weir"};
static pid_t server;

static int start_server(void **state)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&url};
	struct weir_reader reply;

	snprintf(url.socket, sizeof(url.socket), "%s/redis.sock", mkdtemp(folder));
	server = fork();
	if (!server) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execlp("redis-server", "redis-server", "--port", "0", "--unixsocket", url.socket, "--save",
		       "", "--logfile", "/dev/null", NULL);
		_exit(1);
	}
	while (weir_redis_run(&redis, WEIR_SCRIPT(""), NULL, 0, &reply)) {
		assert_int_equal(waitpid(server, NULL, WNOHANG), 0);
		usleep(10000);
	}
	return 0;
}

static int stop_server(void **state)
{
	kill(server, SIGTERM);
	waitpid(server, NULL, 0);
	return rmdir(folder);
}

static void a_name_counts_once_a_round_and_never_late(void **state)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&url};
	struct weir_evidence claims[] = {{weir_key_of_word(1), .counts = {600, 60000}, .limit = {1000}},
					 {weir_key_of_word(2), .counts = {500, 50000}, .limit = {1000}}};
	struct weir_testimony testimony = {.duration = WEIR_SECOND};
	struct weir_sums sums = {0};

	assert_ok(weir_evidence_exchange(&redis, "a", &testimony, &sums));
	testimony = (struct weir_testimony){sums.round + 4, WEIR_SECOND, {claims, WEIR_LENGTH(claims)}};
	for (const char *name = "aabab"; *name; name++)
		assert_ok(weir_evidence_exchange(&redis, (char[]){*name, 0}, &testimony, &sums));
	while (sums.round < testimony.round) {
		usleep(10000);
		assert_ok(weir_evidence_exchange(&redis, "a", &(struct weir_testimony){0}, &sums));
	}
	assert_ok(weir_evidence_exchange(&redis, "late", &testimony, &sums));
	assert_int_equal(sums.told.count, 1);
	assert_true(weir_key_equal(&sums.told.items->key, &claims[0].key));
	assert_true(sums.told.items->counts.packets == 1200 && sums.told.items->counts.bytes == 120000);
	weir_dossier_free(&sums.told);
}

static void assert_answer_refused(const char *answer, size_t padding, const char *words)
{
	WEIR_CLEANUP(weir_redis_close) struct weir_redis redis = {&(struct weir_url){.password = "secret"}};
	WEIR_AUTO_FREE char *zeros = weir_calloc(padding + 1, 1);
	struct weir_reader reply;
	int ends[2];

	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
	assert_int_equal(write(ends[1], answer, strlen(answer)), strlen(answer));
	assert_int_equal(write(ends[1], zeros, padding), padding);
	if (!*answer)
		weir_close(&ends[1]);
	redis.context = redisConnectFd(ends[0]);
	assert_refused(weir_redis_run(&redis, "", NULL, 1000, &reply), words);
	assert_null(strstr(weir_error_message(), "secret"));
	weir_close(&ends[1]);
}

static void a_reply_is_bounded(void **state)
{
	assert_answer_refused("*2000000000\r\n", 0, "not understood");
	assert_answer_refused("$2000000000\r\n", 50000, "too large");
	assert_answer_refused("+", 50000, "too large");
	assert_answer_refused("HTTP/1.1 400 Bad Request\r\n", 0, "not understood");
	assert_answer_refused("$-1\r\n", 0, "clock");
	assert_answer_refused("-ERR unknown command 'AUTH', with args beginning with: 'secret'\r\n", 0,
			      "refuses");
	assert_answer_refused("", 0, "is gone");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(a_name_counts_once_a_round_and_never_late, start_server,
						stop_server),
		cmocka_unit_test(a_reply_is_bounded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
