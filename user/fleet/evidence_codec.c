/* Evidence as bytes. Every field has a fixed size, since the scripts in evidence.c use them too. */
#include <endian.h>
#include <string.h>

#include "base/address.h"
#include "fleet/evidence.h"

#define COUNT_SIZE 6
#define LARGEST_COUNT ((1ULL << 8 * COUNT_SIZE) - 1)
#define SUM_SIZE 32

void weir_dossier_free(struct weir_dossier *dossier)
{
	free(dossier->items);
	*dossier = (struct weir_dossier){0};
}

static void put_count(struct weir_writer *writer, uint64_t count)
{
	weir_put_bytes(writer, &(uint64_t){htole64(weir_min(count, LARGEST_COUNT))}, COUNT_SIZE);
}

static uint64_t get_count(struct weir_reader *reader)
{
	const uint8_t *bytes = weir_get_bytes(reader, COUNT_SIZE);
	uint64_t count = 0;

	if (bytes)
		memcpy(&count, bytes, COUNT_SIZE);
	return le64toh(count);
}

void weir_dossier_encode(const struct weir_dossier *dossier, struct weir_writer *writer)
{
	WEIR_EACH(claim, dossier) {
		weir_put_bytes(writer, (uint8_t[]){claim->view, claim->key.family, claim->net_length}, 3);
		weir_put_u64(writer, claim->key.high);
		weir_put_u64(writer, claim->key.low);
		weir_put_bytes(writer, &claim->kind, 1);
		put_count(writer, claim->counts.packets);
		put_count(writer, claim->counts.bytes);
		put_count(writer, claim->limit.packets ? claim->limit.packets : LARGEST_COUNT);
		put_count(writer, claim->limit.bits ? claim->limit.bits / 8 : LARGEST_COUNT);
	}
}

static bool is_well_formed(const struct weir_evidence *sum)
{
	uint32_t bits = weir_family_bits(sum->key.family);

	if (sum->view >= WEIR_VIEWS || sum->kind >= WEIR_CLAIM_KINDS ||
	    sum->key.family > (WEIR_PORT_VIEWS >> sum->view & 1 ? WEIR_IPV4 : WEIR_IPV6) ||
	    sum->net_length > (sum->view == WEIR_VIEW_NET ? bits : 0))
		return false;
	return !(weir_key_number(&sum->key) &
		 weir_host_mask(sum->view == WEIR_VIEW_NET ? sum->net_length : bits));
}

static void get_sum(struct weir_reader *reader, uint64_t round, struct weir_dossier *told)
{
	const uint8_t *head = weir_get_bytes(reader, 3);
	struct weir_evidence sum = {
		.key.family = head[1], .view = head[0], .net_length = head[2], .round = round};

	sum.key.high = weir_get_u64(reader);
	sum.key.low = weir_get_u64(reader);
	sum.kind = *weir_get_bytes(reader, 1);
	sum.counts.packets = get_count(reader);
	sum.counts.bytes = get_count(reader);
	if (is_well_formed(&sum))
		*WEIR_PUSH(told) = sum;
}

bool weir_sums_decode(struct weir_sums *sums, struct weir_reader *reader)
{
	sums->nodes = weir_min(get_count(reader), WEIR_MOST_NODES);
	while (reader->left && !reader->failed) {
		sums->round = get_count(reader);

		uint64_t size = get_count(reader);

		if (size % SUM_SIZE || size > reader->left)
			return false;
		for (; size; size -= SUM_SIZE)
			get_sum(reader, sums->round, &sums->told);
	}
	return !reader->failed;
}
