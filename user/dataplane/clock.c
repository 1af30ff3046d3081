/* Userspace has no jiffies clock, and a time namespace shifts its others, so a tiny program reads it. */
#include <bpf/bpf.h>
#include <linux/if_ether.h>
#include <pthread.h>
#include <time.h>

#include "base/clocks.h"
#include "base/error.h"
#include "dataplane/kernel.h"

#define MOST_READINGS 8

static uint64_t tick, offset;

/* These few instructions load in a fraction of the time that libbpf takes to open an object. */
static int load_jiffies_reader(void)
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
		{.code = BPF_ALU64 | BPF_ADD, .dst_reg = 1, .imm = sizeof(uint64_t)},
		{.code = BPF_JMP | BPF_JGT | BPF_X, .dst_reg = 1, .src_reg = 2, .off = 1},
		{.code = BPF_STX | BPF_MEM | BPF_DW,
		 .dst_reg = 1,
		 .src_reg = 0,
		 .off = -(int)sizeof(uint64_t)},
		{.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = 0, .imm = XDP_PASS},
		{.code = BPF_JMP | BPF_EXIT},
	};
	int program = bpf_prog_load(BPF_PROG_TYPE_XDP, "weir_clock", "Dual BSD/GPL", store_jiffies_in_frame,
				    WEIR_LENGTH(store_jiffies_in_frame), NULL);

	return program < 0 ? weir_kernel_failure("load a BPF program") : program;
}

static uint64_t nanoseconds(const struct timespec *time)
{
	return time->tv_sec * WEIR_SECOND + time->tv_nsec;
}

static uint64_t coarse_time(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
	return nanoseconds(&time);
}

/* The coarse clock moves with the jiffies, so its resolution is one of them. */
static int calibrate(void)
{
	WEIR_AUTO_CLOSE int program = load_jiffies_reader();
	uint64_t frame[ETH_ZLEN / sizeof(uint64_t)] = {0}, doubt = UINT64_MAX;
	struct timespec resolution;

	WEIR_TRY(program);
	clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
	/* A wait for the CPU between the two readings would shift every later time by as much. */
	for (int reading = 0; doubt && reading < MOST_READINGS; reading++) {
		LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = frame, .data_size_in = sizeof(frame),
			    .data_out = frame, .data_size_out = sizeof(frame));
		uint64_t before = coarse_time();

		if (bpf_prog_test_run_opts(program, &run))
			return weir_kernel_failure("run a BPF program");
		uint64_t taken = coarse_time() - before;

		if (taken < doubt) {
			doubt = taken;
			offset = frame[0] * nanoseconds(&resolution) - before;
		}
	}
	tick = nanoseconds(&resolution);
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
