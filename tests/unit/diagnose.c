/* Measures what the findings cover of traffic whose every packet is known. DIAGNOSE_SEEDS=N tries more. */
#include <string.h>

#include "capture/diagnosis.h"
#include "support/captures.h"
#include "support/check.h"
#include "support/scene.h"

#define PACKETS 4000
#define THINNING 25

static const struct attack {
	const char *words; /* That one of the findings' matches or names holds. */
	bool limited;	   /* The first finding. */
	const char *flows[5];
} attacks[] = {
	{"NTP reflection", true, {"sport=udp/123,dport=udp/any,size=482,hosts=300"}},
	{"NTP reflection", true, {"sport=udp/123,dport=udp/123,size=482,hosts=30"}},
	{"--sport udp/389", false, {"sport=udp/389,dport=udp/80,size=1400,spread=100,hosts=2000"}},
	{"--sport udp/11211", false, {"sport=udp/11211,dport=udp/443,size=1442,hosts=12"}},
	{"--sport udp/1900", false, {"sport=udp/1900,dport=udp/any,size=300,spread=90,hosts=9000"}},
	{"--sport udp/30120", true, {"sport=udp/30120,dport=udp/any,size=500,spread=500,hosts=400"}},
	{"--sport udp/19",
	 false,
	 {"sport=udp/19,dport=udp/any,size=1200,hosts=200", "sport=udp/123,dport=udp/any,size=482,hosts=300",
	  "sport=udp/1900,dport=udp/80,size=350,hosts=900", "sport=udp/3702,dport=udp/any,size=900,hosts=500",
	  "sport=udp/161,dport=udp/any,spread=900,hosts=900"}},
	{"--sport udp/fragment",
	 true,
	 {"sport=udp/53,dport=udp/4444,size=1514,hosts=200",
	  "sport=udp/fragment,size=600,spread=900,hosts=200"}},
	{"--sport udp/fragment", true, {"sport=udp/fragment,size=1514"}},
	{"--tcp-flags syn", true, {"sport=tcp/any,dport=tcp/25565,flags=syn"}},
	{"--dport tcp/80 --tcp-flags syn",
	 true,
	 {"sport=tcp/any,dport=tcp/80,flags=syn,hosts=300",
	  "sport=tcp/any,dport=tcp/22,flags=syn,hosts=300"}},
	{"--tcp-flags syn", true, {"sport=tcp/any,dport=tcp/any,flags=syn"}},
	{"--sport tcp/80 --tcp-flags syn,ack",
	 true,
	 {"sport=tcp/80,dport=tcp/any,flags=syn+ack,hosts=900",
	  "sport=tcp/443,dport=tcp/any,flags=syn+ack,hosts=900"}},
	{"ACK flood", true, {"sport=tcp/any,dport=tcp/80,flags=ack"}},
	{"ACK flood", true, {"sport=tcp/any,dport=tcp/443,flags=ack,size=566,hosts=300"}},
	{"RST flood", true, {"sport=tcp/any,dport=tcp/443,flags=rst"}},
	{"--tcp-flags none", false, {"sport=tcp/any,dport=tcp/any,flags=none"}},
	{"ACK flood", true, {"sport=tcp/any,dport=tcp/80,flags=syn", "sport=tcp/any,dport=tcp/80,flags=ack"}},
	{"ICMP flood", true, {"sport=icmp,size=98,spread=900,hosts=500"}},
	{"--dport gre", true, {"sport=gre,size=578,hosts=500"}},
	{"--dport udp/80", true, {"sport=udp/any,dport=udp/80,spread=1400,hosts=100"}},
	{"--dport udp/7777", true, {"sport=udp/40000,dport=udp/7777,size=1400,hosts=100"}},
	{"--dport udp/443", true, {"sport=udp/any,dport=udp/443,size=1242"}},
	{"--dport udp/53", true, {"sport=udp/any,dport=udp/53,size=80"}},
	{"--dport udp", true, {"sport=udp/any,dport=udp/any,spread=1400,hosts=1000"}},
	{"SSDP reflection", false, {"sport=udp/1900,dport=udp/any,size=350,hosts=900,carpet=8"}},
	{"SYN flood", true, {"sport=tcp/any,dport=tcp/80,flags=syn,carpet=8"}},
	{"UDP flood",
	 false,
	 {"sport=udp/5000,dport=udp/9000,size=1400,hosts=1", "sport=udp/any,dport=udp/any,hosts=2"}},
	{"SYN flood", false, {"sport=tcp/any,dport=tcp/443,flags=syn,hosts=3"}},
	{"CLDAP reflection",
	 true,
	 {"sport=tcp/any,dport=tcp/80,flags=syn", "sport=udp/389,dport=udp/any,size=61,hosts=900",
	  "sport=icmp,size=61"}},
};

