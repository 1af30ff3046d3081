#include "daemon/hooks.h"

#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clocks.h"
#include "base/error.h"
#include "daemon/privileges.h"

#define NOTE_PERIOD (10 * WEIR_SECOND)
#define CLOSING_TIME WEIR_SECOND

static bool is_program(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

int weir_hook_check(const struct weir_hook_settings *settings)
{
	const char *program = settings->command.count ? settings->command.items[0] : NULL;
	WEIR_AUTO_FREE char *path = weir_strdup(getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin");

	if (!program || (strchr(program, '/') && is_program(program)))
		return 0;
	for (char *rest = path, *directory; !strchr(program, '/') && (directory = strsep(&rest, ":"));) {
		char candidate[PATH_MAX];

		snprintf(candidate, sizeof(candidate), "%s/%s", *directory ? directory : ".", program);
		if (is_program(candidate))
			return 0;
	}
	return weir_bad_input("the hook \"%s\" is not an executable file; check its path and its mode",
			      program);
}

/* A storm of events must not become a storm of messages. */
static void conclude(struct weir_hooks *hooks, enum weir_hook_result result)
{
	hooks->results[result]++;
	if (result == WEIR_HOOK_OK || weir_monotonic_time() < hooks->next_note)
		return;
	hooks->next_note = weir_monotonic_time() + NOTE_PERIOD;
	weir_note("%s", weir_error_message());
}

/* In a process group of its own, with the event as a file, so that it need not read. stdout is for events. */
static int spawn(char *const *words, const char *line, pid_t *pid)
{
	WEIR_AUTO_CLOSE int input = memfd_create("event", MFD_CLOEXEC);
	posix_spawn_file_actions_t files;
	posix_spawnattr_t attributes;
	sigset_t all, none;

	if (input < 0 || dprintf(input, "%s\n", line) < 0 || lseek(input, 0, SEEK_SET))
		return weir_fail_errno("cannot hand the event to the hook");
	sigfillset(&all);
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigdefault(&attributes, &all);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes,
				 POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, input, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
	posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
	int code = posix_spawnp(pid, words[0], &files, &attributes, words, environ);

	posix_spawn_file_actions_destroy(&files);
	posix_spawnattr_destroy(&attributes);
	errno = code;
	return code ? weir_fail_errno("cannot run the hook %s", words[0]) : 0;
}

static void reap(struct weir_hook_job *job)
{
	int status = 0;

	waitpid(job->pid, &status, 0);
	if (job->killed)
		weir_error_set(false, 0, "a hook ran out of time and was killed; see --hook-timeout");
	else if (WIFSIGNALED(status))
		weir_error_set(false, 0, "a hook was ended by signal %d", WTERMSIG(status));
	else
		weir_error_set(false, 0, "a hook failed with status %d", WEXITSTATUS(status));
	conclude(job->hooks, job->killed ? WEIR_HOOK_TIMED_OUT : status ? WEIR_HOOK_FAILED : WEIR_HOOK_OK);

	int fd = event_get_fd(job->ending);

	event_free(job->ending);
	weir_close(&fd);
	job->hooks->running--;
	*job = (struct weir_hook_job){0};
}

static void on_ending(evutil_socket_t fd, short what, void *state)
{
	struct weir_hook_job *job = state;

	if (what & EV_READ) {
		event_active(job->hooks->wakeup, 0, 0);
		reap(job);
		return;
	}
	job->killed = true;
	kill(-job->pid, SIGKILL);
	event_add(job->ending, NULL);
}

static int launch(struct weir_hooks *hooks, char *const *words, const char *line, uint64_t timeout)
{
	struct weir_hook_job *job = hooks->jobs;
	struct timeval limit = weir_timeval(timeout);
	pid_t pid = 0;

	WEIR_TRY(weir_privileges_drop());
	WEIR_TRY(spawn(words, line, &pid));

	int fd = pidfd_open(pid, 0);

	if (fd < 0) {
		int error = weir_fail_errno("cannot watch a hook");

		kill(-pid, SIGKILL);
		waitpid(pid, NULL, 0);
		return error;
	}
	while (job->pid)
		job++;
	*job = (struct weir_hook_job){hooks, pid,
				      weir_must(event_new(hooks->worker.loop, fd, EV_READ, on_ending, job))};
	event_add(job->ending, &limit);
	hooks->running++;
	return 0;
}

/* Returns the next event's line, if there is room to run it, with the command as it is now. */
static char *take(struct weir_hooks *hooks, struct weir_names *words, uint64_t *timeout)
{
	WEIR_HOLD(&hooks->mutex);

	if (hooks->taken == hooks->queued || hooks->running >= hooks->settings.jobs)
		return NULL;
	*words = weir_names_copy(&hooks->settings.command);
	*WEIR_PUSH(words) = NULL;
	*timeout = hooks->settings.timeout;
	return hooks->queue[hooks->taken++ % WEIR_HOOK_QUEUE];
}

static void on_wakeup(evutil_socket_t unused, short what, void *state)
{
	struct weir_hooks *hooks = state;
	struct weir_names words = {0};
	uint64_t timeout = 0, skips = hooks->results[WEIR_HOOK_SKIPPED];

	for (char *line; (line = take(hooks, &words, &timeout)); free(line), weir_names_free(&words))
		if (words.items[0] && launch(hooks, words.items, line, timeout))
			conclude(hooks, WEIR_HOOK_FAILED);
	if (skips == hooks->skips_noted || weir_monotonic_time() < hooks->next_note)
		return;
	weir_note("the hook is behind, and has missed %" PRIu64 " events; see --hook-jobs", skips);
	hooks->skips_noted = skips;
	hooks->next_note = weir_monotonic_time() + NOTE_PERIOD;
}

int weir_hooks_start(struct weir_hooks *hooks)
{
	weir_worker_init(&hooks->worker);
	pthread_mutex_init(&hooks->mutex, NULL);
	hooks->wakeup = event_new(hooks->worker.loop, -1, 0, on_wakeup, hooks);
	weir_worker_keep(&hooks->worker, hooks->wakeup, 0);
	return weir_worker_start(&hooks->worker, "weir-hooks");
}

void weir_hooks_configure(struct weir_hooks *hooks, const struct weir_hook_settings *settings)
{
	WEIR_HOLD(&hooks->mutex);

	weir_names_free(&hooks->settings.command);
	hooks->settings = *settings;
	hooks->settings.command = weir_names_copy(&settings->command);
}

void weir_hooks_put(struct weir_hooks *hooks, const char *line)
{
	WEIR_HOLD(&hooks->mutex);

	if (!hooks->settings.command.count)
		return;
	if (hooks->queued - hooks->taken == WEIR_HOOK_QUEUE)
		hooks->results[WEIR_HOOK_SKIPPED]++;
	else
		hooks->queue[hooks->queued++ % WEIR_HOOK_QUEUE] = weir_strdup(line);
	event_active(hooks->wakeup, 0, 0);
}

void weir_hooks_free(struct weir_hooks *hooks)
{
	uint64_t deadline = weir_monotonic_time() + CLOSING_TIME;

	for (weir_worker_stop(&hooks->worker); hooks->running && weir_monotonic_time() < deadline;) {
		weir_sleep_until(weir_monotonic_time() + 10 * WEIR_MILLISECOND);
		event_base_loop(hooks->worker.loop, EVLOOP_NONBLOCK);
	}
	for (struct weir_hook_job *job = hooks->jobs; hooks->running; job++) {
		if (job->pid) {
			kill(-job->pid, SIGKILL);
			reap(job);
		}
	}
	while (hooks->taken < hooks->queued)
		free(hooks->queue[hooks->taken++ % WEIR_HOOK_QUEUE]);
	weir_worker_free(&hooks->worker);
	weir_names_free(&hooks->settings.command);
}
