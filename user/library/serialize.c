/* A sketch as a snapshot. */
#include "library/sketch.h"
#include "sketch/merge.h"
#include "sketch/store.h"

int weir_sketch_read(const struct weir_sketch *sketch, struct weir_snapshot *snapshot)
{
	for (size_t i = 0; i < sketch->count; i++) {
		char name[32];

		snprintf(name, sizeof(name), "pane%zu", i + 1);
		WEIR_TRY(weir_counter_read(&sketch->items[i], sketch->count > 1 ? name : "text", snapshot));
	}
	return 0;
}

int weir_sketch_restore(struct weir_snapshot *snapshot, struct weir_sketch **sketch)
{
	if (!snapshot->count || snapshot->count > WEIR_MOST_PANES)
		return weir_bad_input("the snapshot holds %zu sketches; libweir reads 1 to %d",
				      snapshot->count, WEIR_MOST_PANES);
	WEIR_CLEANUP(weir_sketch_release) struct weir_sketch *draft = weir_sketch_allocate(snapshot->count);

	if (!draft)
		return weir_out_of_memory();
	WEIR_TRY(weir_snapshot_fold(snapshot));
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct weir_census *census = &snapshot->items[i];
		const struct weir_ledger *ledger = &census->ledgers[WEIR_VIEW_TEXT];

		if (!ledger->count)
			return weir_bad_input("the snapshot counts no text; read it with `weir top --from`");
		if (!weir_shape_equal(&census->shape, &snapshot->items->shape))
			return weir_bad_input("the snapshot holds sketches of several sizes or seeds; read "
					      "it with `weir top --from`");
		WEIR_TRY(weir_counter_restore(&draft->items[i], ledger->items, &census->distinct));
	}
	return weir_sketch_hand_over(&draft, sketch);
}

int weir_sketch_serialize(const struct weir_sketch *sketch, void **bytes, size_t *size)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer sealed = {0};
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	WEIR_TRY(weir_sketch_read(sketch, &snapshot));
	WEIR_TRY(weir_snapshot_encode(&snapshot, &sealed));
	*bytes = sealed.bytes;
	*size = sealed.size;
	sealed.bytes = NULL;
	return 0;
}

int weir_sketch_deserialize(const void *bytes, size_t size, struct weir_sketch **sketch)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	WEIR_TRY(weir_snapshot_decode("the buffer", bytes, size, &snapshot));
	return weir_sketch_restore(&snapshot, sketch);
}

int weir_sketch_save(const struct weir_sketch *sketch, const char *path)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	WEIR_TRY(weir_sketch_read(sketch, &snapshot));
	return weir_snapshot_save(&snapshot, path);
}

int weir_sketch_load(const char *path, struct weir_sketch **sketch)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};

	WEIR_TRY(weir_snapshot_load(path, &snapshot));
	return weir_sketch_restore(&snapshot, sketch);
}
