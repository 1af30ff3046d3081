#include "base/memory.h"

#include <string.h>

#include "base/error.h"

void *weir_must(void *allocated)
{
	if (allocated)
		return allocated;
	weir_note("out of memory; free some and try again");
	exit(1);
}

void *weir_calloc(size_t count, size_t size)
{
	return weir_must(calloc(count ? count : 1, size));
}

char *weir_strdup(const char *text)
{
	return text ? weir_must(strdup(text)) : NULL;
}

void *weir_grow(void *items, size_t *capacity, size_t size)
{
	*capacity = *capacity ? *capacity * 2 : 8;
	return weir_must(reallocarray(items, *capacity, size));
}
