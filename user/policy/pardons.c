#include "policy/pardons.h"

#include <string.h>

#include "weir/distinct.h"

#define PARDON_PERIOD (15 * WEIR_SECOND)

static struct weir_pardon_account *account_of(struct weir_pardons *pardons, enum weir_view view,
					      const struct weir_key *key)
{
	return &pardons->accounts[weir_mix(weir_distinct_hash(key) + view) % WEIR_PARDON_ACCOUNTS];
}

static void add_offence(struct weir_offences *offences, uint64_t now)
{
	memmove(offences->times + 1, offences->times, sizeof(offences->times) - sizeof(*offences->times));
	offences->times[0] = now + 1;
}

void weir_pardons_note(struct weir_pardons *pardons, const struct weir_key *net, uint64_t now)
{
	add_offence(&pardons->anywhere, now);
	if (net)
		add_offence(&account_of(pardons, WEIR_VIEW_NET, net)->within, now);
}

void weir_pardons_grant(struct weir_pardons *pardons, const struct weir_window *window, enum weir_view view,
			struct weir_suspect *suspect, uint64_t now)
{
	if (view == WEIR_VIEW_SRC)
		return;
	struct weir_pardon_account *account = account_of(pardons, view, &suspect->key);
	const struct weir_offences *offences = view == WEIR_VIEW_NET ? &account->within : &pardons->anywhere;
	uint64_t evidence = weir_window_since(window, suspect, 0).packets, needed = 0;

	/* One for each conviction that some of the evidence is older than. */
	for (size_t i = 0; i < WEIR_LENGTH(offences->times); i++)
		needed += weir_window_since(window, suspect, offences->times[i]).packets < evidence;

	uint64_t spent_until = weir_max(account->spent_until, now) + needed * PARDON_PERIOD;

	if (!needed || spent_until > now + WEIR_MOST_PARDONS * PARDON_PERIOD)
		return;
	account->spent_until = spent_until;
	suspect->clean_from = offences->times[0];
}
