#include "daemon/state.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/clocks.h"
#include "base/error.h"
#include "base/file.h"

#define HOST_DIRECTORY "/var/lib/weir"
#define RETRY_PERIOD (2 * WEIR_SECOND)

struct path {
	char text[PATH_MAX];
};

static struct path path_of(const struct weir_state *state, const char *interface)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s/%s.rules", state->directory, interface);
	return path;
}

/* Each network namespace has its own /proc/net. Unlike /proc/1/ns/net, it takes no right to trace init. */
static bool is_init_namespace(void)
{
	struct stat own, init;

	return stat("/proc/self/net/dev", &own) || stat("/proc/1/net/dev", &init) ||
	       own.st_ino == init.st_ino;
}

/* Another namespace has no name that lasts. Its cookie is not used twice before a reboot clears /run. */
static int choose_default(char **directory)
{
	WEIR_AUTO_CLOSE int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct path path = {HOST_DIRECTORY};
	uint64_t cookie;

	if (!is_init_namespace()) {
		if (fd < 0 ||
		    getsockopt(fd, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &(socklen_t){sizeof(cookie)}))
			return weir_fail_errno("cannot tell the network namespace, so give --state");
		snprintf(path.text, sizeof(path.text), "/run/weir/netns-%" PRIu64, cookie);
	}
	*directory = weir_strdup(path.text);
	return 0;
}

static int make_directories(const char *directory)
{
	WEIR_AUTO_FREE char *path = weir_strdup(directory);

	for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0755);
	}
	return mkdir(path, 0700) && errno != EEXIST
		       ? weir_bad_file("cannot make the state directory %s", path)
		       : 0;
}

int weir_state_check(const char *directory)
{
	struct stat status;

	if (strlen(directory) > PATH_MAX - 2 * WEIR_NAME_SIZE)
		return weir_bad_input("the state directory's path is too long; choose a shorter one");
	if (stat(directory, &status) == 0)
		errno = S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
	return errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG
		       ? weir_bad_file("cannot make the state directory %s", directory)
		       : 0;
}

int weir_state_init(struct weir_state *state, const char *directory)
{
	weir_worker_init(&state->worker);
	pthread_mutex_init(&state->mutex, NULL);
	if (!directory)
		return choose_default(&state->directory);
	state->directory = weir_strdup(directory);

	int error = make_directories(directory);

	/* A disk in trouble is no reason to leave the host unprotected. */
	return error == -ENOSPC || error == -EDQUOT || error == -EROFS ? 0 : error;
}

static struct weir_state_file *file_of(struct weir_state *state, const char *interface)
{
	WEIR_EACH(file, &state->files)
		if (strcmp(file->name, interface) == 0)
			return file;
	struct weir_state_file *file = WEIR_PUSH(&state->files);

	*file = (struct weir_state_file){0};
	snprintf(file->name, sizeof(file->name), "%s", interface);
	return file;
}

/* Gives a copy, with a body of its own, if the disk is behind. */
static bool copy_unwritten(struct weir_state *state, const char *interface, struct weir_state_file *copy)
{
	WEIR_HOLD(&state->mutex);
	const struct weir_state_file *file = file_of(state, interface);

	*copy = *file;
	copy->body = (struct weir_writer){0};
	if (file->written != file->noted)
		weir_put_bytes(&copy->body, file->body.bytes, file->body.size);
	return file->written != file->noted;
}

static int load(const char *path, struct weir_writer *body)
{
	int version = weir_sealed_load(&weir_state_format, path, body);

	if (version < 0 && version != -ENOENT && !weir_is_shortage(version))
		weir_error_context("weir will not overwrite this state; mend it or move it away");
	return version;
}

/* A host without a battery may boot with its clock years behind, which must not lengthen a rule. */
static uint64_t earliest_now(const char *path)
{
	struct stat status;
	uint64_t saved =
		stat(path, &status) ? 0 : status.st_mtim.tv_sec * WEIR_SECOND + status.st_mtim.tv_nsec;

	return weir_max(weir_wall_time(), saved);
}

