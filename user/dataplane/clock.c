/* Userspace has no jiffies clock, and a time namespace shifts its others, so a tiny program reads it. */
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <pthread.h>
#include <time.h>

#include "base/error.h"
#include "base/units.h"
#include "dataplane/kernel.h"

static uint64_t tick, offset;

/* These few instructions load in a fraction of the time that libbpf takes to open an object. */
static int read_jiffies(uint64_t *jiffies)
{
	static const struct bpf_insn store_jiffies_in_frame[] = {
		{.code = BPF_ALU64 | BPF_MOV | BPF_X, .dst_reg = 6, .src_reg = 1},
		{.code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_jiffies64},
		{.code = BPF_LDX | BPF_MEM | BPF_W,
		 .dst_reg = 1,
		 .src_reg = 6,
		 .off = offsetof(struct xdp_md, data)},
		{.code = BPF_LDX | BPF_MEM | BPF_W,
		 .dst_reg = 2,
		 .src_reg = 6,
		 .off = offsetof(struct xdp_md, data_end)},
		{.code = BPF_ALU64 | BPF_ADD, .dst_reg = 1, .imm = sizeof(*jiffies)},
		{.code = BPF_JMP | BPF_JGT | BPF_X, .dst_reg = 1, .src_reg = 2, .off = 1},
		{.code = BPF_STX | BPF_MEM | BPF_DW,
		 .dst_reg = 1,
		 .src_reg = 0,
		 .off = -(int)sizeof(*jiffies)},
		{.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = 0, .imm = XDP_PASS},
		{.code = BPF_JMP | BPF_EXIT},
	};
	uint64_t frame[ETH_ZLEN / sizeof(uint64_t)] = {0};
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = sizeof(frame),
		    .data_out = frame, .data_size_out = sizeof(frame));
	WEIR_AUTO_CLOSE int program =
		bpf_prog_load(BPF_PROG_TYPE_XDP, "weir_clock", "Dual BSD/GPL", store_jiffies_in_frame,
			      WEIR_LENGTH(store_jiffies_in_frame), NULL);

	if (program < 0 || bpf_prog_test_run_opts(program, &run))
		return weir_kernel_failure("load a BPF program");
	*jiffies = frame[0];
	return 0;
}

static uint64_t nanoseconds(const struct timespec *time)
{
	return time->tv_sec * WEIR_SECOND + time->tv_nsec;
}

static int calibrate(void)
{
	struct timespec resolution, coarse;
	uint64_t jiffies = 0;

	WEIR_TRY(read_jiffies(&jiffies));
	/* The coarse clock moves with the jiffies, so its resolution is one of them. */
	clock_gettime(CLOCK_MONOTONIC_COARSE, &coarse);
	clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
	tick = nanoseconds(&resolution);
	offset = jiffies * tick - nanoseconds(&coarse);
	return 0;
}

int weir_kernel_clock_init(void)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

	pthread_mutex_lock(&mutex);
	int error = tick ? 0 : calibrate();

	pthread_mutex_unlock(&mutex);
	return error;
}

uint64_t weir_kernel_now(const struct weir_plane *plane)
{
	return weir_monotonic_time() + offset;
}

uint64_t weir_kernel_tick(void)
{
	return tick;
}
