#include "base/json.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

json_t *weir_json_text(const char *text)
{
	if (!text)
		return json_null();
	WEIR_AUTO_FREE char *escaped = weir_calloc(WEIR_ESCAPED_SIZE(strlen(text)), 1);

	return json_string(weir_escape(text, strlen(text), WEIR_FOR_JSON, escaped));
}

json_t *weir_json_seconds(uint64_t duration)
{
	return json_real(round((double)duration / 1e3) / 1e6);
}

char *weir_json_line(json_t *value)
{
	/* ASCII, so that no character in a user's text can steer the terminal that shows it. */
	char *line =
		weir_must(json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)));

	json_decref(value);
	return line;
}

void weir_json_print(json_t *value)
{
	WEIR_AUTO_FREE char *line = weir_json_line(value);

	puts(line);
}
