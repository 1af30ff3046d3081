/* Makes a sketch, and counts in it. */
#include "library/sketch.h"

#include "sketch/merge.h"
#include "sketch/text_key.h"

_Static_assert(WEIR_KEY_MAX == WEIR_LONGEST_TEXT, "the public header states the limit");

const char *weir_last_error(void)
{
	return weir_error_message();
}

struct weir_sketch *weir_sketch_allocate(size_t panes)
{
	struct weir_sketch *sketch = calloc(1, sizeof(*sketch) + panes * sizeof(*sketch->items));

	if (sketch)
		*sketch = (struct weir_sketch){(struct weir_counter *)(sketch + 1), panes};
	return sketch;
}

void weir_sketch_free(struct weir_sketch *sketch)
{
	if (!sketch)
		return;
	WEIR_EACH(pane, sketch)
		weir_counter_free(pane);
	free(sketch);
}

void weir_sketch_release(struct weir_sketch **sketch)
{
	weir_sketch_free(*sketch);
}

int weir_sketch_hand_over(struct weir_sketch **draft, struct weir_sketch **sketch)
{
	struct weir_counts total = {0};

	WEIR_EACH(pane, *draft)
		WEIR_TRY(weir_counts_add_checked(&total, pane->matrix.total));
	(*draft)->closed_total = total.packets - weir_sketch_newest(*draft)->matrix.total.packets;
	*sketch = *draft;
	*draft = NULL;
	return 0;
}

static int choose_shape(const struct weir_sketch_options *options, struct weir_shape *shape)
{
	*shape = (struct weir_shape){WEIR_DEFAULT_WIDTH_BITS, WEIR_DEFAULT_DEPTH, options->seed};
	if ((options->width && options->epsilon != 0) || (options->depth && options->delta != 0))
		return weir_bad_input("the size is given twice; set epsilon or width, and delta or depth");
	if (options->width)
		WEIR_TRY(weir_shape_set_width(shape, options->width));
	if (options->epsilon != 0)
		WEIR_TRY(weir_shape_set_epsilon(shape, options->epsilon));
	if (options->depth)
		WEIR_TRY(weir_shape_set_depth(shape, options->depth));
	return options->delta != 0 ? weir_shape_set_delta(shape, options->delta) : 0;
}

int weir_sketch_create(const struct weir_sketch_options *options, struct weir_sketch **sketch)
{
	static const struct weir_sketch_options defaults;
	struct weir_shape shape;

	options = options ? options : &defaults;
	if (memcmp(options->reserved, defaults.reserved, sizeof(defaults.reserved)) != 0)
		return weir_bad_input("a reserved option is set; zero the options first, or upgrade libweir");
	if (options->top > WEIR_MOST_TOP_KEYS || options->panes > WEIR_MOST_PANES)
		return weir_bad_input(
			"a sketch ranks at most %u keys and has at most %d panes; ask for fewer",
			WEIR_MOST_TOP_KEYS, WEIR_MOST_PANES);
	WEIR_TRY(choose_shape(options, &shape));

	WEIR_CLEANUP(weir_sketch_release)
	struct weir_sketch *draft = weir_sketch_allocate(weir_max(options->panes, 1));

	if (!draft)
		return weir_out_of_memory();
	WEIR_EACH(pane, draft)
		WEIR_TRY(weir_counter_init(pane, &shape, options->top, options->conservative));
	return weir_sketch_hand_over(&draft, sketch);
}

int weir_sketch_add(struct weir_sketch *sketch, const void *key, size_t length, uint64_t count)
{
	struct weir_counts counts = {count};

	if (sketch->closed_total)
		WEIR_TRY(weir_counts_add_checked(&(struct weir_counts){weir_sketch_total(sketch)}, counts));
	return weir_counter_add(weir_sketch_newest(sketch), key, length, counts);
}

int weir_sketch_check_removable(const struct weir_sketch *sketch)
{
	if (sketch->items->matrix.conservative)
		return weir_fail(ENOTSUP, "Conservative Update cannot take counts back; use a plain sketch");
	if (sketch->count > 1)
		return weir_fail(ENOTSUP, "a window forgets only whole panes; use a sketch of one pane");
	return 0;
}

int weir_sketch_remove(struct weir_sketch *sketch, const void *key, size_t length, uint64_t count)
{
	struct weir_key hashed = weir_key_of_text(key, length);

	WEIR_TRY(weir_sketch_check_removable(sketch));
	return weir_counter_remove(sketch->items, &hashed, count);
}

int weir_sketch_rotate(struct weir_sketch *sketch)
{
	WEIR_CLEANUP(weir_counter_free) struct weir_counter spare = {0};
	const struct weir_tally *model = &weir_sketch_newest(sketch)->matrix;

	WEIR_TRY(weir_counter_init(&spare, &model->shape, weir_tally_ranks(model), model->conservative));
	sketch->closed_total = weir_sketch_total(sketch) - sketch->items->matrix.total.packets;

	struct weir_counter oldest = sketch->items[0];

	memmove(sketch->items, sketch->items + 1, (sketch->count - 1) * sizeof(*sketch->items));
	*weir_sketch_newest(sketch) = spare;
	spare = oldest;
	return 0;
}
