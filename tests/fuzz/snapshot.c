/* Whatever decodes must rank, merge, load into libweir and encode again, with its bounds in order. */
#include <assert.h>

#include "base/sealed.h"
#include "library/sketch.h"
#include "sketch/merge.h"
#include "sketch/report.h"
#include "sketch/store.h"

#define SNAPSHOT WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot
#define WRITER WEIR_CLEANUP(weir_writer_free) struct weir_writer

static bool decodes(const uint8_t *bytes, size_t size, struct weir_snapshot *snapshot)
{
	struct weir_reader reader = {bytes, size};

	return weir_get_snapshot(&reader, snapshot) == 0 && !reader.failed;
}

static void rank(const struct weir_snapshot *snapshot, enum weir_view view)
{
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};

	if (weir_report_init(&report, snapshot, view) ||
	    weir_report_rank(&report, snapshot, &(struct weir_ranking){.keys = 10}))
		return;
	WEIR_EACH(key, &report)
		assert(key->at_least.packets <= key->likely.packets &&
		       key->likely.packets <= key->at_most.packets &&
		       key->at_most.packets <= report.total.packets);
}

static void try_body(const uint8_t *bytes, size_t size)
{
	WEIR_CLEANUP(weir_sketch_release) struct weir_sketch *sketch = NULL;
	SNAPSHOT snapshot = {0}, again = {0};
	WRITER body = {0};

	if (!decodes(bytes, size, &snapshot))
		return;
	for (enum weir_view view = 0; view <= WEIR_VIEW_TEXT; view++)
		rank(&snapshot, view);
	weir_put_snapshot(&body, &snapshot);

	bool decodes_again = decodes(body.bytes, body.size, &again);

	assert(decodes_again);
	if (weir_snapshot_merge(&snapshot, &again) == 0 && weir_sketch_restore(&snapshot, &sketch) == 0)
		weir_sketch_add(sketch, "key", 3, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct weir_format format = {"WEIRSNAP", "snapshot", 1, 1 << 20};
	WRITER body = {0};

	/* Hardly any mutation passes the checksum, so the input is a bare body too. */
	if (weir_unseal(&format, "input", bytes, size, &body) > 0)
		try_body(body.bytes, body.size);
	try_body(bytes, size);
	return 0;
}
