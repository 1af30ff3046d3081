#!/bin/bash
# Photographs `weir top` in an xterm, while an attack starts and is limited. Writes the PNG that is named.
set -euo pipefail
picture=$(realpath "$1")
# shellcheck source=stage.bash
source "$(dirname "$0")/stage.bash"

flow() { echo "src=$1,pps=$2,size=$3,start=$4s,count=$(($2 * $5))"; }

./weir attach eth0 --track all
./weir block 192.0.2.128/25
./weir allow 203.0.113.10
./weir run --limit 4kpps --enforce >/run/events &
await $! /run/events '"ready"'

export DISPLAY=:99 LC_ALL=C.UTF-8
Xvfb "$DISPLAY" -screen 0 2400x1200x24 -nolisten tcp -nolisten unix -displayfd 3 3>/run/display &
await $! /run/display 99
# shellcheck disable=SC2016
env -u NO_COLOR xterm -geometry 104x18+0+0 -fa 'DejaVu Sans Mono' -fs 16 -b 20 -bw 0 -bg '#14181f' -fg '#d5dae2' \
	-xrm '*color1: #f2706b' -xrm '*color2: #7ccf8a' -xrm '*color3: #f0c05a' -xrm '*color6: #5ab8e6' \
	-xrm '*colorBDMode: false' -xrm '*boldColors: false' \
	-e sh -c 'echo "$WINDOWID" >/run/window; exec ./weir top -n 10' &

flows=(
	"$(flow 203.0.113.66 800 64 1 41)" "$(flow 203.0.113.66 6000 64 21 21)" "$(flow 203.0.113.66 9000 64 26 16)"
	"$(flow 192.0.2.201 7000 480 31 11)"
	"$(flow 203.0.113.10 3000 1400 1 41)" "$(flow 203.0.113.10 2500 1400 9 15)" "$(flow 203.0.113.10 1500 1400 33 9)"
	"$(flow 2001:db8:5::17 1200 900 1 41)" "$(flow 2001:db8:5::17 1500 900 27 5)"
	"$(flow 192.0.2.16 5000 700 1 41),zipf=100"
	"$(flow 2001:db8:f00d::/48 12000 80 24 18)"
)
send "${flows[@]}" >/dev/null &
sleep 40
xwd -silent -nobdrs -id "$(</run/window)" | xwdtopnm -quiet | pnmtopng -compression 9 >"$picture"