struct coverage {
	double attack, attack_bytes;
	double blocked, limited; /* Of the ordinary packets. */
	char text[1024];
	struct weir_diagnosis diagnosis;
};

static uint64_t seeds(void)
{
	const char *wished = getenv("DIAGNOSE_SEEDS");

	return wished ? strtoull(wished, NULL, 10) : 2;
}

static const struct weir_remedy *finding_for(const struct weir_remedies *findings,
					     const struct weir_packet *packet)
{
	for (size_t i = 0; i < findings->count; i++) {
		struct weir_match match = weir_selector_match(&findings->items[i].selector);

		if (weir_match_holds(&match, packet))
			return &findings->items[i];
	}
	return NULL;
}

static struct coverage measure(struct scene *scene, uint64_t thinning)
{
	WEIR_CLEANUP(weir_excerpt_free) struct weir_excerpt excerpt;
	struct coverage coverage = {0};
	const struct weir_remedies *findings = &coverage.diagnosis.findings;
	double attacking = 0, attacking_bytes = 0;

	scene_excerpt(scene, thinning, &excerpt);
	weir_diagnose(&excerpt, &coverage.diagnosis);
	WEIR_EACH(finding, findings) {
		size_t used = strlen(coverage.text);

		assert_ok(weir_selector_check(&finding->selector));
		assert_int_not_equal(finding->selector.given & ~(1U << WEIR_FIELD_DESTINATION), 0);
		assert_true(finding->share >= 0.03 || finding->byte_share >= 0.1);
		snprintf(coverage.text + used, sizeof(coverage.text) - used, "[%s: %s]",
			 weir_remedy_name(finding).text, weir_selector_format(&finding->selector).text);
	}
	WEIR_EACH(item, scene) {
		const struct weir_remedy *finding = finding_for(findings, &item->packet);

		attacking += item->attack;
		attacking_bytes += item->attack ? (double)item->packet.length : 0;
		if (finding && item->attack) {
			coverage.attack++;
			coverage.attack_bytes += (double)item->packet.length;
		} else if (finding) {
			*(finding->limit.packets ? &coverage.limited : &coverage.blocked) += 1;
		}
	}
	coverage.attack = weir_share(coverage.attack, attacking);
	coverage.attack_bytes = weir_share(coverage.attack_bytes, attacking_bytes);
	coverage.blocked = weir_share(coverage.blocked, (double)scene->count - attacking);
	coverage.limited = weir_share(coverage.limited, (double)scene->count - attacking);
	return coverage;
}

static void add_ordinary(struct scene *scene, size_t packets)
{
	scene_add_calm(scene, CALM_WEB_SERVER, packets * 6 / 10);
	scene_add_calm(scene, CALM_WEB_CLIENT, packets * 2 / 10);
	scene_add_calm(scene, CALM_DNS_SERVER, packets / 10);
	scene_add_calm(scene, CALM_RESOLVER, packets / 10);
}

