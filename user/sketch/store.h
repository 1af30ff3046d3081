/* Snapshots as bytes and as files. docs/snapshots.md gives the format. */
#pragma once

#include "base/codec.h"
#include "sketch/snapshot.h"

/* A ledger that was not read is stored as an empty one: read every tracked view first. */
int weir_snapshot_encode(const struct weir_snapshot *snapshot, struct weir_writer *sealed);
int weir_snapshot_save(const struct weir_snapshot *snapshot, const char *path);

/*
 * Both take any bytes, and append censuses to `snapshot`, or after a failure none. `name` says in
 * a message where the bytes are from.
 */
int weir_snapshot_decode(const char *name, const void *bytes, size_t size, struct weir_snapshot *snapshot);
int weir_snapshot_load(const char *path, struct weir_snapshot *snapshot);

/* The body alone, for a format that holds snapshots inside its own seal. */
void weir_put_snapshot(struct weir_writer *writer, const struct weir_snapshot *snapshot);
/* Allocates at most this many bytes for each that it reads. */
#define WEIR_SNAPSHOT_GROWTH 20
/* Fails only for want of memory. Bad input sets reader->failed, and leaves a part to be freed. */
int weir_get_snapshot(struct weir_reader *reader, struct weir_snapshot *snapshot);
