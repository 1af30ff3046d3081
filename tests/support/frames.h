/* Builds Ethernet frames. */
#pragma once

#include "weir/packet.h"

#define LONGEST_FRAME 9216

/*
 * Writes the frame that parses to `packet`, and returns its length. What is zero gets a default:
 * a documentation address as the destination, UDP from port 40000 to port 9, and the shortest length.
 */
uint32_t frame_build(const struct weir_packet *packet, uint8_t frame[LONGEST_FRAME]);
