/* Options that override a configuration file. */
#pragma once

#include "cli/options.h"
#include "daemon/config.h"

/*
 * Parses -c, the syntax's own groups, and the groups of `settings`, which ends in NULL. The last are
 * only noted by name, to be parsed over the file at each load. Operands are interfaces.
 */
int weir_parse_config_options(const struct weir_command_line *line, struct weir_syntax syntax,
			      const struct argp *const *settings, struct weir_config *config);
void weir_config_options_free(struct weir_config *config);
