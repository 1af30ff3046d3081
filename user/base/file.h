/* Whole files. "-" is stdin or stdout. */
#pragma once

#include "base/codec.h"

/* What a message calls a path that is read. */
const char *weir_input_name(const char *path);
/* Names the packer of a file that zlib cannot read, from its first WEIR_PACKER_BYTES. */
int weir_file_check_unpacked(const char *name, const void *start, size_t size);
#define WEIR_PACKER_BYTES 10

/*
 * Replaces the file with one that only its owner can read. Whatever happens, even a crash, it holds
 * either all of its old bytes or all of the new. A device or a pipe is written in place.
 */
int weir_file_write(const char *path, const void *bytes, size_t size);
/* Fails where weir_file_write() is bound to, so that long work need not be done first. */
int weir_file_check_writable(const char *path);
/* The same, and fails if the file is one of the inputs, which the message calls a `kind`. */
int weir_file_check_output(const char *path, char *const *inputs, size_t count, const char *kind);

/* To an open descriptor. `path` is for the message. */
int weir_file_write_all(int fd, const char *path, const uint8_t *bytes, size_t size);

/* Returns a descriptor to close. */
int weir_file_open(const char *path);
/* Returns how many bytes it stored, which is less than `size` only where the file ends. */
int weir_file_fill(int fd, const char *path, uint8_t *to, int size);
/* Appends to `content` until it holds `size` bytes or the file ends. */
int weir_file_read(int fd, const char *path, size_t size, struct weir_writer *content);
