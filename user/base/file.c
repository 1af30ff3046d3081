#include "base/file.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/keymap.h"
#include "base/memory.h"

#define READ_SIZE (1U << 18)

static bool is_standard(const char *path)
{
	return strcmp(path, "-") == 0;
}

const char *weir_input_name(const char *path)
{
	return is_standard(path) ? "stdin" : path;
}

int weir_file_check_unpacked(const char *name, const void *start, size_t size)
{
	static const struct {
		const char *tool, *magic;
		size_t offset;
	} packers[] = {{"zstd", "\x28\xb5\x2f\xfd"},
		       {"xz", "\xfd\x37zXZ"},
		       {"bzip2", "1AY&SY", 4},
		       {"lz4", "\x04\x22\x4d\x18"},
		       {"zip", "PK\3\4"}};

	for (size_t i = 0; i < WEIR_LENGTH(packers); i++)
		if (packers[i].offset + strlen(packers[i].magic) <= size &&
		    memcmp((const char *)start + packers[i].offset, packers[i].magic,
			   strlen(packers[i].magic)) == 0)
			return weir_bad_input("%s is packed with %s; unpack it first, into a file or a pipe",
					      name, packers[i].tool);
	return 0;
}

int weir_file_write_all(int fd, const char *path, const uint8_t *bytes, size_t size)
{
	while (size) {
		ssize_t written = write(fd, bytes, size);

		/* Whoever shares a pipe or a terminal may have made it non-blocking. */
		if (written < 0 && errno == EAGAIN)
			poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
		else if (written < 0 && errno != EINTR)
			return weir_fail_errno("cannot write %s", path);
		if (written > 0) {
			bytes += written;
			size -= written;
		}
	}
	return 0;
}

struct replacement {
	char target[PATH_MAX];
	const char *name; /* The target's, within the directory. */
	char draft[32];
	bool named; /* The draft is in the directory. */
	int directory, file;
};

static void replacement_close(struct replacement *replacement)
{
	if (replacement->named)
		unlinkat(replacement->directory, replacement->draft, 0);
	weir_close(&replacement->file);
	weir_close(&replacement->directory);
}

static int replacement_open(struct replacement *new, const char *path)
{
	char directory[PATH_MAX];

	/* A symbolic link stays, and its target is replaced. */
	if (!realpath(path, new->target)) {
		if (errno != ENOENT || !*path || path[strlen(path) - 1] == '/' || strlen(path) >= PATH_MAX)
			return weir_bad_file("cannot write %s", path);
		snprintf(new->target, sizeof(new->target), "%s", path);
	}
	memcpy(directory, new->target, sizeof(directory));
	new->name = basename(new->target);
	snprintf(new->draft, sizeof(new->draft), ".weir-%016jx", (uintmax_t)weir_random_seed());
	new->directory = open(dirname(directory), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (new->directory < 0)
		return weir_bad_file("cannot write %s", path);
	/* A file without a name leaves nothing behind if the process is killed. NFS and FAT have none. */
	new->file = openat(new->directory, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
	if (new->file < 0 && errno == EOPNOTSUPP) {
		new->file = openat(new->directory, new->draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
		new->named = new->file >= 0;
	}
	return new->file < 0 ? weir_bad_file("cannot write %s", path) : 0;
}

static int replacement_commit(struct replacement *new, const char *path)
{
	char link[32];

	snprintf(link, sizeof(link), "/proc/self/fd/%d", new->file);
	if (fsync(new->file) ||
	    (!new->named &&linkat(AT_FDCWD, link, new->directory, new->draft, AT_SYMLINK_FOLLOW)))
		return weir_fail_errno("cannot write %s", path);
	new->named = true;
	if (renameat(new->directory, new->draft, new->directory, new->name))
		return weir_fail_errno("cannot replace %s", path);
	new->named = false;
	return fsync(new->directory) ? weir_fail_errno("cannot make sure that %s is on the disk", path) : 0;
}

/* Returns 1 for what a rename must not replace, such as /dev/null. */
static int is_stream(const char *path)
{
	struct stat status;

	if (is_standard(path))
		return isatty(STDOUT_FILENO)
			       ? weir_bad_input("stdout is a terminal, and this is not text; name a file")
			       : 1;
	if (stat(path, &status))
		return 0;
	if (S_ISDIR(status.st_mode))
		return weir_bad_input("%s is a directory; name a file in it", path);
	return !S_ISREG(status.st_mode);
}

int weir_file_check_writable(const char *path)
{
	WEIR_CLEANUP(replacement_close) struct replacement trial = {.directory = -1, .file = -1};
	int stream = is_stream(path);

	WEIR_TRY(stream);
	return stream ? 0 : replacement_open(&trial, path);
}

int weir_file_check_output(const char *path, char *const *inputs, size_t count, const char *kind)
{
	struct stat output, input;
	bool holds_data = !is_standard(path) && stat(path, &output) == 0 && !S_ISCHR(output.st_mode);

	for (size_t i = 0; holds_data && i < count; i++)
		if ((is_standard(inputs[i]) ? fstat(STDIN_FILENO, &input) : stat(inputs[i], &input)) == 0 &&
		    input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return weir_bad_input("%s is the %s itself; write to another file", path, kind);
	return weir_file_check_writable(path);
}

int weir_file_write(const char *path, const void *bytes, size_t size)
{
	WEIR_CLEANUP(replacement_close) struct replacement new = {.directory = -1, .file = -1};
	int stream = is_stream(path);

	WEIR_TRY(stream);
	if (is_standard(path))
		return weir_file_write_all(STDOUT_FILENO, "to stdout", bytes, size);
	if (stream) {
		new.file = open(path, O_WRONLY | O_CLOEXEC);
		return new.file < 0 ? weir_bad_file("cannot write %s", path)
				    : weir_file_write_all(new.file, path, bytes, size);
	}
	WEIR_TRY(replacement_open(&new, path));
	WEIR_TRY(weir_file_write_all(new.file, path, bytes, size));
	return replacement_commit(&new, path);
}

int weir_file_open(const char *path)
{
	int fd = is_standard(path) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				   : open(path, O_RDONLY | O_CLOEXEC);

	return fd < 0 ? weir_bad_file("cannot open %s", weir_input_name(path)) : fd;
}

int weir_file_fill(int fd, const char *path, uint8_t *to, int size)
{
	int filled = 0;

	while (filled < size) {
		ssize_t got = read(fd, to + filled, size - filled);

		if (got < 0 && errno != EINTR)
			return weir_bad_file("cannot read %s", weir_input_name(path));
		if (got == 0)
			break;
		filled += got > 0 ? (int)got : 0;
	}
	return filled;
}

int weir_file_read(int fd, const char *path, size_t size, struct weir_writer *content)
{
	for (int got = 0, wanted = 0; got == wanted && content->size < size; content->size += got) {
		wanted = (int)weir_min(size - content->size, READ_SIZE);

		uint8_t *space = weir_put_space(content, wanted);

		if (!space)
			return weir_out_of_memory();
		content->size -= wanted;
		got = weir_file_fill(fd, path, space, wanted);
		WEIR_TRY(got);
	}
	return 0;
}
