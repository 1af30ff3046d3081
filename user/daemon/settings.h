/* Everything that `run` is told. A setting has one name and one parser, as a flag and as a key. */
#pragma once

#include "policy/book.h"
#include "policy/limits.h"

#define WEIR_MOST_HOOK_JOBS 64

struct weir_names {
	char **items;
	size_t count, capacity;
};

struct weir_hook_settings {
	struct weir_names command; /* Its words. None: there is no hook. */
	uint64_t timeout;
	uint32_t jobs;
};

struct weir_run_settings {
	struct weir_names interfaces; /* None: whichever weir is attached to. */
	bool patient;		      /* An interface that is missing at the start is waited for. */
	struct weir_wishes wishes;
	struct weir_policy policy;
	struct weir_hook_settings hook;
	struct weir_book rules;	 /* The file's, each `configured`. */
	struct weir_names files; /* That were read: the configuration, and then its lists. */
	/* Stands for the file, if that chooses the interfaces. Otherwise zero. */
	uint64_t chooser;

	/* A reload does not change these. A string is NULL where it is not given. */
	uint64_t history; /* Zero for none. */
	char *metrics_host;
	uint16_t metrics_port;
	char *state;
	char *fleet, *node, *fleet_password_file;
};

struct weir_setting {
	const char *name;
	int (*parse)(struct weir_run_settings *settings, int detail, const char *text);
	int detail;
	bool repeats;
	bool is_path; /* In a file, it is relative to that file. */
};

/* NULL for an unknown name. */
const struct weir_setting *weir_setting_find(const char *name);
struct weir_run_settings weir_run_settings_default(void);
/* The settings that differ and that a reload cannot change. */
struct weir_names weir_run_settings_need_restart(const struct weir_run_settings *a,
						 const struct weir_run_settings *b);
void weir_run_settings_free(struct weir_run_settings *settings);

/* yes, no, and the other usual words for them. */
int weir_parse_switch(const char *text, bool *on);

bool weir_names_contain(const struct weir_names *names, const char *name);
/* The words between commas and blanks. There may be none. */
struct weir_names weir_names_split(const char *text);
struct weir_names weir_names_copy(const struct weir_names *names);
void weir_names_free(struct weir_names *names);
