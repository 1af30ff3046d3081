/* cmocka, with the headers that it expects before it. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

/* Shows weir's own message if the call fails. */
#define assert_ok(call)                                                                                      \
	do {                                                                                                 \
		if ((call) < 0) {                                                                            \
			fail_msg("%s: %s", #call, weir_error_message());                                     \
			__builtin_unreachable();                                                             \
		}                                                                                            \
	} while (0)

#define assert_refused(call, words)                                                                          \
	do {                                                                                                 \
		assert_true((call) < 0);                                                                     \
		if (!__builtin_strstr(weir_error_message(), words))                                          \
			fail_msg("\"%s\" does not say \"%s\"", weir_error_message(), words);                 \
	} while (0)
