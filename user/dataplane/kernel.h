/* What the files of this directory share. No other directory includes libbpf. */
#pragma once

#include "dataplane/netdev.h"
#include "engine/plane.h"

#define WEIR_SETTINGS_MAP ".rodata.weir"

extern const struct weir_backend weir_kernel_backend;

const char *weir_map_name(enum weir_array array);

/* Routes libbpf's messages, which would break the rule of one line an error. */
void weir_kernel_init(void);
/* What the kernel last gave as its reason for refusing an attachment, or "". */
const char *weir_kernel_reason(void);
void weir_kernel_keep_reason(const char *text);
/* The error for errno after failing to do `what`. A missing privilege is named as such. */
int weir_kernel_failure(const char *what);

/* Reads the kernel's jiffies clock once. weir_kernel_now() follows it from then on. */
int weir_kernel_clock_init(void);
uint64_t weir_kernel_now(const struct weir_plane *plane);
uint64_t weir_kernel_tick(void);

/* Returns the descriptor of a program on the plane's settings and maps, or -errno. */
int weir_kernel_load(struct weir_plane *plane);
/* Refuses a first attach right above an interface that has, or is about to get, an XDP program. */
int weir_kernel_check_stacking(const struct weir_planes *planes);
int weir_kernel_commit(struct weir_plane *planes, size_t count);

/* No program is fd -1. */
struct weir_attachment {
	int fd;
	enum weir_mode mode;
};

/* With these, the kernel changes an interface only if it still runs `from`. */
uint32_t weir_exchange_flags(enum weir_mode mode, int from);
/* Returns the kernel's error, and then the old program is back on. */
int weir_kernel_switch_mode(int ifindex, struct weir_attachment from, struct weir_attachment to);
