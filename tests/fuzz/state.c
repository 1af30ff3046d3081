/* Whatever decodes as saved rules must compile, and must be saved and read again as it was. */
#include <assert.h>
#include <string.h>

#include "daemon/state_format.h"
#include "engine/heap.h"
#include "policy/amend.h"

#define SAVED WEIR_CLEANUP(weir_saved_free) struct weir_saved
#define WRITER WEIR_CLEANUP(weir_writer_free) struct weir_writer
#define NOW (1000 * WEIR_SECOND)
#define WALL (1800000000 * WEIR_SECOND)

static void try_body(const struct weir_writer *body)
{
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane = {0};
	SAVED saved = {0}, again = {0};
	WRITER first = {0}, second = {0};

	if (weir_saved_decode(body, "input", NOW, WALL, &saved))
		return;
	weir_saved_encode(&saved, NOW, WALL, &first);
	weir_heap_plane_init(&plane, "fuzz", 1, NOW);

	int error = weir_saved_decode(&first, "output", NOW, WALL, &again) ||
		    weir_amend(&(struct weir_planes){&plane, 1},
			       &(struct weir_amendment){weir_edit_add, &saved.book});

	weir_saved_encode(&again, NOW, WALL, &second);
	assert(!error && first.size == second.size && memcmp(first.bytes, second.bytes, first.size) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	WRITER body = {0};

	/* Hardly any mutation passes the checksum, so the input is a bare body too. */
	if (weir_unseal(&weir_state_format, "input", bytes, size, &body) > 0)
		try_body(&body);
	try_body(&(struct weir_writer){(uint8_t *)bytes, size});
	return 0;
}
