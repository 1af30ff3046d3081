/* A function that can fail returns 0 or -errno, and leaves one line for the user in this thread. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

#define WEIR_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

#define WEIR_PRINTF_LIST(format_index) __attribute__((format(printf, (format_index), 0)))

/* Returns from the calling function if `call` fails. */
#define WEIR_TRY(call)                                                                                       \
	do {                                                                                                 \
		int weir_error_ = (call);                                                                    \
		if (weir_error_ < 0)                                                                         \
			return weir_error_;                                                                  \
	} while (0)

void weir_error_set(bool bad_input, int cause, const char *format, ...) WEIR_PRINTF(3);

/* Macros, so that the compiler and the analyser see that the result is negative. */
#define weir_fail(code, ...) (weir_error_set(false, 0, __VA_ARGS__), -(code))
/* The user's mistake: exit status 2. */
#define weir_bad_input(...) (weir_error_set(true, 0, __VA_ARGS__), -EINVAL)
/* Appends errno's text. */
#define weir_fail_errno(...) (weir_error_set(false, errno, __VA_ARGS__), weir_negative_errno())
/* The same, for a file that the user named. It is their mistake unless the machine is at fault. */
#define weir_bad_file(...)                                                                                   \
	(weir_error_set(!weir_machine_is_at_fault(), errno, __VA_ARGS__), weir_negative_errno())
#define weir_out_of_memory() weir_fail(ENOMEM, "out of memory")

static inline int weir_negative_errno(void)
{
	int code = -errno;

	return code < 0 ? code : -EIO;
}

static inline bool weir_machine_is_at_fault(void)
{
	return errno == ENOSPC || errno == EDQUOT || errno == EMFILE || errno == ENFILE || errno == ENOMEM ||
	       errno == EIO;
}

/* Puts "<context>: " before the current message. */
void weir_error_context(const char *format, ...) WEIR_PRINTF(1);
const char *weir_error_message(void);
bool weir_error_is_bad_input(void);

/* One line on stderr, with control characters escaped. */
void weir_note(const char *format, ...) WEIR_PRINTF(1);
