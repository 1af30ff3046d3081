/* From the fields of a list's row to the range of addresses that they mean. */
#pragma once

#include "policy/list.h"

/* An address, a prefix or a range. `last` is the range's end where that has a column of its own. */
int weir_list_add(struct weir_list_reader *reader, char *text, const char *last);
int weir_list_add_row(struct weir_list_reader *reader, struct weir_row *row);
