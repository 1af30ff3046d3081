#include <string.h>
#include <sys/resource.h>

#include "cli/commands.h"
#include "fleet/url.h"

#define COMMAND(name, summary) {#name, summary, weir_command_##name},

enum {
	EXIT_BAD_INPUT = 2,
};

static const struct command {
	const char *name, *summary;
	int (*run)(const struct weir_command_line *line);
} commands[] = {WEIR_COMMANDS(COMMAND)};

const char *argp_program_version = "weir " WEIR_VERSION;

static int print_help(void)
{
	puts("Usage: weir COMMAND [OPTION...]\n"
	     "Count packets by source in XDP, in fixed memory, and limit the sources that flood.\n");
	for (size_t i = 0; i < WEIR_LENGTH(commands); i++)
		printf("  %-10s%s\n", commands[i].name, commands[i].summary);
	puts("\n`weir COMMAND --help` lists a command's options, and `weir --version` prints the version.");
	return 0;
}

static int dispatch(int argc, char **argv)
{
	if (argc < 2)
		return weir_bad_input("a command is missing; `weir --help` lists them");
	if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 || strcmp(argv[1], "help") == 0)
		return print_help();
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0)
		return puts(argp_program_version);
	for (const struct command *command = commands; command < commands + WEIR_LENGTH(commands); command++)
		if (strcmp(argv[1], command->name) == 0)
			return command->run(&(struct weir_command_line){command->name, command->summary,
									argc - 1, argv + 1});
	return weir_bad_input("\"%s\" is not a command; `weir --help` lists them", argv[1]);
}

/* An error quotes the argument at fault, which may be a fleet's URL in the wrong place. */
static void report_error(void)
{
	WEIR_AUTO_FREE char *message = weir_strdup(weir_error_message());
	char *url = strstr(message, "://");

	if (url)
		weir_url_conceal(url);
	weir_note("%s", message);
}

int main(int argc, char **argv)
{
	struct rlimit files;

	/* Each interface takes a descriptor a map. */
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});

	int error = dispatch(argc, argv);

	if (error >= 0 && (fflush(stdout) || ferror(stdout)))
		error = weir_fail_errno("cannot write the result");
	if (error >= 0)
		return EXIT_SUCCESS;
	report_error();
	return weir_error_is_bad_input() ? EXIT_BAD_INPUT : EXIT_FAILURE;
}
