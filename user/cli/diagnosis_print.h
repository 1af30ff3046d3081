/* A diagnosis for people and for scripts. */
#pragma once

#include "capture/diagnosis.h"
#include "cli/options.h"

/* The commands that it offers name `interfaces`. */
void weir_print_diagnosis(const struct weir_diagnosis *diagnosis, const struct weir_words *interfaces);
void weir_print_diagnosis_json(const struct weir_diagnosis *diagnosis, const struct weir_words *interfaces);
