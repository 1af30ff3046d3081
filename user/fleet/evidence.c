/*
 * Keys, each followed by a round: `heard` is the set of its witnesses, `sums` has their sums, `told` the
 * keys that the fleet must hear of, and `closed` the reply, made once for all the nodes.
 */
#include "fleet/evidence.h"

#define LARGEST_REPLY (4 << 20)

/* A round takes testimony until 150 ms after its end, which is before the nodes come with the next. */
#define ROUNDS                                                                                               \
	"local last, most = math.floor((now - 150) / 250), 4096 "                                            \
	"local function at(name, round) return P .. name .. ':' .. round end "

_Static_assert(WEIR_ROUND == 250 * WEIR_MILLISECOND, "the scripts have it in digits");

/* A clock that was set back will come to the same rounds again. */
#define FORGET_THE_FUTURE                                                                                    \
	"local before = tonumber(call('SET', P .. 'round', last, 'PX', 5000, 'GET')) or 0 "                  \
	"if before > last then for r = before - 20, before + 5 do "                                          \
	"call('DEL', at('heard', r), at('sums', r), at('told', r), at('closed', r)) end end "

#define TAKE_TESTIMONY                                                                                       \
	"local round, rows = tonumber(ARGV[3]), ARGV[6] "                                                    \
	"local heard, sums, told = at('heard', round), at('sums', round), at('told', round) "                \
	"if #rows > 0 and round > last and round < last + 5 and call('SADD', heard, ARGV[2]) == 1 then "     \
	"local room = most - call('HLEN', told) "                                                            \
	"for i = 1, #rows, 44 do "                                                                           \
	"local id, kind, p, b, lp, lb = struct.unpack('<c19BI6I6I6I6', rows, i) "                            \
	"local held = kind < 2 and call('HGET', sums, id) "                                                  \
	"if held then local q, c = struct.unpack('<I6I6', held) "                                            \
	"p, b = math.min(p + q, 2^48 - 1), math.min(b + c, 2^48 - 1) end "                                   \
	"local sum, over = struct.pack('<I6I6', p, b), p > lp or b > lb "                                    \
	"if kind < 2 then call('HSET', sums, id, sum) end "                                                  \
	"if room > 0 and (over or kind > 0) then "                                                           \
	"room = room - call('HSETNX', told, id .. (kind < 2 and '\\0' or '\\2'), kind < 2 and '' or sum) "   \
	"if over then call('ZADD', P .. 'convicted', 'GT', now + ARGV[5], id) end end end "                  \
	"call('PEXPIRE', heard, 3000) call('PEXPIRE', sums, 3000) call('PEXPIRE', told, 3000) end "

#define TELL_SUMS                                                                                            \
	"local reply = struct.pack('<I6', call('ZCARD', P .. 'nodes')) "                                     \
	"local from = tonumber(ARGV[4]) "                                                                    \
	"for r = math.max(from > last and 0 or from + 1, last - 3), last do "                                \
	"local closed = call('GET', at('closed', r)) "                                                       \
	"if not closed then "                                                                                \
	"local all, c = call('HGETALL', at('told', r)), P .. 'convicted' "                                   \
	"for i = 2, #all, 2 do if all[i] == '' then "                                                        \
	"all[i] = call('HGET', at('sums', r), all[i - 1]:sub(1, 19)) or ('\\0'):rep(12) end end "            \
	"closed = table.concat(all) "                                                                        \
	"call('SET', at('closed', r), closed, 'PX', 3000) "                                                  \
	"call('ZREMRANGEBYRANK', c, 0, -65537) "                                                             \
	"local top = call('ZRANGE', c, -1, -1, 'WITHSCORES')[2] "                                            \
	"if top then call('PEXPIREAT', c, top + 1000) end end "                                              \
	"reply = reply .. struct.pack('<I6I6', r, #closed) .. closed end "                                   \
	"return reply"

static int run_for_sums(struct weir_redis *redis, const char *script, const struct weir_arguments *arguments,
			struct weir_sums *sums)
{
	struct weir_reader reply;

	WEIR_TRY(weir_redis_run(redis, script, arguments, LARGEST_REPLY, &reply));
	return weir_sums_decode(sums, &reply) ? 0 : weir_redis_garbled(redis);
}

int weir_evidence_exchange(struct weir_redis *redis, const char *node, const struct weir_testimony *testimony,
			   struct weir_sums *sums)
{
	WEIR_CLEANUP(weir_arguments_free) struct weir_arguments arguments = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer rows = {0};

	weir_dossier_encode(&testimony->claims, &rows);
	if (rows.failed)
		return weir_out_of_memory();
	weir_arguments_addf(&arguments, "%s", node);
	weir_arguments_addf(&arguments, "%ju", (uintmax_t)testimony->round);
	weir_arguments_addf(&arguments, "%ju", (uintmax_t)sums->round);
	weir_arguments_addf(&arguments, "%ju", (uintmax_t)(testimony->duration / WEIR_MILLISECOND));
	weir_arguments_add(&arguments, rows.bytes, rows.size);
	return run_for_sums(redis, WEIR_SCRIPT(ROUNDS FORGET_THE_FUTURE TAKE_TESTIMONY TELL_SUMS), &arguments,
			    sums);
}

int weir_evidence_convicted(struct weir_redis *redis, struct weir_dossier *convicted)
{
	static const char script[] =
		WEIR_SCRIPT("local ids = call('ZRANGEBYSCORE', P .. 'convicted', now, '+inf') "
			    "ids[#ids + 1] = '' "
			    "local rows = table.concat(ids, ('\\0'):rep(13)) "
			    "return struct.pack('<I6I6I6', 0, 0, #rows) .. rows");
	struct weir_sums sums = {*convicted};
	int error = run_for_sums(redis, script, NULL, &sums);

	*convicted = sums.told;
	return error;
}

int weir_evidence_pardon(struct weir_redis *redis, const struct weir_dossier *convicted)
{
	static const char script[] =
		WEIR_SCRIPT(ROUNDS "for i = 1, #ARGV[2], 44 do local id = ARGV[2]:sub(i, i + 18) "
				   "call('ZREM', P .. 'convicted', id) "
				   "call('HSET', at('told', last + 1), id .. '\\3', ('\\0'):rep(12)) end "
				   "call('PEXPIRE', at('told', last + 1), 3000)");
	WEIR_CLEANUP(weir_arguments_free) struct weir_arguments arguments = {0};
	WEIR_CLEANUP(weir_writer_free) struct weir_writer rows = {0};
	struct weir_reader reply;

	weir_dossier_encode(convicted, &rows);
	weir_arguments_add(&arguments, rows.bytes, rows.size);
	return rows.failed ? weir_out_of_memory() : weir_redis_run(redis, script, &arguments, 0, &reply);
}
