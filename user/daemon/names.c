#include <string.h>

#include "daemon/settings.h"

bool weir_names_contain(const struct weir_names *names, const char *name)
{
	WEIR_EACH(held, names)
		if (strcmp(*held, name) == 0)
			return true;
	return false;
}

struct weir_names weir_names_split(const char *text)
{
	WEIR_AUTO_FREE char *copy = weir_strdup(text);
	struct weir_names words = {0};

	for (char *rest = copy, *word; (word = strsep(&rest, ", \t"));)
		if (*word)
			*WEIR_PUSH(&words) = weir_strdup(word);
	return words;
}

struct weir_names weir_names_copy(const struct weir_names *names)
{
	struct weir_names copy = {0};

	WEIR_EACH(name, names)
		*WEIR_PUSH(&copy) = weir_strdup(*name);
	return copy;
}

void weir_names_free(struct weir_names *names)
{
	WEIR_EACH(name, names)
		free(*name);
	free(names->items);
	*names = (struct weir_names){0};
}