/* The seed picks the family, how thin the sample is, and how much ordinary traffic there is. */
static bool is_found(const struct attack *attack, uint64_t seed, uint64_t thinning)
{
	WEIR_CLEANUP(scene_free)
	struct scene scene = {.random = seed, .duration = WEIR_SECOND, .family = seed % 2};
	size_t flows = 0;

	while (flows < WEIR_LENGTH(attack->flows) && attack->flows[flows])
		flows++;
	for (size_t i = 0; i < flows; i++)
		scene_add_flood(&scene, attack->flows[i], PACKETS * thinning / flows);
	add_ordinary(&scene, PACKETS * thinning / (seed % 4 < 2 ? 20 : 4));

	struct coverage coverage = measure(&scene, thinning);
	bool right = coverage.attack >= 0.97 && coverage.blocked == 0 &&
		     strstr(coverage.text, attack->words) &&
		     (flows > 2 || attack->limited == (coverage.diagnosis.findings.items->limit.packets > 0));

	if (!right)
		print_error("%s, seed %d, 1 in %d: covers %.3f, blocks %.3f: %s\n", attack->flows[0],
			    (int)seed, (int)thinning, coverage.attack, coverage.blocked, coverage.text);
	return right;
}

static void synthetic_floods_are_covered_and_no_client_is_blocked(void **state)
{
	int missed = 0;

	for (size_t i = 0; i < WEIR_LENGTH(attacks); i++)
		for (uint64_t seed = 0; seed < seeds(); seed++)
			missed += !is_found(&attacks[i], i + seed, seed % 5 == 4 ? THINNING : 1);
	assert_int_equal(missed, 0);
}

static void calm_traffic_gives_no_finding(void **state)
{
	int alarms = 0;

	for (uint64_t round = 0; round < 2 * seeds() * (CALMS + 1); round++) {
		uint64_t variant = round / (CALMS + 1), calm = round % (CALMS + 1),
			 thinning = variant % 3 == 2 ? THINNING : 1;
		WEIR_CLEANUP(scene_free)
		struct scene scene = {.random = round,
				      .duration = WEIR_SECOND,
				      .family = variant / 2 % 2,
				      .both_ways = variant % 2};

		if (calm == CALMS)
			add_ordinary(&scene, PACKETS * thinning);
		else
			scene_add_calm(&scene, calm, PACKETS * thinning);

		struct coverage coverage = measure(&scene, thinning);

		if (coverage.diagnosis.flood_share > 0 && ++alarms)
			print_error("calm %d, variant %d: %s\n", (int)calm, (int)variant, coverage.text);
	}
	assert_int_equal(alarms, 0);
}

static void a_flood_of_bytes_is_found_behind_more_packets(void **state)
{
	WEIR_CLEANUP(scene_free) struct scene scene = {.duration = WEIR_SECOND};

	scene_add_calm(&scene, CALM_UPLOAD, 10000);
	scene_add_flood(&scene, "sport=udp/11211,dport=udp/any,size=1442,hosts=40", 400);
	assert_string_equal(measure(&scene, 1).text,
			    "[memcached reflection: --dst 10.10.10.10/32 --sport udp/11211]");
}

static void packets_whose_ports_are_cut_off_are_no_flood(void **state)
{
	WEIR_CLEANUP(scene_free) struct scene scene = {.duration = WEIR_SECOND};

	scene_add_calm(&scene, CALM_DNS_SERVER, PACKETS);
	WEIR_EACH(item, &scene)
		item->packet.sport = item->packet.dport = WEIR_IP_UDP << 24;
	assert_string_equal(measure(&scene, 1).text, "");
}

static void networks_are_named_as_victims_and_as_sources(void **state)
{
	WEIR_CLEANUP(scene_free) struct scene carpet = {.duration = WEIR_SECOND};
	WEIR_CLEANUP(scene_free) struct scene neighbours = {.duration = WEIR_SECOND};

	scene_add_flood(&carpet, "sport=udp/389,dport=udp/any,size=1400,hosts=900,carpet=8", PACKETS);
	assert_string_equal(measure(&carpet, 1).text,
			    "[CLDAP reflection: --dst 10.10.10.0/24 --sport udp/389]");
	scene_add_flood(&neighbours, "src=203.0.113.0/24,sport=udp/any,dport=udp/9999", PACKETS);
	add_ordinary(&neighbours, PACKETS / 4);
	assert_string_equal(measure(&neighbours, 1).text, "[UDP flood: 203.0.113.0/24]");
}

