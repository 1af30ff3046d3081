/* Whatever Redis may send. What decodes must keep its bounds in order, and stay within a node's rails. */
#include <assert.h>
#include <string.h>

#include "base/sealed.h"
#include "engine/heap.h"
#include "fleet/enact.h"
#include "fleet/summary.h"
#include "fleet/witness.h"
#include "policy/amend.h"
#include "sketch/merge.h"
#include "sketch/report.h"

static void try_digest(struct weir_reader reader, size_t most_cells)
{
	WEIR_CLEANUP(weir_census_free) struct weir_census census = {.tracked = 1U << WEIR_VIEW_SRC};
	WEIR_CLEANUP(weir_report_free) struct weir_report report = {0};
	struct weir_snapshot snapshot = {&census, 1};

	if (weir_get_digest(&reader, most_cells, WEIR_VIEW_SRC, &census) || reader.failed ||
	    weir_report_init(&report, &snapshot, WEIR_VIEW_SRC) ||
	    weir_report_rank(&report, &snapshot, &(struct weir_ranking){.keys = 10}))
		return;
	WEIR_EACH(key, &report)
		assert(key->at_least.packets <= key->at_most.packets &&
		       key->at_most.packets <= report.total.packets);
	weir_census_fold(&census);
}

static void ignore(void *state, const struct weir_event *event)
{
}

static void try_on_node(const struct weir_charter *charter, const struct weir_sums *sums)
{
	static const char *const limits[] = {"1kpps", "net=1Mbps", "sport=1kpps", "dst=10x"};
	WEIR_CLEANUP(weir_policy_free) struct weir_policy policy = weir_policy_default();
	WEIR_CLEANUP(weir_plane_close) struct weir_plane plane;
	struct weir_planes planes = {&plane, 1};
	WEIR_CLEANUP(weir_book_free) struct weir_book admitted = {0};
	WEIR_CLEANUP(weir_warden_free) struct weir_warden warden = {0};
	WEIR_CLEANUP(weir_witness_free) struct weir_witness witness = {&warden, 8};

	for (size_t i = 0; i < WEIR_LENGTH(limits); i++)
		weir_policy_parse(&policy, WEIR_SETTING_LIMIT, limits[i]);
	policy.max_rules = 8;
	weir_heap_plane_init(&plane, "fuzz", 1, WEIR_SECOND);
	weir_plane_configure(&plane, &(struct weir_wishes){.seeded = true});
	weir_policy_equip(&policy, &plane);
	weir_charter_admit(charter, (struct weir_terms){true, policy.max_rules}, WEIR_SECOND, plane.clock,
			   &admitted);
	WEIR_EACH(decree, &admitted)
		assert(!decree->forced && decree->origin == WEIR_ORIGIN_FLEET &&
		       decree->action != WEIR_ACTION_GUARD);
	weir_amend(&planes, &(struct weir_amendment){weir_edit_add, &admitted});
	weir_warden_init(&warden, &policy, &planes, ignore, NULL);
	weir_witness_hear(&witness, &(struct weir_clock){1}, sums);
	assert(admitted.count <= policy.max_rules && warden.court.cases.count <= policy.max_rules);
	WEIR_EACH(item, &warden.court.cases)
		assert(!item->conviction.enforced && item->conviction.view != WEIR_VIEW_DST);
}

static void try_body(struct weir_reader body)
{
	WEIR_CLEANUP(weir_charter_free) struct weir_charter charter = {0};
	struct weir_reader for_charter = body, for_sums = body;
	struct weir_sums sums = {0};

	try_digest(body, WEIR_DIGEST_CELLS);
	try_digest(body, 16);
	if (weir_get_charter(&for_charter, &charter))
		weir_charter_free(&charter);
	weir_sums_decode(&sums, &for_sums);
	if (charter.book.count || sums.told.count)
		try_on_node(&charter, &sums);
	weir_dossier_free(&sums.told);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	WEIR_CLEANUP(weir_writer_free) struct weir_writer body = {0};
	struct weir_format format = {"", "message", 1, 1 << 20};
	struct weir_census card;

	weir_card_open("input", (struct weir_reader){bytes, size}, &card);
	/* Hardly any mutation passes the checksum, so the input is a bare body too. */
	memcpy(format.magic, bytes, weir_min(size, WEIR_MAGIC_SIZE));
	if (weir_unseal(&format, "input", bytes, size, &body) > 0)
		try_body((struct weir_reader){body.bytes, body.size});
	try_body((struct weir_reader){bytes, size});
	return 0;
}
