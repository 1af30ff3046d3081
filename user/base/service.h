/* Protocols, ports and TCP flags by name. A service is encoded as weir/key.h says. */
#pragma once

#include <stdint.h>

#include "base/text.h"

/* "udp/161", "udp/fragment", "icmp" or "proto47". */
int weir_parse_service(const char *text, uint32_t *service);
struct weir_label weir_format_service(uint32_t service);

/* "syn,ack" or "none". The result has WEIR_TCP_PRESENT set. */
int weir_parse_tcp_flags(const char *text, uint32_t *flags);
struct weir_label weir_format_tcp_flags(uint32_t flags);
