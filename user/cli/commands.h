/* A command parses, calls the layer below, and prints. It returns 0 or an error, as base/error.h says. */
#pragma once

#include "cli/options.h"

/* X(name, summary), in the order of `weir --help`. */
#define WEIR_COMMANDS(X)                                                                                     \
	X(check, "Say whether and how well weir would run here")                                             \
	X(attach, "Start counting on interfaces, or change how")                                             \
	X(detach, "Stop counting, and discard the counts and the rules")                                     \
	X(status, "Show each interface's totals")                                                            \
	X(top, "List the heaviest keys")                                                                     \
	X(query, "Estimate the counts of given keys")                                                        \
	X(reset, "Clear the counts, and keep the rules")                                                     \
	X(block, "Drop or limit sources, a list, or what matches")                                           \
	X(allow, "Pass sources, a list, or what matches, whatever else applies")                             \
	X(remove, "Remove rules")                                                                            \
	X(rules, "List the rules, with their drops")                                                         \
	X(explain, "Show what happens to an address, and why")                                               \
	X(run, "Limit automatically whatever goes over a rate")                                              \
	X(replay, "Count the packets of a capture, and try limits on them")                                  \
	X(diagnose, "Say what a flood is, and which rules would stop it")                                    \
	X(save, "Write the counts to a snapshot")                                                            \
	X(count, "Count lines of text in fixed memory")                                                      \
	X(merge, "Add up snapshots")

#define WEIR_DECLARE_COMMAND(name, summary) int weir_command_##name(const struct weir_command_line *line);

WEIR_COMMANDS(WEIR_DECLARE_COMMAND)
