/* A member of a fleet. Two threads do all that may wait, and the warden's thread only trades with them. */
#pragma once

#include "base/json.h"
#include "policy/warden.h"

struct weir_node;

/* `name` has room for WEIR_LONGEST_NODE_NAME. Where none is given, the host's is taken. */
int weir_node_choose_name(char *name, const char *given);
/* Checks what it is given, and neither starts a thread nor connects. */
int weir_node_open(struct weir_node **node, const char *url, const char *password_file, const char *name);
/* The warden must outlive the node. */
int weir_node_start(struct weir_node *node, struct weir_warden *warden);
/* Call it after each of the warden's ticks. Returns an event when Redis is lost or is back, or else NULL. */
json_t *weir_node_tick(struct weir_node *node);
/* Leaves behind a thread that is stuck, and with it the node's memory. */
void weir_node_close(struct weir_node *node);
