/* The options that replay and diagnose share. */
#pragma once

#include "capture/capture.h"
#include "cli/options.h"

extern const struct argp weir_capture_options; /* struct weir_captures */
