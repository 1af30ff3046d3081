#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/lines.h"
#include "base/progress.h"
#include "base/units.h"
#include "cli/columns.h"
#include "cli/commands.h"
#include "cli/print.h"
#include "sketch/hopper.h"
#include "sketch/store.h"

#define BATCHES_A_PROGRESS_UPDATE 128

_Static_assert(WEIR_LINE_SLACK >= WEIR_HOPPER_READS, "the hopper reads past a short key");

struct counting {
	struct weir_columns_wanted columns;
	struct weir_wishes wishes;
	struct weir_ranking ranking;
	bool conservative, json;
	const char *save;
	uint64_t keyless; /* Lines that lack the field. */
};

enum {
	CONSERVATIVE = WEIR_LONG_OPTION,
	SAVE,
};

static error_t parse_counting(int key, char *argument, struct argp_state *state)
{
	struct counting *counting = state->input;

	if (key == CONSERVATIVE)
		counting->conservative = true;
	else if (key == SAVE)
		counting->save = argument;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp counting_options = {
	(const struct argp_option[]){
		{"conservative", CONSERVATIVE, NULL, 0, "Conservative Update: tighter upper bounds"},
		{"save", SAVE, "FILE", 0, "Write a snapshot too, or with - instead of the report"},
		{0},
	},
	parse_counting,
};

/* Counts this line, and up to a batch of those that are in the buffer after it. */
static int count_batch(struct counting *counting, struct weir_hopper *hopper, struct weir_lines *lines,
		       char *bytes, size_t length)
{
	bool weighted = counting->columns.weight, split = counting->columns.key || weighted;
	int more = 1;

	for (size_t count = 1; more > 0;
	     more = count++ < WEIR_HOPPER_BATCH ? weir_lines_next_buffered(lines, &bytes, &length) : 0) {
		struct weir_counts counts = {1, length + 1};
		int error = 0;

		if (split && length) {
			struct weir_slice key = {bytes, length};
			uint64_t weight = 1;

			error = weir_pick_columns(&counting->columns, &key, &weight);
			bytes = key.bytes;
			length = error ? 0 : key.length;
			counts.packets = weight;
			counting->keyless += !length;
		}
		/* A weight may overflow the total, and must do so at its own line. */
		if (length)
			error = weighted ? weir_hopper_add(hopper, bytes, length, counts)
					 : weir_hopper_add_one(hopper, bytes, length, counts.bytes);
		if (error < 0)
			return weir_lines_blame(lines, error);
	}
	return more < 0 ? more : weir_hopper_commit(hopper);
}

static int count_file(struct counting *counting, struct weir_hopper *hopper, const char *path)
{
	WEIR_CLEANUP(weir_lines_close) struct weir_lines lines = {0};
	WEIR_CLEANUP(weir_progress_end) struct weir_progress progress = {0};
	struct weir_slice line;

	WEIR_TRY(weir_lines_open(&lines, path));
	weir_progress_start(&progress, lines.input.name, lines.input.fd);
	int more = weir_first_record(&counting->columns, &lines, &line);

	for (uint64_t batches = 1; more > 0; more = weir_lines_next(&lines, &line.bytes, &line.length)) {
		WEIR_TRY(count_batch(counting, hopper, &lines, line.bytes, line.length));
		if (batches++ % BATCHES_A_PROGRESS_UPDATE == 0)
			weir_progress_update(&progress, lines.input.offset);
	}
	return more;
}

static int count_files(struct counting *counting, struct weir_counter *counter,
		       const struct weir_words *files)
{
	WEIR_AUTO_FREE struct weir_hopper *hopper =
		weir_must(aligned_alloc(_Alignof(struct weir_hopper), sizeof(*hopper)));

	memset(hopper, 0, sizeof(*hopper));
	hopper->counter = counter;
	WEIR_EACH(file, files)
		WEIR_TRY(count_file(counting, hopper, *file));
	return weir_hopper_drain(hopper);
}

static size_t keys_to_rank(const struct weir_ranking *ranking)
{
	return ranking->over * (double)ranking->keys > 1 ? (size_t)ceil(1 / ranking->over) : ranking->keys;
}

static int start_counter(const struct counting *counting, struct weir_counter *counter)
{
	const struct weir_shape *wished = &counting->wishes.shape;
	struct weir_shape shape = {
		wished->width_bits ? wished->width_bits : WEIR_DEFAULT_WIDTH_BITS,
		wished->depth ? wished->depth : WEIR_DEFAULT_DEPTH,
		counting->wishes.seeded ? wished->seed : WEIR_FIXED_SEED,
	};

	WEIR_TRY(weir_shape_check_memory(&shape, 1));
	return weir_counter_init(counter, &shape, keys_to_rank(&counting->ranking), counting->conservative);
}

static int report_counts(const struct counting *counting, const struct weir_counter *counter,
			 const char *name)
{
	WEIR_CLEANUP(weir_snapshot_free) struct weir_snapshot snapshot = {0};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};

	WEIR_TRY(weir_counter_read(counter, name, &snapshot));
	if (counting->save)
		WEIR_TRY(weir_snapshot_save(&snapshot, counting->save));
	if (counting->keyless)
		weir_note("skipped %s line%s without a key in that field",
			  weir_format_count(counting->keyless).text, counting->keyless == 1 ? "" : "s");
	if (counting->save && strcmp(counting->save, "-") == 0)
		return 0;
	WEIR_TRY(weir_report_init(&report, &snapshot, WEIR_VIEW_TEXT));
	WEIR_TRY(weir_report_rank(&report, &snapshot, &counting->ranking));
	if (weir_min(keys_to_rank(&counting->ranking), report.distinct) > WEIR_MOST_TOP_KEYS)
		weir_note("count ranks %s keys, and the list has gaps after those",
			  weir_format_count(WEIR_MOST_TOP_KEYS).text);
	weir_print_report(&report, counting->ranking.by_bytes, counting->json);
	return 0;
}

int weir_command_count(const struct weir_command_line *line)
{
	WEIR_CLEANUP(weir_counter_free) struct weir_counter counter = {0};
	struct counting counting = {0};
	struct weir_words files;
	char *standard_input = "-";
	struct weir_syntax syntax = {
		"[FILE...]",
		"Without a file, this reads stdin. A file may be gzipped. Empty lines are skipped. A key is "
		"any bytes, up to 4096.",
		{{&weir_column_options, &counting.columns},
		 {&weir_ranking_options, &counting.ranking},
		 {&weir_size_options, &counting.wishes},
		 {&counting_options, &counting},
		 {&weir_json_option, &counting.json}},
	};

	WEIR_TRY(weir_parse_options(line, &syntax, &files));
	if (!files.count)
		files = (struct weir_words){&standard_input, 1};
	if (counting.save)
		WEIR_TRY(weir_file_check_output(counting.save, files.items, files.count, "input"));
	WEIR_TRY(start_counter(&counting, &counter));
	WEIR_TRY(count_files(&counting, &counter, &files));
	return report_counts(&counting, &counter,
			     files.count == 1 ? weir_input_name(basename(files.items[0])) : "text");
}
