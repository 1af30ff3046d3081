/* What lets one header compile both for BPF and for the host. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WEIR_INLINE static inline __attribute__((always_inline))
#define WEIR_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WEIR_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WEIR_READ(place) (*(const volatile __typeof__(place) *)&(place))
#define WEIR_WRITE(place, value) (*(volatile __typeof__(place) *)&(place) = (value))
#define WEIR_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

#define WEIR_MILLISECOND 1000000ULL
#define WEIR_SECOND 1000000000ULL
#define WEIR_NEVER UINT64_MAX

#ifdef __bpf__
/*
 * The verifier checks a global function once, not once a caller. It takes its pointers to be nullable,
 * and wants every argument. Weak, because clang would else leave out those that the function ignores.
 */
#define WEIR_OUTLINE __attribute__((noinline, weak))
/* Keeps clang from turning arithmetic into a branch, or a bound into one that the verifier cannot follow. */
#define WEIR_OPAQUE(variable) __asm__ volatile("" : "+r"(variable))
/* The same, but clang may drop it with a value that nothing needs. */
#define WEIR_VEILED(variable) __asm__("" : "+r"(variable))
#define WEIR_UNROLL _Pragma("unroll")
/* Linux 6.1 refuses a loop whose end falls through to its start, and clang likes to lay loops out so. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a label takes none. */
#define WEIR_GOTO_IF_BELOW(a, b, label)                                                                      \
	__asm__ goto("if %0 < %1 goto %l2" : : "r"(a), "r"((uint64_t)(b)) : : label)
/* NOLINTEND(bugprone-macro-parentheses) */
#else
#define WEIR_OUTLINE static __attribute__((noinline, unused))
#define WEIR_OPAQUE(variable) ((void)0)
#define WEIR_VEILED(variable) ((void)0)
#define WEIR_UNROLL _Pragma("GCC unroll 5")
#define WEIR_GOTO_IF_BELOW(a, b, label)                                                                      \
	do {                                                                                                 \
		if ((a) < (b))                                                                               \
			goto label;                                                                          \
	} while (0)
#endif

/* Keeps stores in program order as another CPU sees them. */
WEIR_INLINE void weir_order_stores(void)
{
#if defined(__bpf__) && !defined(__TARGET_ARCH_x86_64)
	/* BPF has no barrier before Linux 6.15, but an exchange is a full one. */
	uint64_t scratch = 0;

	WEIR_OPAQUE(scratch);
	scratch = __sync_lock_test_and_set(&scratch, 1);
	WEIR_OPAQUE(scratch);
#elif !defined(__bpf__)
	__atomic_thread_fence(__ATOMIC_RELEASE);
#endif
	__asm__ volatile("" ::: "memory");
}

/* Once before a change that readers must not see half of, and once after it. */
WEIR_INLINE void weir_turn_version(uint32_t *version)
{
	weir_order_stores();
	WEIR_WRITE(*version, *version + 1);
	weir_order_stores();
}

/* All ones if a < b, for values less than 2^63 apart. BPF has no conditional move. */
WEIR_INLINE uint64_t weir_mask_below(uint64_t a, uint64_t b)
{
	int64_t difference = (int64_t)(a - b);

	WEIR_VEILED(difference);
	difference >>= 63;
	WEIR_VEILED(difference);
	return (uint64_t)difference;
}

/* The same value, of which the verifier knows no more than of `unknown`. Paths that it told apart merge. */
WEIR_INLINE uint64_t weir_forget(uint64_t value, uint64_t unknown)
{
	value ^= unknown;
	WEIR_OPAQUE(value);
	return value ^ unknown;
}

WEIR_INLINE uint64_t weir_select(uint64_t mask, uint64_t if_set, uint64_t if_clear)
{
	return if_clear ^ ((if_set ^ if_clear) & mask);
}

/* Without a branch, for values less than 2^63 apart. */
WEIR_INLINE uint64_t weir_lesser(uint64_t a, uint64_t b)
{
	return b + ((a - b) & weir_mask_below(a, b));
}

WEIR_INLINE uint64_t weir_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

WEIR_INLINE uint64_t weir_max(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* a - b, but not below zero. */
WEIR_INLINE uint64_t weir_excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}
