/* Capture files for tests: scratch ones, and the real ones beside the checkout. */
#pragma once

#include "capture/capture.h"

#define REAL_CAPTURES "../shared/captures/"

struct scratch_capture {
	char path[32];
	int fd;
	struct pcap_dumper *dumper;
};

/* The file lives in memory, and goes when it is closed. */
void scratch_capture_open(struct scratch_capture *capture, int dlt);
void scratch_capture_add(struct scratch_capture *capture, uint64_t stamp, const uint8_t *bytes,
			 uint32_t captured, uint32_t length);
/* Makes what was added readable. The result points to `path`, which is set. */
struct weir_captures scratch_capture_finish(struct scratch_capture *capture, char **path);
void scratch_capture_close(struct scratch_capture *capture);