int weir_state_recall(struct weir_state *state, const struct weir_plane *plane, struct weir_saved *saved)
{
	struct path path = path_of(state, plane->name);
	struct weir_state_file file;
	bool unwritten = copy_unwritten(state, plane->name, &file);
	int error = unwritten ? 0 : load(path.text, &file.body);

	if (error >= 0)
		error = weir_saved_decode(&file.body, path.text, weir_plane_now(plane),
					  unwritten ? weir_wall_time() : earliest_now(path.text), saved);
	weir_writer_free(&file.body);
	return error == -ENOENT ? 0 : error;
}

static int write_file(struct weir_state *state, const struct weir_state_file *file)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer old = {0};
	struct path path = path_of(state, file->name);
	int version = load(path.text, &old);

	if (version < 0 && (version != -ENOENT || file->empty))
		return version == -ENOENT ? 0 : version;
	if (old.size && old.size == file->body.size && memcmp(old.bytes, file->body.bytes, old.size) == 0)
		return 0;
	weir_writer_free(&old);
	WEIR_TRY(make_directories(state->directory));

	int error = weir_sealed_save(&weir_state_format, &file->body, path.text);

	/* This works on a full disk too. */
	return error && file->empty && unlink(path.text) == 0 ? 0 : error;
}

static void record_outcome(struct weir_state *state, const struct weir_state_file *copy, int error)
{
	WEIR_HOLD(&state->mutex);
	struct weir_state_file *file = file_of(state, copy->name);

	if (error && !file->failing)
		weir_note("the rules of %s are not saved, and run keeps trying: %s", file->name,
			  weir_error_message());
	if (!error && file->failing)
		weir_note("the rules of %s are saved again", file->name);
	file->failing = error;
	if (!error)
		file->written = copy->noted;
	if (file->written == file->noted)
		weir_writer_free(&file->body);
}

static bool name_at(struct weir_state *state, size_t index, char *name)
{
	WEIR_HOLD(&state->mutex);

	return index < state->files.count && memcpy(name, state->files.items[index].name, WEIR_NAME_SIZE);
}

static void write_files(evutil_socket_t unused, short what, void *argument)
{
	struct weir_state *state = argument;
	char name[WEIR_NAME_SIZE];
	bool failing = false;

	for (size_t i = 0; name_at(state, i, name); i++) {
		struct weir_state_file copy;

		if (!copy_unwritten(state, name, &copy))
			continue;
		int error = write_file(state, &copy);

		record_outcome(state, &copy, error);
		failing |= error != 0;
		weir_writer_free(&copy.body);
	}
	state->failing = failing;
}

int weir_state_start(struct weir_state *state)
{
	weir_worker_every(&state->worker, RETRY_PERIOD, write_files, state);
	return weir_worker_start(&state->worker, "weir-state");
}

static bool is_left_out(const struct weir_decree *decree, void *now)
{
	return !weir_decree_is_saved(decree) || decree->expires <= *(uint64_t *)now;
}

int weir_state_note(struct weir_state *state, struct weir_plane *plane)
{
	WEIR_CLEANUP(weir_saved_free) struct weir_saved saved = {plane->settings.lineage};
	struct weir_writer body = {0};
	uint64_t now = weir_plane_now(plane);

	WEIR_TRY(weir_book_load(&saved.book, plane));
	weir_book_remove(&saved.book, is_left_out, &now);
	weir_saved_encode(&saved, now, weir_wall_time(), &body);
	if (body.failed)
		weir_must(NULL);

	WEIR_HOLD(&state->mutex);
	struct weir_state_file *file = file_of(state, plane->name);

	weir_writer_free(&file->body);
	file->body = body;
	file->empty = !saved.book.count;
	file->noted++;
	weir_worker_post(&state->worker, write_files, state);
	return 0;
}

void weir_state_free(struct weir_state *state)
{
	if (state->worker.loop)
		weir_worker_post(&state->worker, write_files, state);
	weir_worker_free(&state->worker);
	WEIR_EACH(file, &state->files)
		weir_writer_free(&file->body);
	free(state->files.items);
	free(state->directory);
}
