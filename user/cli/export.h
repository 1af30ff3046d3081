/* Rules as a shell script that makes them again. */
#pragma once

#include "policy/book.h"

/*
 * Prints the rules that commands have made, of the `origins` in that set, allows first. With `named`, each
 * command names its interface.
 */
int weir_export_rules(struct weir_planes *planes, uint32_t origins, bool named);
