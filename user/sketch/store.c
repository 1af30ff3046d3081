#include "sketch/store.h"

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/sealed.h"

static const struct weir_format format = {"WEIRSNAP", "snapshot", 1, (size_t)INT32_MAX};

/* A few megabytes of zlib can stand for more cells than memory holds. */
static struct weir_format format_that_fits(void)
{
	struct weir_format fitting = format;

	fitting.largest = weir_min(format.largest, weir_available_memory() / WEIR_SNAPSHOT_GROWTH);
	return fitting;
}

int weir_snapshot_encode(const struct weir_snapshot *snapshot, struct weir_writer *sealed)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};

	weir_put_snapshot(&body, snapshot);
	return weir_seal(&format, &body, sealed);
}

int weir_snapshot_save(const struct weir_snapshot *snapshot, const char *path)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};

	weir_put_snapshot(&body, snapshot);
	return weir_sealed_save(&format, &body, path);
}

static int read_body(const char *name, const struct weir_writer *body, struct weir_snapshot *snapshot)
{
	struct weir_reader reader = {body->bytes, body->size};
	size_t earlier = snapshot->count;
	int error = weir_get_snapshot(&reader, snapshot);

	if (!error && (reader.failed || reader.left))
		error = weir_sealed_damaged(&format, name, "its contents make no sense");
	while (error && snapshot->count > earlier)
		weir_census_free(&snapshot->items[--snapshot->count]);
	return error;
}

int weir_snapshot_decode(const char *name, const void *bytes, size_t size, struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};
	struct weir_format fitting = format_that_fits();

	WEIR_TRY(weir_unseal(&fitting, name, bytes, size, &body));
	return read_body(name, &body, snapshot);
}

int weir_snapshot_load(const char *path, struct weir_snapshot *snapshot)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};
	struct weir_format fitting = format_that_fits();

	WEIR_TRY(weir_sealed_load(&fitting, path, &body));
	return read_body(weir_input_name(path), &body, snapshot);
}
