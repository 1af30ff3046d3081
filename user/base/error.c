#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

#define MESSAGE_SIZE 1024

static _Thread_local char message[MESSAGE_SIZE];
static _Thread_local bool caused_by_input;

void weir_error_set(bool bad_input, int cause, const char *format, ...)
{
	char text[MESSAGE_SIZE - 128];
	int saved = errno;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	snprintf(message, sizeof(message), "%s%s%s", text, cause ? ": " : "", cause ? strerror(cause) : "");
	caused_by_input = bad_input;
	errno = saved;
}

void weir_error_context(const char *format, ...)
{
	char context[MESSAGE_SIZE / 2];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(context, sizeof(context), format, arguments);
	va_end(arguments);
	weir_error_set(caused_by_input, 0, "%s: %s", context, message);
}

const char *weir_error_message(void)
{
	return message;
}

bool weir_error_is_bad_input(void)
{
	return caused_by_input;
}

void weir_note(const char *format, ...)
{
	char text[MESSAGE_SIZE], escaped[WEIR_ESCAPED_SIZE(MESSAGE_SIZE)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "weir: %s\n", weir_escape(text, strlen(text), WEIR_FOR_TERMINAL, escaped));
}
