/* argp, with one-line errors and with option groups that commands share. */
#pragma once

#include <argp.h>

#include "base/error.h"
#include "engine/plane.h"
#include "sketch/report.h"

/* Keys from here on have no short option. They need to be unique only within their group. */
#define WEIR_LONG_OPTION 256

struct weir_words {
	char **items;
	size_t count, capacity;
};

void weir_words_append(struct weir_words *words, const struct weir_words *more);
void weir_words_free(struct weir_words *words);

/* A group's parser finds `input` in state->input, and returns 0, ARGP_ERR_UNKNOWN or a weir error. */
struct weir_option_group {
	const struct argp *argp;
	void *input;
};

struct weir_command_line {
	const char *name, *summary;
	int argc;
	char **argv;
};

struct weir_syntax {
	const char *operands; /* As --help shows them. NULL if the command takes none. */
	const char *notes;    /* What --help adds below the options. */
	struct weir_option_group groups[12];
};

/* `operands` points into argv, and needs no freeing. */
int weir_parse_options(const struct weir_command_line *line, const struct weir_syntax *syntax,
		       struct weir_words *operands);

extern const struct argp weir_json_option;	/* bool */
extern const struct argp weir_interface_option; /* struct weir_words, to free */
extern const struct argp weir_view_option;	/* enum weir_view */
extern const struct argp weir_size_options;	/* struct weir_wishes: the size and the seed */
extern const struct argp weir_track_options;	/* struct weir_wishes: the views */
extern const struct argp weir_mode_option;	/* struct weir_wishes */
extern const struct argp weir_ranking_options;	/* struct weir_ranking, zeroed */