static void the_victims_replies_are_no_flood(void **state)
{
	WEIR_CLEANUP(scene_free) struct scene scene = {.duration = WEIR_SECOND};

	scene_add_flood(&scene, "sport=tcp/any,dport=tcp/80,flags=syn", PACKETS);
	for (size_t i = 0; i < PACKETS; i++) {
		struct scene_packet syn = scene.items[i];

		*WEIR_PUSH(&scene) = (struct scene_packet){{syn.packet.destination, syn.packet.source, 60, 1,
							    syn.packet.dport, syn.packet.sport,
							    syn.packet.tcp_flags | WEIR_TCP_ACK},
							   syn.time + 1};
	}
	assert_string_equal(measure(&scene, 1).text,
			    "[SYN flood: --dst 10.10.10.10/32 --dport tcp/80 --tcp-flags syn]");
}

static int add_record(void *scene, const struct weir_record *record)
{
	struct weir_specimen specimen;

	if (weir_specimen_of(record, &specimen))
		*WEIR_PUSH((struct scene *)scene) =
			(struct scene_packet){specimen.packet, record->elapsed, true};
	((struct scene *)scene)->duration = record->elapsed;
	return 0;
}

static void load(struct scene *scene, char *path)
{
	if (access(path, R_OK))
		skip();
	assert_ok(weir_captures_read(&(struct weir_captures){&path, 1}, add_record, scene));
}

static void real_floods_are_told_from_ordinary_traffic(void **state)
{
	char *const paths[] = {REAL_CAPTURES "floods/amp.UDP.snmp.src161.pcapng",
			       REAL_CAPTURES "floods/pkt.TCP.synflood.spoofed.pcap"};

	for (size_t i = 0; i < WEIR_LENGTH(paths); i++) {
		WEIR_CLEANUP(scene_free) struct scene scene = {0};

		load(&scene, paths[i]);
		add_ordinary(&scene, scene.count / 19);

		struct coverage coverage = measure(&scene, 1);

		print_message("# %.1f%% of the attack, %.1f%% of the rest: %s\n", 100 * coverage.attack,
			      100 * (coverage.blocked + coverage.limited), coverage.text);
		assert_true(coverage.attack >= 0.9 && coverage.blocked + coverage.limited <= 0.01);
	}
}

static void the_real_dns_flood_is_its_answers_and_fragments(void **state)
{
	WEIR_CLEANUP(scene_free) struct scene scene = {0};

	load(&scene, REAL_CAPTURES "floods/amp.dns.RRSIG.fragmented.pcap");

	struct coverage coverage = measure(&scene, 1);

	print_message("# %.1f%% of the bytes: %s\n", 100 * coverage.attack_bytes, coverage.text);
	assert_true(coverage.attack_bytes >= 0.8);
	assert_true(strstr(coverage.text, "--sport udp/53") && strstr(coverage.text, "--sport udp/fragment"));
	WEIR_EACH(item, &scene)
		assert_false(item->packet.tcp_flags &&
			     finding_for(&coverage.diagnosis.findings, &item->packet));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(synthetic_floods_are_covered_and_no_client_is_blocked),
		cmocka_unit_test(calm_traffic_gives_no_finding),
		cmocka_unit_test(a_flood_of_bytes_is_found_behind_more_packets),
		cmocka_unit_test(packets_whose_ports_are_cut_off_are_no_flood),
		cmocka_unit_test(networks_are_named_as_victims_and_as_sources),
		cmocka_unit_test(the_victims_replies_are_no_flood),
		cmocka_unit_test(real_floods_are_told_from_ordinary_traffic),
		cmocka_unit_test(the_real_dns_flood_is_its_answers_and_fragments),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
