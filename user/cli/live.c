/* The live screen's terminal, keys and timing. */
#include "cli/live.h"

#include <curses.h>
#include <locale.h>
#include <poll.h>

#include "base/clocks.h"
#include "cli/live_paint.h"
#include "cli/live_screen.h"

/* It defines a macro for every capability, "columns" and "lines" among them, so it comes last. */
#include <term.h>

#define CONTROL(letter) ((letter)&0x1f)
/* The first figures come early, and cover a shorter time. */
#define FIRST_INTERVAL (250 * WEIR_MILLISECOND)

struct session {
	struct weir_feed feed;
	uint64_t due;
	char *reading_fault, *ranking_fault;
	bool paused, ended;
};

bool weir_live_is_possible(void)
{
	int status;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return false;
	if (setupterm(NULL, STDOUT_FILENO, &status) != OK) {
		weir_note("this terminal's type is unknown, so here is one report; for the live screen, "
			  "try TERM=xterm");
		return false;
	}
	bool addressable = cursor_address;

	del_curterm(cur_term);
	return addressable;
}

static void keep_fault(char **fault, int error)
{
	free(*fault);
	*fault = error ? weir_strdup(weir_error_message()) : NULL;
}

static void rank(struct session *session)
{
	keep_fault(&session->ranking_fault, weir_feed_rank(&session->feed));
}

static void advance(struct session *session)
{
	uint64_t now = weir_monotonic_time();

	/* After a pause or a suspension, the beat starts anew. */
	session->due = (now - session->due < WEIR_SECOND / 2 ? session->due : now) + WEIR_SECOND;
	keep_fault(&session->reading_fault, weir_feed_advance(&session->feed));
	rank(session);
}

static void step_view(struct weir_feed *feed, int step)
{
	for (int tries = 0; tries < WEIR_VIEWS; tries++) {
		feed->view = (feed->view + WEIR_VIEWS + step) % WEIR_VIEWS;
		if (feed->tracked >> feed->view & 1)
			return;
	}
}

static void obey(struct session *session, int key)
{
	struct weir_feed *feed = &session->feed;

	if (key == 'q' || key == 'Q' || key == CONTROL('D'))
		session->ended = true;
	else if (key == 'p' || key == ' ')
		session->paused = !session->paused;
	else if (key == CONTROL('L'))
		clearok(curscr, true);
	else if (key == 'b')
		feed->ranking.by_bytes = !feed->ranking.by_bytes;
	else if (key == '\t' || key == 'v' || key == KEY_RIGHT)
		step_view(feed, 1);
	else if (key == KEY_BTAB || key == KEY_LEFT)
		step_view(feed, -1);
	else if (key >= '1' && key < '1' + WEIR_VIEWS)
		feed->view = key - '1';
}

/* A resize interrupts the wait, and arrives as a key. */
static void wait_for_keys(struct session *session)
{
	struct pollfd input = {STDIN_FILENO, POLLIN};
	uint64_t wait = session->paused ? WEIR_SECOND : weir_excess(session->due, weir_monotonic_time());
	bool pressed = false;

	poll(&input, 1, (int)((wait + WEIR_MILLISECOND - 1) / WEIR_MILLISECOND));
	session->ended = input.revents & (POLLHUP | POLLERR | POLLNVAL);
	for (int key; !session->ended && (key = getch()) != ERR; pressed = true)
		obey(session, key);
	if (pressed)
		rank(session);
}

static void session_free(struct session *session)
{
	weir_feed_free(&session->feed);
	free(session->reading_fault);
	free(session->ranking_fault);
}

int weir_live_run(const struct weir_words *interfaces, enum weir_view view,
		  const struct weir_ranking *ranking)
{
	WEIR_CLEANUP(session_free) struct session session = {.feed = {interfaces, view, *ranking}};

	if (!ranking->keys_given || ranking->keys > WEIR_MOST_LIVE_ROWS)
		session.feed.ranking.keys = WEIR_MOST_LIVE_ROWS;
	WEIR_TRY(weir_feed_start(&session.feed));
	session.due = weir_monotonic_time() + FIRST_INTERVAL;

	/* Characters only: numbers keep one form in every locale. */
	setlocale(LC_CTYPE, "");
	SCREEN *screen = newterm(NULL, stdout, stdin);

	if (!screen)
		return weir_fail(ENOTTY, "cannot draw on this terminal; use `weir top --interval 1s`");
	cbreak();
	noecho();
	curs_set(0);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(50);
	weir_paint_init();
	while (!session.ended) {
		if (!session.paused && weir_monotonic_time() >= session.due)
			advance(&session);
		weir_live_draw(&session.feed, session.paused,
			       session.reading_fault ? session.reading_fault : session.ranking_fault);
		wait_for_keys(&session);
	}
	endwin();
	delscreen(screen);
	return 0;
}
