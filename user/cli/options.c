#include "cli/options.h"

#include <string.h>

#include "base/text.h"

struct parsing {
	const struct weir_syntax *syntax;
	struct weir_words operands;
};

void weir_words_append(struct weir_words *words, const struct weir_words *more)
{
	WEIR_EACH(word, more)
		*WEIR_PUSH(words) = *word;
}

void weir_words_free(struct weir_words *words)
{
	free(words->items);
	*words = (struct weir_words){0};
}

static error_t parse_root(int key, char *argument, struct argp_state *state)
{
	struct parsing *parsing = state->input;

	if (key == ARGP_KEY_INIT) {
		/* Without this stream argp neither adds its second line to an error, nor exits. */
		state->err_stream = NULL;
		for (size_t i = 0; parsing->syntax->groups[i].argp; i++)
			state->child_inputs[i] = parsing->syntax->groups[i].input;
	} else if (key == ARGP_KEY_ARGS) {
		parsing->operands =
			(struct weir_words){state->argv + state->next, state->argc - state->next, 0};
		state->next = state->argc;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* getopt prints its own complaints. Catching them lets them leave like any other error. */
static int parse_quietly(const struct argp *argp, const struct weir_command_line *line,
			 struct parsing *parsing)
{
	WEIR_AUTO_FREE char *complaint = NULL;
	FILE *real_stderr = stderr;
	size_t size;

	stderr = weir_must(open_memstream(&complaint, &size));
	int error = argp_parse(argp, line->argc, line->argv, 0, NULL, parsing);

	fclose(stderr);
	stderr = real_stderr;
	if (error <= 0)
		return error;
	char *cause = strstr(complaint, ": ");

	return weir_bad_input("%s; see `weir %s --help`", cause ? weir_trim(cause + 2) : "wrong usage",
			      line->name);
}

int weir_parse_options(const struct weir_command_line *line, const struct weir_syntax *syntax,
		       struct weir_words *operands)
{
	struct argp_child children[WEIR_LENGTH(syntax->groups)] = {0};
	struct parsing parsing = {.syntax = syntax};
	static char name[32];
	char doc[2048];

	for (size_t i = 0; syntax->groups[i].argp; i++)
		children[i].argp = syntax->groups[i].argp;
	snprintf(name, sizeof(name), "weir %s", line->name);
	snprintf(doc, sizeof(doc), "%s.\v%s", line->summary, syntax->notes ? syntax->notes : "");
	line->argv[0] = name;
	WEIR_TRY(parse_quietly(&(struct argp){NULL, parse_root, syntax->operands, doc, children}, line,
			       &parsing));
	if (operands)
		*operands = parsing.operands;
	else if (parsing.operands.count)
		return weir_bad_input("%s takes no argument like \"%s\"; see `weir %s --help`", line->name,
				      parsing.operands.items[0], line->name);
	return 0;
}
