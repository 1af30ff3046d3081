# A real terminal, in tmux. Its server starts on the test's host, and so ends with it.
terminal() { LC_ALL=C.UTF-8 on_host tmux -f /dev/null -S "$BATS_TEST_TMPDIR/tmux" "$@" 3>&-; }
screen() { terminal capture-pane -p; }
press() { terminal send-keys "$@"; }

showing() { screen | grep -E -- "$1" || { screen && false; }; }
shows() { eventually showing "$1"; }
lacks() { ! screen | grep -E -- "$1"; }
